package specialize

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
)

// A function is a source function with what is worked out about it once.
type function struct {
	*core.Func
	index   int
	effects op.Effects
	flow    graph.Graph[core.BlockID]
	defs    []*core.Instr // of each value; nil for a parameter
	blocks  []blockInfo
	loops   []loopInfo
	body    loopInfo // of what is outside its loops
	base    int32    // its first value in the relevance analysis

	component  int  // in the call graph
	recursive  bool // whether that has a cycle
	tailCalled bool
	manyExits  bool // whether paths may meet where it returns to
	hasLoops   bool // in itself or in what it calls
	size       int  // instructions, with every call that is not recursive unfolded

	// regs holds the values of the activation that is running. Every other
	// activation has its live values in a frame or a snapshot.
	regs     []*node
	readOnly map[core.Value]bool
}

type blockInfo struct {
	loop    int32 // the innermost loop, or graph.None
	header  bool
	join    bool
	cyclic  bool // whether an edge comes back to it
	latch   bool // whether it only steps its loop's variables and goes round
	exits   bool // whether it may leave its loop
	liveIn  []core.Value
	entry   *point
	resumes []*point // after each call
}

type loopInfo struct {
	fetches  bool    // whether it is an interpreter's loop
	accesses bool    // whether it indexes memory
	stores   []int32 // the classes of the fields that it assigns, if they are relevant
}

// A point is a place in a function at which evaluation can stop and go on.
type point struct {
	id      int32
	fn      *function
	block   core.BlockID
	next    int          // the instruction to run
	live    []core.Value // first those that it defines: block parameters or a call's results
	defined int
	keys    []key // the relevant parts of live
}

// maxUnfoldedSize is where function.size saturates.
const maxUnfoldedSize = 1 << 16

// callees visits the functions that f calls.
func callees(f *core.Func, visit func(callee int, tail bool)) {
	for b := range f.Blocks {
		blockCallees(&f.Blocks[b], visit)
	}
}

func blockCallees(block *core.Block, visit func(callee int, tail bool)) {
	for i := range block.Instrs {
		if block.Instrs[i].Op == op.Call {
			visit(int(block.Instrs[i].Imm), false)
		}
	}
	if block.End.Kind == core.TailCall {
		visit(block.End.Callee, true)
	}
}

// reachable returns the functions that the entries reach, indexed as in the
// program, and the same functions with callees before their callers.
func reachable(c *core.Checked, entries []int) (funcs, order []*function) {
	p := c.Program
	var calls graph.Graph[int32] // node 0 leads to the entries; function i is node i+1
	calls.Reset(len(p.Funcs) + 1)
	for _, entry := range entries {
		calls.AddEdge(0, int32(entry+1))
	}
	for i, f := range p.Funcs {
		callees(f, func(callee int, _ bool) { calls.AddEdge(int32(i+1), int32(callee+1)) })
	}
	calls.Finish()
	funcs = make([]*function, len(p.Funcs))
	for number, component := range calls.Components() {
		for _, n := range component.Nodes {
			if n > 0 && calls.Reachable(n) {
				i := int(n - 1)
				funcs[i] = &function{Func: p.Funcs[i], index: i, effects: c.Effects(i), component: number, recursive: component.Cyclic}
				order = append(order, funcs[i])
			}
		}
	}
	for _, f := range order {
		f.analyze(funcs)
	}
	return funcs, order
}

func (f *function) analyze(funcs []*function) {
	f.Flow(&f.flow)
	f.defs, f.blocks = make([]*core.Instr, len(f.Types)), make([]blockInfo, len(f.Blocks))
	f.loops = make([]loopInfo, len(f.flow.Loops()))
	f.hasLoops = len(f.loops) > 0 || f.recursive
	returns := 0
	for _, b := range f.flow.Order() {
		block, info := &f.Blocks[b], &f.blocks[b]
		info.loop, info.join = f.flow.LoopOf(b), len(f.flow.Preds(b)) > 1
		info.header = info.loop != graph.None && f.flow.Loops()[info.loop].Header == b
		for _, e := range block.End.Edges {
			info.exits = info.exits || info.loop != graph.None && !f.flow.InLoop(info.loop, e.To)
			f.blocks[e.To].cyclic = f.blocks[e.To].cyclic || f.flow.Rank(e.To) <= f.flow.Rank(b)
		}
		for i := range block.Instrs {
			for _, v := range block.Instrs[i].Results {
				f.defs[v] = &block.Instrs[i]
			}
		}
		f.size += len(block.Instrs) + 1
		if block.End.Kind == core.Return {
			returns++
		}
	}
	f.manyExits = returns > 1
	f.findLatches()
	callees(f.Func, func(i int, tail bool) {
		callee := funcs[i]
		if tail {
			callee.tailCalled, f.manyExits = true, true
		}
		if !callee.recursive {
			f.size = min(f.size+callee.size, maxUnfoldedSize)
		}
		f.hasLoops = f.hasLoops || callee.hasLoops
	})
}

