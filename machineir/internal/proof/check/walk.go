package check

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/collector"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A walker goes down each function's dominator tree, and hands each instruction to the part that it concerns.
type walker struct{ *boundary }

// A block is what is known of one block.
type block struct {
	span  logic.Span
	end   logic.Point
	edges []logic.Span // each edge has a point, and dominates its target if all others to that are back edges
	merge *merge       // if it has parameters, or several edges enter it
	entry int          // 1 + which entry is running, if that is known
	state              // on entering
	met   bool         // whether the walk has passed an edge to it
}

func (c *walker) walk() {
	c.slots = make([]*Region, len(c.f.Slots))
	disturbed := c.loopEffects()
	for _, id := range c.flow.Dominated(0) {
		b := &c.blocks[id]
		c.site, c.at = Site{c.index, id, mir.NoValue}, b.span.From
		if id == 0 {
			c.enterFunction()
		} else {
			c.enterBlock(id, disturbed)
		}
		for _, v := range c.f.Blocks[id].Code {
			in := &c.f.Instrs[v]
			if c.copy.size > 0 && !c.continuesCopy(in) {
				c.finishCopy()
			}
			c.site.Value, c.at = v, c.values[v].at
			c.instr(v, in)
		}
		c.finishCopy()
		c.site.Value, c.at = mir.NoValue, b.end
		c.closeView()
		c.leaveBlock(b, &c.f.Blocks[id].End)
	}
}

// instr handles an instruction. Integers get their forms when they are first asked for.
func (c *walker) instr(v mir.Value, in *mir.Instr) {
	switch role := c.role(v); {
	case role == collector.Internal:
		if in.Op == mir.Store {
			c.requireInside(c.pointer(in.Args[1]))
		}
		return
	case role > 0:
		c.setPointer(v, c.newObject(in, int(role)-1))
		return
	case role == collector.OldValue && c.role(in.Args[0]) == collector.Internal:
		c.setPointer(v, c.unknownPointer())
		return
	case in.Op.Is(mir.Addresses):
		c.access(v, in)
		return
	}
	switch in.Op {
	case mir.Check:
		if c.open != nil && !c.open.in.InFrame {
			c.closeView()
		}
		c.at++
		c.learn(in.Cond, in.Args, true, c.here())
	case mir.DivS, mir.DivU, mir.RemS, mir.RemU:
		c.division(in)
	case mir.DivWide, mir.RemWide:
		c.require(fault.Divisor, c.theory.Sub(c.unsigned(in.Args[2]), c.unsigned(in.Args[0])).Plus(-1))
	case mir.CtxLoad, mir.ArgPtr, mir.Result:
		c.receive(v, in)
	case mir.CtxStore:
		c.send(in)
	case mir.Call:
		c.call(in.Imm, in.Args)
	case mir.Exit:
		c.exit(in)
	case mir.Poll:
		c.require(fault.Poll, c.signed(in.Args[0]))
		c.require(fault.Poll, c.theory.Sub(linear.Const(maxPollCost), c.signed(in.Args[0])))
	default:
		if in.Type == mir.Ptr {
			c.setPointer(v, c.makePointer(v, in))
		}
	}
}

func (c *walker) division(in *mir.Instr) {
	if in.Type.IsVector() {
		c.refuse(fault.Divisor, "it divides vectors")
	}
	c.at-- // The lemmas of the result take it for granted that the division is defined, so they must not hold yet.
	divisor := c.signed(in.Args[1])
	k, known := divisor.Int64()
	if !known || k == 0 {
		c.goals = append(c.goals, c.goal(fault.Divisor, logic.Claim{Form: divisor, NonZero: true}))
	}
	if (in.Op == mir.DivS || in.Op == mir.RemS) && (!known || k == -1) {
		// If the divisor is -1, the dividend must be above the least integer.
		c.given = -c.theory.Condition(logic.Claim{Form: divisor.Plus(1), NonZero: true})
		c.require(fault.Divisor, c.signed(in.Args[0]).Shifted(linear.Power(in.Type.Bits()-1)).Plus(-1))
		c.given = 0
	}
}

