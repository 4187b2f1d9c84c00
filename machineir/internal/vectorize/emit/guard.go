package emit

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// searchPrologue is how many iterations of a search the scalar loop performs before it enters
// vector code. They cost about as much as the way in, so a search of any length loses at most that.
const searchPrologue = 8

// enter starts the block that leads to the vector loops. It returns two ways to the scalar loop: scalar
// takes the loop's parameters, and skip goes on with the values that they had before the vector loops.
//
// The guards stand on the edge into the loop or, with a scalar prologue, on its
// back edge, behind a countdown that is added to the loop.
func enter(e *ssa.Editor, b *builder, p *plan.Plan) (scalar, skip mir.BlockID) {
	l := p.Source
	scalar = e.Funnel(l.Header)
	b.Cursor = mir.Cursor{F: e.F, Block: l.Preheader, Pos: l.Pos}
	if !p.Prologue {
		l.Entry().To = scalar
		return scalar, e.SplitEdge(ssa.EdgeRef{From: l.Preheader})
	}
	countFrom := func(from mir.BlockID, count int64) {
		b.Block = from
		edge := e.EdgeAt(ssa.EdgeRef{From: from})
		edge.Args = e.Append(edge.Args, b.Const(mir.I64, count))
	}
	left, next := e.NewParam(l.Header, mir.I64), slices.Clip(e.EdgeAt(l.Back).Args)
	latch, start, skip := e.SplitEdge(l.Back), e.F.NewBlock(), e.F.NewBlock()
	b.Block = skip
	if p.MayEnd && p.Searches() && !p.Resumes {
		// Every way in starts the same countdown, so the scalar loop is too short to need a poll.
		b.Jump(scalar, next...)
		l.Entry().To = scalar
		countFrom(scalar, searchPrologue)
		e.Settle(scalar)
	} else {
		first, afterwards, retry := int64(1), int64(0), int64(0) // from 0 it counts down for ever
		if p.Resumes {
			afterwards, retry = 1, searchPrologue
		}
		if p.MayEnd {
			first = searchPrologue
		}
		b.Jump(l.Header, append(next, b.Const(mir.I64, retry))...)
		countFrom(l.Preheader, first)
		countFrom(scalar, afterwards)
	}
	b.Block = latch
	left = b.Plus(left, -1)
	b.Branch(mir.Ne, left, b.Const(mir.I64, 0), b.Edge(l.Header, append(next, left)...), b.Edge(start))
	b.Block = start
	return scalar, skip
}

// guards returns the count, after going to skip if it is too small.
// Only the guards that a load or a division relies on must be branches; the others mostly clear the count.
func guards(v *values, s plan.Schedule, skip mir.BlockID) mir.Value {
	b, p := v.b, v.plan
	fewest := b.Const(mir.I64, int64(s.Fewest))
	fresh := func(i int) bool {
		return !slices.ContainsFunc(p.Guards[:i], func(g plan.Guard) bool { return g.Holds == p.Guards[i].Holds })
	}
	for i, g := range p.Guards[:p.Relied] {
		if fresh(i) {
			cond, x, y := v.relation(g.Holds)
			b.test(cond, x, y, skip)
		}
	}
	count := v.value(p.Count, 0)
	n := count
	// A constant count stays one, so that the loop needs no poll. Records of many fields have
	// many guards, whose branches are lost in their work, and safety is proved from those more often.
	_, fixed := b.F.Const(count)
	branches := fixed || p.Interleaves()
	demand := func(cond mir.Cond, x, y mir.Value) {
		if branches {
			b.test(cond, x, y, skip)
		} else {
			n = b.Select(cond, x, y, n, b.Const(mir.I64, 0))
		}
	}
	for _, start := range p.Aligned {
		low := b.OpImm(mir.And, v.value(start, 0), int64(s.Main.Step()-1))
		demand(mir.Eq, low, b.Const(b.F.Type(low), 0))
	}
	for i, g := range p.Guards {
		if i >= p.Relied && !g.Implied && fresh(i) {
			demand(v.relation(g.Holds))
		}
	}
	for i := range p.Overlaps {
		if o := &p.Overlaps[i]; !p.Late(o) {
			demandApart(v, o, count, s.Main.Step(), demand)
		}
	}
	b.test(mir.UGe, n, fewest, skip)
	return n
}

// demandApart demands that a store stays clear of other accesses in the first n iterations, taken step at a time.
func demandApart(v *values, o *plan.Overlap, n mir.Value, step int, demand func(mir.Cond, mir.Value, mir.Value)) {
	b := v.b
	store, other := b.Address(v.value(o.Store.Base, 0)), b.Address(v.value(o.Other.Base, 0))
	if o.Store.Stride != o.Other.Stride || o.Store.Stride == 0 {
		from, length := extent(b, &o.Store, store, o.Store.Offset, n)
		otherFrom, otherLength := extent(b, &o.Other, other, o.End, n)
		demand(mir.UGe, b.Op(mir.Sub, from, otherFrom), otherLength)
		demand(mir.UGe, b.Op(mir.Sub, otherFrom, from), length)
		return
	}
	// They keep their distance. It must not lie strictly between low and high.
	window := int64(step) * expr.Abs(o.Store.Stride)
	low, high := o.Other.Offset-o.Store.Offset-window, o.End-o.Store.Offset+window
	if o.Ordered && o.Store.Stride > 0 {
		low = o.Lead
	} else if o.Ordered {
		high -= window
	}
	demand(mir.UGe, b.Plus(b.Op(mir.Sub, store, other), -low-1), b.Const(mir.I64, high-low-1))
}

// extent returns the lowest address and the bytes that accesses at offsets up to end cover in n iterations.
func extent(b *builder, a *plan.Access, base mir.Value, end int64, n mir.Value) (from, length mir.Value) {
	if a.Stride == 0 {
		return b.Plus(base, a.Offset), b.Const(mir.I64, end-a.Offset+a.Size)
	}
	moved := b.times(n, expr.Abs(a.Stride))
	from = b.Plus(base, a.Offset)
	if a.Stride < 0 {
		from = b.Op(mir.Sub, b.Plus(from, a.Size), moved)
	}
	return from, b.Plus(moved, end-a.Offset)
}
