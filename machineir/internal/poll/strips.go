package poll

// Strip mining. With strips of 1000 iterations, a loop over i up to n becomes
//
//	for i < n {
//		end := min(i+1000, n)
//		poll(work * (end-i))
//		for ; i < end; i++ { ... }
//	}

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// runInStrips puts a loop inside another, which polls and gives it a nearer
// limit. The inner test implies the original one, which the outer loop makes,
// so a limit that wraps only makes a strip short. The counter meets the nearer
// limit exactly, so it cannot pass it by wrapping.
func runInStrips(e *ssa.Editor, l *ssa.Loop, c ssa.Counter, work int64) {
	t, by := e.F.Type(c.Value), c.Stride*c.Direction()
	scale := bits.Len64(uint64(work)) - bits.Len64(uint64(by)) // about log2 of the work for each unit of the counter
	span := by * min(shortWork/work, 1<<30/by)

	outer := e.Funnel(l.Header)
	l.Entry().To, l.Preheader, e.Pos = outer, outer, l.Pos
	// A strip is measured from the counter's value before its first step, which the entry
	// has tested: the one after may be past the limit. That cannot be where the test is for equality.
	base, offset := e.Offset(c.Value)
	first, limit, cond := l.First(base), c.Limit, c.Cond
	if c.Inclusive() {
		limit, cond = e.Plus(limit, c.Direction()), cond.Not().Swap()
	}
	most := e.Const(t, span)
	if cond != mir.Ne {
		offset -= c.Stride
	}
	first = e.Plus(first, offset)
	left, advance := distance(e, c, first, limit), mir.Add
	if c.Stride < 0 {
		advance = mir.Sub
	}
	cost := e.Select(mir.ULt, left, most, left, most)
	if cond == mir.Ne {
		limit = e.Op(advance, first, cost)
	} else {
		near := e.Plus(first, span*c.Direction())
		limit = e.Select(cond, near, limit, near, limit)
	}
	if t == mir.I32 {
		cost = e.Convert(mir.Ext32U, mir.I64, cost)
	}
	if scale > 0 {
		cost = e.OpImm(mir.Shl, cost, int64(scale))
	} else if scale < 0 {
		cost = e.OpImm(mir.ShrU, cost, int64(-scale))
	}
	e.Emit(mir.Instr{Op: mir.Poll}, cost)

	back, exit := *e.EdgeAt(l.Back), l.LatchEnd().Edges[1-l.Back.Index]
	after, again := e.NewBlockLike(l.Header), e.F.NewBlock()
	e.F.Blocks[again].Cold = true
	e.Block = again
	e.Emit(mir.Instr{Op: mir.Poll}, e.Const(mir.I64, 1)) // A strip's charge may round to nothing, and every cycle must plainly pay.
	e.Jump(outer, back.Args...)
	e.Block, exit.Count = after, 0
	e.Branch(c.Cond, c.Value, c.Limit, e.Edge(again), exit)
	e.Block, back.Count = l.Back.From, 0
	e.Branch(cond, c.Value, limit, back, e.Edge(after))
}

// distance emits how far a counter has to go from a value to a limit.
func distance(e *ssa.Editor, c ssa.Counter, from, to mir.Value) mir.Value {
	if c.Stride < 0 {
		from, to = to, from
	}
	return e.Op(mir.Sub, to, from)
}
