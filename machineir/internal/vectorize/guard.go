package vectorize

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// The guards usually stand on the edge into the loop. If the loop warms up, they
// stand on its back edge instead, behind a countdown that is added to the loop.

// warmUp is how many iterations the scalar loop performs before it calls on
// vector code, if it searches. Most searches are short, and so never pay for the way in.
const warmUp = 8

// enter makes the ways into the scalar loop, and starts the block that leads to the vector loops.
func (v *Vectorizer) enter() {
	e, l := v.e, v.source
	v.scalar = e.Funnel(v.header)
	v.Cursor = mir.Cursor{F: v.f, Block: l.Preheader, Pos: l.Pos}
	if !v.warmsUp {
		l.Entry().To = v.scalar
		v.skip = e.SplitEdge(ssa.EdgeRef{From: l.Preheader})
		return
	}
	pass := func(from mir.BlockID, count int64) {
		v.Block = from
		edge := e.EdgeAt(ssa.EdgeRef{From: from})
		edge.Args = e.Append(edge.Args, v.Const(mir.I64, count))
	}
	left, next := e.NewParam(v.header, mir.I64), slices.Clip(e.EdgeAt(l.Back).Args)
	latch, start := e.SplitEdge(l.Back), v.f.NewBlock()
	v.skip = v.f.NewBlock()
	v.Block = v.skip
	if v.mayEnd && v.searches() && !v.resumes {
		// Every way in starts the same countdown, so the scalar loop is too short to need a poll.
		v.Jump(v.scalar, next...)
		l.Entry().To = v.scalar
		pass(v.scalar, warmUp)
		e.Settle(v.scalar)
	} else {
		first, afterwards, retry := int64(warmUp), int64(0), int64(0) // from 0 it counts down for ever
		if v.resumes {
			afterwards, retry = 1, warmUp
		}
		if !v.mayEnd {
			first = 1
		}
		v.Jump(v.header, append(next, v.Const(mir.I64, retry))...)
		pass(l.Preheader, first)
		pass(v.scalar, afterwards)
	}
	v.Block = latch
	left = v.Plus(left, -1)
	v.Branch(mir.Ne, left, v.Const(mir.I64, 0), v.Edge(v.header, append(next, left)...), v.Edge(start))
	v.Block = start
}

// emitGuards returns the count, after leaving for the scalar loop if it is too small.
// Only the guards that a load or a division relies on are branches; the others clear the count.
func (v *Vectorizer) emitGuards() mir.Value {
	fewest := v.Const(mir.I64, int64(v.stages[len(v.stages)-1].fewest))
	if v.trips != none && v.trips != v.count && !v.hoists && v.flow.Loops()[v.loop].Depth > 1 {
		v.test(mir.UGe, v.value(v.trips, 0), fewest, v.skip) // a short loop that is entered often should pay for no more
	}
	fresh := func(i int) bool {
		return !slices.ContainsFunc(v.guards[:i], func(g guard) bool { return g.holds == v.guards[i].holds })
	}
	for i, g := range v.guards[:v.relied] {
		if fresh(i) {
			cond, x, y := v.relation(g.holds)
			v.test(cond, x, y, v.skip)
		}
	}
	v.n, v.untidy = v.value(v.count, 0), v.untidy || v.at(v.count).op == mir.Const || len(v.inner) > 1
	count := v.n
	for i := v.relied; i < len(v.guards); i++ {
		if g := v.guards[i]; !g.implied && fresh(i) {
			v.demand(v.relation(g.holds))
		}
	}
	for _, o := range v.overlaps {
		if !v.moves(o.other) {
			v.emitOverlap(o, count)
		}
	}
	v.test(mir.UGe, v.n, fewest, v.skip)
	return v.n
}

// demand clears the count unless a relation holds.
func (v *Vectorizer) demand(cond mir.Cond, x, y mir.Value) {
	v.n = v.Select(cond, x, y, v.n, v.Const(mir.I64, 0))
}

// emitOverlap tests that a store stays clear of other accesses in the first n iterations.
func (v *Vectorizer) emitOverlap(o overlap, n mir.Value) {
	store, other := v.value(o.store.base, 0), v.value(o.other.base, 0)
	if o.store.stride != o.other.stride {
		from, length := v.extent(o.store, store, o.store.offset, n)
		otherFrom, otherLength := v.extent(o.other, other, o.end, n)
		v.demand(mir.UGe, v.Op(mir.Sub, from, otherFrom), otherLength)
		v.demand(mir.UGe, v.Op(mir.Sub, otherFrom, from), length)
		return
	}
	// They keep their distance. It must not lie strictly between low and high.
	window := int64(v.stages[0].step()) * o.store.size
	low, high := o.other.offset-o.store.offset-window, o.end-o.store.offset+window
	if o.ordered && o.store.stride > 0 {
		low += window
	} else if o.ordered {
		high -= window
	}
	v.demand(mir.UGe, v.Plus(v.Op(mir.Sub, store, other), -low-1), v.Const(mir.I64, high-low-1))
}

// extent returns the lowest address and the bytes that accesses at offsets up to end cover in n iterations.
func (v *Vectorizer) extent(a access, base mir.Value, end int64, n mir.Value) (from, length mir.Value) {
	if a.stride == 0 {
		return v.Plus(base, a.offset), v.Const(mir.I64, end-a.offset+a.size)
	}
	moved := v.times(n, abs(a.stride))
	if from = v.Plus(base, a.offset); a.stride < 0 {
		from = v.Op(mir.Sub, v.Plus(from, a.size), moved)
	}
	return from, v.Plus(moved, end-a.offset)
}