func (c *walker) enterBlock(id mir.BlockID, disturbed []effects) {
	b, params := &c.blocks[id], c.f.Blocks[id].Params
	c.state = b.state
	for _, from := range c.flow.Preds(id) {
		if c.flow.Rank(from) >= c.flow.Rank(id) {
			changes := allEffects
			if !c.flow.Irreducible() {
				changes = disturbed[c.flow.LoopOf(id)]
			}
			c.state.forget(changes)
			break
		}
	}
	for i, v := range params {
		c.bind(v, c.mergeAt(id), int64(i))
	}
	b.entry = c.blocks[c.flow.Idom(id)].entry
	if c.index == 0 && b.entry == 0 {
		c.selectEntry(b)
	}
}

// mergeAt returns the merge of a block.
func (c *walker) mergeAt(id mir.BlockID) *merge {
	b := &c.blocks[id]
	if b.merge == nil {
		b.merge = c.newMerge(b.span, false)
	}
	return b.merge
}

func (c *walker) leaveBlock(b *block, end *mir.End) {
	for i, e := range end.Edges {
		next := &c.blocks[e.To]
		if len(e.Args) > 0 || len(c.flow.Preds(e.To)) > 1 {
			c.addInput(c.mergeAt(e.To), input{at: b.edges[i].From, args: e.Args})
		}
		if next.met {
			next.state.meet(c.state)
		} else {
			next.state, next.met = c.state, true
		}
	}
	switch end.Kind {
	case mir.Branch:
		c.learn(end.Cond, end.Args, true, b.edges[0])
		c.learn(end.Cond, end.Args, false, b.edges[1])
	case mir.Table:
		index := c.signed(end.Args[0])
		c.require(fault.Table, index)
		c.require(fault.Table, c.theory.Sub(linear.Const(int64(len(end.Edges)-1)), index))
		for i, span := range b.edges {
			c.assertEqual(index, linear.Const(int64(i)), span)
		}
	case mir.Return, mir.TailCall:
		c.leaveFunction(b, end)
	case mir.Raise:
		c.raise(&c.p.Traps[end.Imm])
	}
}

func (c *walker) enterFunction() {
	c.state = state{writes: new(write), transfer: &transfer{merge: c.start}}
	params := c.f.Blocks[0].Params
	if c.index == 0 {
		c.theory.AddInput(c.start.id, inGo) // At a join that has no input, anything can be shown.
		c.untouched = new(transfer)
		c.transfer = c.untouched
		c.enterProgram()
		return
	}
	if c.f.Implements == mir.Nop {
		for i, v := range params {
			c.bind(v, c.start, int64(i))
		}
		return
	}
	// Each call has shown that the helper's pointers lead to as many bytes as its last parameter says.
	pointers, n := params[:len(params)-1], params[len(params)-1]
	p := &parameter{merge: c.start, key: int64(len(pointers)), index: -1, typ: mir.I64, value: n}
	c.setWord(n, c.joined(p, Itself, linear.Between(0, MaxBytes)))
	for i, v := range pointers {
		c.setPointer(v, c.newRegion(c.types.Byte, [...]Access{Writable, ReadOnly}[min(i, 1)], p.word, c.fresh(NonNil, linear.Between(0, 1))))
	}
}

func (c *walker) leaveFunction(b *block, end *mir.End) {
	switch {
	case end.Kind == mir.TailCall:
		callee := c.funcs[end.Imm]
		if callee.f.Implements != mir.Nop {
			c.callHelper(callee, end.Args)
		}
		c.addInput(callee.start, input{at: c.at, args: end.Args, transfer: c.transfer})
		c.addInput(c.end, input{at: callee.end.span.From, callee: callee.end})
	case c.index == 0:
		c.leaveProgram(b)
	default:
		c.addInput(c.end, input{at: c.at, args: end.Args, transfer: c.transfer})
	}
}