func (f *function) findLatches() {
	const maxLatch = 4 // instructions
	for _, b := range slices.Backward(f.flow.Order()) {
		block, info := &f.Blocks[b], &f.blocks[b]
		if info.loop == graph.None || info.header || block.End.Kind != core.Jump {
			continue
		}
		next := &f.blocks[block.End.Edges[0].To]
		info.latch = next.loop == info.loop && (next.latch && len(block.Instrs) == 0 || next.header && len(block.Instrs) <= maxLatch) &&
			!slices.ContainsFunc(block.Instrs, func(in core.Instr) bool { return in.Op.Info().Ordered })
	}
}

// fixed reports whether v is the same in every activation, and so never needs saving.
func (f *function) fixed(v core.Value) bool {
	return f.defs[v] != nil && (f.defs[v].Op == op.Const || f.defs[v].Op == op.Zero)
}

// operands returns the values that evaluating an instruction reads.
func operands(in *core.Instr) []core.Value {
	if in.Op == op.SafePoint {
		return in.Args[:1]
	}
	return in.Args
}

func eachEndOperand(end *core.End, visit func(core.Value)) {
	for _, v := range end.Args {
		visit(v)
	}
	for i := range end.Edges {
		for _, v := range end.Edges[i].Args {
			visit(v)
		}
	}
}

// prepare readies a function for evaluation: it loads the constants, and finds what is live into each block.
func (f *function) prepare() {
	if f.regs != nil {
		return
	}
	f.regs = make([]*node, len(f.Types)+1)
	liveness := core.NewLiveness(f.Func, &f.flow)
	define := func(home core.BlockID, values []core.Value) {
		for _, v := range values {
			if f.fixed(v) {
				f.regs[v] = zeroOf(f.Types[v])
				f.regs[v].bits = f.defs[v].Imm
				continue
			}
			for _, b := range liveness.Focus(v) {
				if b != home {
					f.blocks[b].liveIn = append(f.blocks[b].liveIn, v)
				}
			}
		}
	}
	for _, b := range f.flow.Order() {
		define(b, f.Blocks[b].Params)
	}
	f.eachInstr(func(b core.BlockID, in *core.Instr) { define(b, in.Results) })
}

// entryOf returns the point at the start of a block.
func (s *specializer) entryOf(f *function, b core.BlockID) *point {
	info := &f.blocks[b]
	if info.entry == nil {
		f.prepare()
		info.entry = s.newPoint(f, b, 0, f.Blocks[b].Params, info.liveIn)
	}
	return info.entry
}

// resumeOf returns the point after instruction i of a block, which is a call or selects code.
func (s *specializer) resumeOf(f *function, b core.BlockID, i int) *point {
	info, block := &f.blocks[b], &f.Blocks[b]
	if info.resumes != nil {
		return info.resumes[i]
	}
	info.resumes = make([]*point, len(block.Instrs))
	var live []core.Value // in order
	use := func(v core.Value) {
		if at, found := slices.BinarySearch(live, v); !found && !f.fixed(v) {
			live = slices.Insert(live, at, v)
		}
	}
	eachEndOperand(&block.End, use)
	for _, e := range block.End.Edges {
		for _, v := range f.blocks[e.To].liveIn {
			use(v)
		}
	}
	for j, in := range slices.Backward(block.Instrs) {
		for _, v := range in.Results {
			if at, found := slices.BinarySearch(live, v); found {
				live = slices.Delete(live, at, at+1)
			}
		}
		if in.Op == op.Call || in.Op == op.CallHost || s.relevance.selectsCode(f, &in) || s.relevance.readsCounter(f, &in) {
			info.resumes[j] = s.newPoint(f, b, j+1, in.Results, live)
		}
		for _, v := range operands(&in) {
			use(v)
		}
	}
	return info.resumes[i]
}

func (s *specializer) newPoint(f *function, b core.BlockID, next int, defined, others []core.Value) *point {
	p := &point{id: s.newID(), fn: f, block: b, next: next, live: slices.Concat(defined, others), defined: len(defined)}
	for i, v := range p.live {
		p.keys = s.appendKeys(p.keys, f, i, v, relevant)
	}
	return p
}

// name returns the source variable that v stands for, or "".
func (f *function) name(v core.Value) string {
	if i := slices.Index(f.Params(), v); i >= 0 && i < len(f.ParamNames) {
		return f.ParamNames[i]
	}
	if int(v) < len(f.Names) {
		return f.Names[v]
	}
	return ""
}

// position returns a place in the source that stands for a block.
func (f *function) position(b core.BlockID) core.Pos {
	if b == 0 {
		return f.Pos
	}
	if from := f.Blocks[f.flow.Idom(b)].End; f.blocks[b].header && from.Kind == core.Jump && from.Pos != 0 {
		return from.Pos
	}
	for _, in := range f.Blocks[b].Instrs {
		if in.Pos != 0 {
			return in.Pos
		}
	}
	return cmp.Or(f.Blocks[b].End.Pos, f.Pos)
}
