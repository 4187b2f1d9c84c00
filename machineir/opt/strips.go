package opt

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// runInStrips puts a loop inside another, which polls and gives it a nearer
// limit. The inner test implies the original one, which the outer loop makes,
// so a limit that wraps only makes a strip short. The counter meets the nearer
// limit exactly, so it cannot pass it by wrapping.
func (o *optimizer) runInStrips(l *ssa.Loop, c ssa.Counter, work int64) {
	t, by := o.F.Type(c.Value), c.Stride*c.Direction()
	scale := bits.Len64(uint64(work)) - bits.Len64(uint64(by)) // about log2 of the work for each unit of the counter
	span := by * min(shortWork/work, 1<<30/by)

	outer := o.Funnel(l.Header)
	l.Entry().To, l.Preheader, o.Pos = outer, outer, l.Pos
	// A strip is measured from the counter's value before its first step, which the entry
	// has tested: the one after may be past the limit. That cannot be where the test is for equality.
	base, offset := o.Offset(c.Value)
	first, limit, cond := l.First(base), c.Limit, c.Cond
	if c.Inclusive() {
		limit, cond = o.Plus(limit, c.Direction()), cond.Not().Swap()
	}
	most, measured := o.Const(t, span), ssa.None
	if l.Nested && by == 1 {
		measured = o.takeWhole(l, o.distance(c, o.Plus(first, offset), limit), most, limit)
	}
	if cond != mir.Ne {
		offset -= c.Stride
	}
	first = o.Plus(first, offset)
	left, advance := o.distance(c, first, limit), mir.Add
	if c.Stride < 0 {
		advance = mir.Sub
	}
	cost := o.Select(mir.ULt, left, most, left, most)
	if cond == mir.Ne {
		limit = o.Op(advance, first, cost)
	} else {
		near := o.Plus(first, span*c.Direction())
		limit = o.Select(cond, near, limit, near, limit)
	}
	if measured != ssa.None {
		o.Jump(measured, cost, limit)
		o.Block = measured
		cost, limit = o.F.Blocks[measured].Params[0], o.F.Blocks[measured].Params[1]
	}
	if t == mir.I32 {
		cost = o.Convert(mir.Ext32U, mir.I64, cost)
	}
	if scale > 0 {
		cost = o.OpImm(mir.Shl, cost, int64(scale))
	} else if scale < 0 {
		cost = o.OpImm(mir.ShrU, cost, int64(-scale))
	}
	o.Emit(mir.Instr{Op: mir.Poll}, cost)

	back, exit := *o.EdgeAt(l.Back), l.LatchEnd().Edges[1-l.Back.Index]
	after, again := o.NewBlockLike(l.Header), o.F.NewBlock()
	o.F.Blocks[again].Cold = true
	o.Block = again
	o.Jump(outer, back.Args...)
	o.Block, exit.Count = after, 0
	o.Branch(c.Cond, c.Value, c.Limit, o.Edge(again), exit)
	o.Block, back.Count = l.Back.From, 0
	o.Branch(cond, c.Value, limit, back, o.Edge(after))
}

// takeWhole emits a shortcut for a loop with so few repeats that it is one strip, as a loop inside another mostly is.
// It returns the block that takes a strip's length and limit, and leaves the cursor where those of a longer loop are found.
func (o *optimizer) takeWhole(l *ssa.Loop, repeats, most, limit mir.Value) mir.BlockID {
	measured, long := o.NewBlockLike(l.Header), o.F.NewBlock()
	o.NewParam(measured, o.F.Type(repeats))
	o.NewParam(measured, o.F.Type(limit))
	o.F.Blocks[measured].End = o.F.Blocks[o.Block].End
	o.Branch(mir.ULt, repeats, most, o.Edge(measured, repeats, limit), o.Edge(long))
	o.Block, o.F.Blocks[long].Cold = long, true
	return measured
}

// distance emits how far a counter has to go from a value to a limit.
func (o *optimizer) distance(c ssa.Counter, from, to mir.Value) mir.Value {
	if c.Stride < 0 {
		from, to = to, from
	}
	return o.Op(mir.Sub, to, from)
}
