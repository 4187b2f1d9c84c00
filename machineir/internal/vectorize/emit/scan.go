package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// A running total is found for all lanes in a logarithmic number of steps, as Hillis and Steele do it. For a b c d:
//
//	add the vector moved up one lane    a   a+b   b+c     c+d
//	add that moved up two lanes         a   a+b   a+b+c   a+b+c+d
//
// Shuffles are cheapest within 16 bytes, so each such group is done first, and then the groups' totals likewise.
// The accumulator has the total of the earlier iterations in every lane.

// prefixes combines each lane in use with all those before it.
func (l *layout) prefixes(o mir.Op, x mir.Value) mir.Value {
	b, t := l.b, l.b.F.Type(x)
	size := t.Lane().Size()
	for by := size; by < min(l.Lanes*size, 16); by *= 2 {
		moved := b.Op(mir.Lookup, b.Cast(x, mir.I8), b.pattern(t.As(mir.I8), func(i int) int { return max(i%16-by, -1) }))
		x = b.Op(o, x, b.Cast(moved, t.Lane()))
	}
	for by := 1; 16*by < t.Size(); by *= 2 {
		totals := l.groupTotals(x, func(group int) int { return group - by })
		reached := b.pattern(t, func(i int) int { return (16*by - 1 - i*size) >> 31 })
		x = b.Op(o, x, b.Op(mir.And, totals, reached))
	}
	return x
}

// groupTotals fills each group of 16 bytes with the last lane in use of the group that a function names.
func (l *layout) groupTotals(x mir.Value, from func(group int) int) mir.Value {
	t := l.b.F.Type(x)
	size := t.Lane().Size()
	if size < 4 || t.Size() == 16 {
		x = l.b.shuffle(x, mir.I8, func(i int) int { return min(l.Lanes*size, 16) - size + i%size })
	}
	return l.b.shuffle(x, mir.I32, func(i int) int { return 4*from(i/4) + 3 - (size/8)*(1-i%2) })
}

// runningTotal returns what the accumulator of a running total becomes in the iteration in hand.
func runningTotal(v *values, r *plan.Param, sofar mir.Value) mir.Value {
	last := v.b.F.Type(sofar).Size()/16 - 1
	return v.b.Op(r.Op, sofar, v.layout.groupTotals(v.value(r.Packed, 0), func(int) int { return last }))
}
