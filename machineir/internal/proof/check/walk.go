package check

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/collector"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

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

// number gives points to the function's blocks, instructions and edges, and returns the first that is left.
func (c *Checker) number(next logic.Point) logic.Point {
	order := c.flow.Dominated(0)
	sizes := make([]logic.Point, len(c.blocks))    // of each subtree of the dominator tree
	ways, edges := make([]int32, len(c.blocks)), 0 // ways counts the edges to each block that are not back edges
	for i := len(order) - 1; i >= 0; i-- {
		b := order[i]
		edges += len(c.f.Blocks[b].End.Edges)
		sizes[b] += logic.Point(2 + 2*len(c.f.Blocks[b].Code) + len(c.f.Blocks[b].End.Edges))
		for _, next := range c.flow.Succs(b) {
			if !c.flow.Dominates(next, b) {
				ways[next]++
			}
		}
		if b != 0 {
			sizes[c.flow.Idom(b)] += sizes[b]
		}
	}
	spans := make([]logic.Span, edges)
	free := make([]logic.Point, len(c.blocks)) // where the next merge that a block dominates goes
	c.blocks[0].span = logic.Span{From: next, To: next + sizes[0]}
	for _, id := range order {
		b, code := &c.blocks[id], &c.f.Blocks[id]
		if b.span.From == 0 {
			from := &free[c.flow.Idom(id)]
			b.span = logic.Span{From: *from, To: *from + sizes[id]}
			*from = b.span.To
		}
		for i, v := range code.Code {
			c.values[v].at = b.span.From + logic.Point(2*i+1) // The point after it is where its effects hold.
		}
		b.end = b.span.From + logic.Point(2*len(code.Code)+1)
		b.edges, spans = spans[:len(code.End.Edges)], spans[len(code.End.Edges):]
		at := b.end + 1
		for i, e := range code.End.Edges {
			b.edges[i] = logic.Span{From: at, To: at + 1}
			if ways[e.To] == 1 && !c.flow.Dominates(e.To, id) {
				b.edges[i].To += sizes[e.To]
				c.blocks[e.To].span = logic.Span{From: at + 1, To: b.edges[i].To}
			}
			at = b.edges[i].To
		}
		free[id] = at
	}
	return c.blocks[0].span.To
}

func (c *Checker) walk() {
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

// role returns what the collector's rules make of a value.
func (c *Checker) role(v mir.Value) collector.Role {
	if c.roles == nil {
		return collector.Ordinary
	}
	return c.roles[v]
}

// instr handles an instruction. Integers get their forms when they are first asked for.
func (c *Checker) instr(v mir.Value, in *mir.Instr) {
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

func (c *Checker) division(in *mir.Instr) {
	if in.Type.IsVector() {
		c.refuse(fault.Divisor, "it divides vectors")
	}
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

func (c *Checker) enterBlock(id mir.BlockID, disturbed []effects) {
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
func (c *Checker) mergeAt(id mir.BlockID) *merge {
	b := &c.blocks[id]
	if b.merge == nil {
		b.merge = c.newMerge(b.span, false)
	}
	return b.merge
}

func (c *Checker) leaveBlock(b *block, end *mir.End) {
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

func (c *Checker) assertEqual(x, y form, span logic.Span) {
	c.assert(logic.Claim{Form: c.theory.Sub(x, y)}, span)
	c.assert(logic.Claim{Form: c.theory.Sub(y, x)}, span)
}
