package analysis

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// A Func is a source function with what is worked out about it once.
type Func struct {
	*core.Func
	Index      int
	AllEffects op.Effects
	CFG        graph.Graph[core.BlockID]
	Defs       []*core.Instr // of each value; nil for a parameter
	Info       []BlockInfo
	Loops      []LoopInfo
	body       LoopInfo // of what is outside its loops
	base       int32    // its first value in the relevance analysis

	component  int  // in the call graph
	Recursive  bool // whether that has a cycle
	tailCalled bool
	ManyExits  bool // whether paths may meet where it returns to
	HasLoops   bool // in itself or in what it calls
	Size       int  // instructions, with every call that is not recursive unfolded

	prepared bool
	readOnly map[core.Value]bool
}

// A BlockInfo is what is known of a block.
type BlockInfo struct {
	Loop    int32 // the innermost loop, or graph.None
	Header  bool
	Join    bool
	Cyclic  bool // whether an edge comes back to it
	Latch   bool // whether it only steps its loop's variables and goes round
	Exits   bool // whether it may leave its loop
	liveIn  []core.Value
	Entry   *Point
	resumes []*Point // after each call
}

// A LoopInfo is what is known of a loop.
type LoopInfo struct {
	Fetches  bool    // whether it is an interpreter's loop
	Accesses bool    // whether it indexes memory
	stores   []int32 // the classes of the fields that it assigns, if they are relevant
}

// MaxUnfoldedSize is where Func.Size saturates.
const MaxUnfoldedSize = 1 << 16

// Reachable returns the functions that the entries reach, indexed as in the
// program, and the same functions with callees before their callers.
func Reachable(c *core.Checked, entries []int) (funcs, order []*Func) {
	p := c.Program
	var calls graph.Graph[int32] // node 0 leads to the entries; function i is node i+1
	calls.Reset(len(p.Funcs) + 1)
	for _, entry := range entries {
		calls.AddEdge(0, int32(entry+1))
	}
	for i, f := range p.Funcs {
		for callee := range f.Callees {
			calls.AddEdge(int32(i+1), int32(callee+1))
		}
	}
	calls.Finish()
	funcs = make([]*Func, len(p.Funcs))
	for number, component := range calls.Components() {
		for _, n := range component.Nodes {
			if n > 0 && calls.Reachable(n) {
				i := int(n - 1)
				funcs[i] = &Func{Func: p.Funcs[i], Index: i, AllEffects: c.Effects(i), component: number, Recursive: component.Cyclic}
				order = append(order, funcs[i])
			}
		}
	}
	for _, f := range order {
		f.analyze(funcs)
	}
	return funcs, order
}

func (f *Func) analyze(funcs []*Func) {
	f.Flow(&f.CFG)
	f.Defs, f.Info = make([]*core.Instr, len(f.Types)), make([]BlockInfo, len(f.Blocks))
	f.Loops = make([]LoopInfo, len(f.CFG.Loops()))
	f.HasLoops = len(f.Loops) > 0 || f.Recursive
	returns := 0
	for _, b := range f.CFG.Order() {
		block, info := &f.Blocks[b], &f.Info[b]
		info.Loop, info.Join = f.CFG.LoopOf(b), len(f.CFG.Preds(b)) > 1
		info.Header = info.Loop != graph.None && f.CFG.Loops()[info.Loop].Header == b
		for _, e := range block.End.Edges {
			info.Exits = info.Exits || info.Loop != graph.None && !f.CFG.InLoop(info.Loop, e.To)
			f.Info[e.To].Cyclic = f.Info[e.To].Cyclic || f.CFG.Rank(e.To) <= f.CFG.Rank(b)
		}
		for i := range block.Instrs {
			for _, v := range block.Instrs[i].Results {
				f.Defs[v] = &block.Instrs[i]
			}
		}
		f.Size += len(block.Instrs) + 1
		if block.End.Kind == core.Return {
			returns++
		}
	}
	f.ManyExits = returns > 1
	f.findLatches()
	for i, tail := range f.Callees {
		callee := funcs[i]
		if tail {
			callee.tailCalled, f.ManyExits = true, true
		}
		if !callee.Recursive {
			f.Size = min(f.Size+callee.Size, MaxUnfoldedSize)
		}
		f.HasLoops = f.HasLoops || callee.HasLoops
	}
}

func (f *Func) findLatches() {
	const maxLatch = 4 // instructions
	for _, b := range slices.Backward(f.CFG.Order()) {
		block, info := &f.Blocks[b], &f.Info[b]
		if info.Loop == graph.None || info.Header || block.End.Kind != core.Jump {
			continue
		}
		next := &f.Info[block.End.Edges[0].To]
		info.Latch = next.Loop == info.Loop && (next.Latch && len(block.Instrs) == 0 || next.Header && len(block.Instrs) <= maxLatch) &&
			!slices.ContainsFunc(block.Instrs, func(in core.Instr) bool { return in.Op.Info().Ordered })
	}
}

// EachInstr visits the instructions of the reachable blocks.
func (f *Func) EachInstr(visit func(core.BlockID, *core.Instr)) {
	for _, b := range f.CFG.Order() {
		for i := range f.Blocks[b].Instrs {
			visit(b, &f.Blocks[b].Instrs[i])
		}
	}
}

// Fixed reports whether v is the same in every activation, and so never needs saving.
func (f *Func) Fixed(v core.Value) bool {
	return f.Defs[v] != nil && (f.Defs[v].Op == op.Const || f.Defs[v].Op == op.Zero)
}

// Operands returns the values that evaluating an instruction reads.
func Operands(in *core.Instr) []core.Value {
	if in.Op == op.SafePoint {
		return in.Args[:1]
	}
	return in.Args
}

// EachEndOperand visits the values that a transfer reads or passes.
func EachEndOperand(end *core.End, visit func(core.Value)) {
	for _, v := range end.Args {
		visit(v)
	}
	for i := range end.Edges {
		for _, v := range end.Edges[i].Args {
			visit(v)
		}
	}
}

// NameOf returns the source variable that v stands for, or "".
func (f *Func) NameOf(v core.Value) string {
	if i := slices.Index(f.Params(), v); i >= 0 && i < len(f.ParamNames) {
		return f.ParamNames[i]
	}
	if int(v) < len(f.Names) {
		return f.Names[v]
	}
	return ""
}

// PosOf returns a place in the source that stands for a block.
func (f *Func) PosOf(b core.BlockID) core.Pos {
	if b == 0 {
		return f.Pos
	}
	if from := f.Blocks[f.CFG.Idom(b)].End; f.Info[b].Header && from.Kind == core.Jump && from.Pos != 0 {
		return from.Pos
	}
	for _, in := range f.Blocks[b].Instrs {
		if in.Pos != 0 {
			return in.Pos
		}
	}
	return cmp.Or(f.Blocks[b].End.Pos, f.Pos)
}

// Around returns what is known of the innermost loop around a block.
func (f *Func) Around(b core.BlockID) *LoopInfo { return f.LoopInfo(f.Info[b].Loop) }

// LoopInfo returns what is known of a loop, or for graph.None of the code outside all loops.
func (f *Func) LoopInfo(loop int32) *LoopInfo {
	if loop == graph.None {
		return &f.body
	}
	return &f.Loops[loop]
}

// Changes reports whether a cell is likely to change from one iteration to the next.
func (l *LoopInfo) Changes(a *Atom) bool { return l.Fetches || slices.Contains(l.stores, a.Class) }
