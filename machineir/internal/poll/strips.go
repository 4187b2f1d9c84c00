package poll

// Strip mining. With strips of 1000 iterations, a loop over i up to n becomes
//
//	for i < n {
//		end := min(i+1000, n)
//		poll(work * (end-i))
//		for ; i < end; i++ { ... }
//	}
//
// A search may leave long before a strip ends. Its strips are shorter, and each is charged a constant.

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// runInStrips puts a loop inside another, which polls and gives it a nearer
// limit. The inner test implies the original one, which the outer loop makes,
// so a limit that wraps only makes a strip short. The counter meets the nearer
// limit exactly, so it cannot pass it by wrapping.
func runInStrips(e *ssa.Editor, l *ssa.Loop, c ssa.Counter, work int64, searches bool) {
	t, by := e.F.Type(c.Value), c.Stride*c.Direction()
	strip := int64(shortWork)
	if searches {
		strip = searchWork
	}
	span := by * min(strip/work, 1<<30/by)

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
	steps := e.Select(mir.ULt, left, most, left, most)
	if cond == mir.Ne {
		limit = e.Op(advance, first, steps)
	} else {
		near := e.Plus(first, span*c.Direction())
		limit = e.Select(cond, near, limit, near, limit)
	}
	if searches {
		e.Emit(mir.Instr{Op: mir.Poll}, e.Const(mir.I64, strip))
	} else {
		e.Emit(mir.Instr{Op: mir.Poll}, charge(e, steps, work, by))
	}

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

// charge emits about the work of moving a counter so far, if each iteration moves it by so much.
func charge(e *ssa.Editor, far mir.Value, work, by int64) mir.Value {
	if e.F.Type(far) == mir.I32 {
		far = e.Convert(mir.Ext32U, mir.I64, far)
	}
	switch scale := int64(bits.Len64(uint64(work)) - bits.Len64(uint64(by))); {
	case scale > 0:
		return e.OpImm(mir.Shl, far, scale)
	case scale < 0:
		return e.OpImm(mir.ShrU, far, -scale)
	}
	return far
}

// distance emits how far a counter has to go from a value to a limit.
func distance(e *ssa.Editor, c ssa.Counter, from, to mir.Value) mir.Value {
	if c.Stride < 0 {
		from, to = to, from
	}
	return e.Op(mir.Sub, to, from)
}
