package core

import (
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// Liveness tells where the values of a checked function are still needed. It
// looks at one value at a time, at a cost in proportion to that value's live range.
type Liveness struct {
	flow *graph.Graph[BlockID]
	defs []point
	uses []use
	last []int32 // by value: its latest use, or 0

	// What Focus found. A block's entry counts only if its stamp is the current one.
	value  Value
	stamp  int32
	blocks []liveBlock
	list   []BlockID
}

type use struct {
	point
	earlier int32 // of the same value, or 0
}

type liveBlock struct {
	stamp   int32
	lastUse int32 // the index of a point
}

// NewLiveness prepares for questions about f, whose control-flow graph is flow.
// Keys and the state operands of safe points are not uses.
func NewLiveness(f *Func, flow *graph.Graph[BlockID]) *Liveness {
	l := &Liveness{flow: flow, defs: f.definitions(), last: make([]int32, len(f.Types)), blocks: make([]liveBlock, len(f.Blocks))}
	l.uses = make([]use, 1, 2*len(f.Types)+1)
	note := func(values []Value, at point) {
		for _, v := range values {
			l.uses = append(l.uses, use{at, l.last[v]})
			l.last[v] = int32(len(l.uses) - 1)
		}
	}
	for _, b := range flow.Order() {
		block := &f.Blocks[b]
		for i, in := range block.Instrs {
			if in.Op == op.SafePoint {
				in.Args = in.Args[:1]
			}
			note(in.Args, point{b, int32(i + 1)})
		}
		end := point{b, int32(len(block.Instrs) + 1)}
		note(block.End.Args, end)
		for _, e := range block.End.Edges {
			note(e.Args, end)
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
	for i := l.last[v]; i != 0; i = l.uses[i].earlier {
		l.reach(l.uses[i].point)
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
