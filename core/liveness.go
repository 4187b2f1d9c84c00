package core

import (
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
)

// Liveness tells where the values of a checked function are still needed. It
// looks at one value at a time, at a cost in proportion to that value's live range.
type Liveness struct {
	flow *graph.Graph[BlockID]
	defs []point
	uses [][]point

	// What Focus found. A block's entry counts only if its stamp is the current one.
	value  Value
	stamp  int32
	blocks []liveBlock
	list   []BlockID
}

type liveBlock struct {
	stamp   int32
	lastUse int32 // the index of a point
}

// NewLiveness prepares for questions about f, whose control-flow graph is flow.
// Keys and the state operands of safe points are not uses.
func NewLiveness(f *Func, flow *graph.Graph[BlockID]) *Liveness {
	l := &Liveness{flow: flow, defs: f.definitions(), uses: make([][]point, len(f.Types)), blocks: make([]liveBlock, len(f.Blocks))}
	use := func(values []Value, at point) {
		for _, v := range values {
			l.uses[v] = append(l.uses[v], at)
		}
	}
	for _, b := range flow.Order() {
		block := &f.Blocks[b]
		for i, in := range block.Instrs {
			if in.Op == op.SafePoint {
				in.Args = in.Args[:1]
			}
			use(in.Args, point{b, int32(i + 1)})
		}
		end := point{b, int32(len(block.Instrs) + 1)}
		use(block.End.Args, end)
		for _, e := range block.End.Edges {
			use(e.Args, end)
		}
	}
	return l
}

// definitions returns where each value is defined.
func (f *Func) definitions() []point {
	defs := make([]point, len(f.Types))
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Params {
			defs[v] = point{BlockID(b), 0}
		}
		for i, in := range f.Blocks[b].Instrs {
			for _, v := range in.Results {
				defs[v] = point{BlockID(b), int32(i + 1)}
			}
		}
	}
	return defs
}

// Focus makes v the value that Span speaks of. It returns the blocks in
// some part of which v is live, in a buffer that the next call reuses.
func (l *Liveness) Focus(v Value) []BlockID {
	l.value, l.list = v, l.list[:0]
	l.stamp++
	for _, use := range l.uses[v] {
		l.reach(use)
	}
	for i := 0; i < len(l.list); i++ {
		if b := l.list[i]; b != l.defs[v].block {
			for _, pred := range l.flow.Preds(b) {
				l.reach(point{pred, huge})
			}
		}
	}
	return l.list
}

func (l *Liveness) reach(use point) {
	b := &l.blocks[use.block]
	if b.stamp != l.stamp {
		*b, l.list = liveBlock{stamp: l.stamp}, append(l.list, use.block)
	}
	b.lastUse = max(b.lastUse, use.index)
}

// Span returns the instructions of a block that the value in focus is live across, as
// a half-open range of indexes: it is defined before each of them and needed after it.
func (l *Liveness) Span(b BlockID) (from, to int) {
	if l.blocks[b].stamp != l.stamp {
		return 0, 0
	}
	if def := l.defs[l.value]; def.block == b {
		from = int(def.index)
	}
	return from, int(l.blocks[b].lastUse) - 1
}
