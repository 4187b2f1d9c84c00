package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// If a counter starts at a multiple of the vector loop's step, the iterations that run together
// differ only in its low bits. With a step of at most 64, and lead for the counter in the first of them,
//
//	i >> 6                 is uniform: lead >> 6
//	i & 63                 is affine, from lead & 63
//	word >> (i & 63) & 1   is one bit of word >> (lead & 63) for each lane
//
// So a bitmap is read a word at a time, and a ring buffer as consecutive elements. As that
// takes a guard, a loop is only treated so once it has been refused without.

const (
	minPeriod = 8 // the iterations of a byte of a bitmap; fewer would not fill a vector
	maxPeriod = 1 << 30
)

// binary returns a Binary op, in one of those forms if it has one.
func (l *limiter) binary(o mir.Op, x, y expr.ID) expr.ID {
	n := expr.None
	if len(l.plan.Loops) == 1 && l.g.At(x).Type.IsInt() {
		n = l.periodic(o, x, y)
		if n == expr.None && o == mir.And {
			n = l.bitTest(x, y)
		}
	}
	if n == expr.None {
		return l.g.Binary(o, x, y)
	}
	return n
}

// periodic returns a counter that is shifted or masked by a constant, or else None.
func (l *limiter) periodic(o mir.Op, x, y expr.ID) expr.ID {
	g, t, period := l.g, l.g.At(x).Type, int64(0)
	k, known := g.Known(y)
	switch _, isMask := expr.Log2(k + 1); {
	case !known:
	case o == mir.ShrU || o == mir.ShrS:
		period = 1 << min(k&int64(t.Bits()-1), 30)
	case o == mir.And && isMask && k < maxPeriod:
		period = k + 1
	}
	lead := l.align(x, period)
	switch {
	case lead == expr.None:
		return expr.None
	case o != mir.And:
		return g.Binary(o, lead, y)
	}
	// The mask leaves out the low bits, which are clear, so that it shows that the last lane is within the period too.
	first := g.Make(mir.And, t, lead, g.Make(mir.Sub, t, g.Const(t, period), g.Schedule(expr.Step, t)))
	return g.Affine(g.Make(mir.Sub, t, first, g.Schedule(expr.Current, t)), 1)
}

// bitTest returns the And of two nodes if it picks each lane's bit of a uniform word, and else None.
func (l *limiter) bitTest(x, y expr.ID) expr.ID {
	g := l.g
	for _, pair := range [...][2]expr.ID{{x, y}, {y, x}} {
		shift, other := g.At(pair[0]).Key, pair[1]
		if shift.Op.IsExtension() && g.Is(other, 1) {
			shift = g.At(shift.Args[0]).Key
		}
		word, weight := shift.Args[0], other
		if g.IsPower(pair[0]) {
			word, weight = other, pair[0]
		} else if shift.Op != mir.ShrU && shift.Op != mir.ShrS || !g.Is(other, 1) {
			continue
		}
		if g.At(word).Varying {
			continue
		}
		if lead := l.align(shift.Args[1], int64(shift.Type.Bits())); lead != expr.None {
			return g.Choose(g.Bits(g.Binary(mir.ShrU, word, lead)), weight, g.Const(g.At(x).Type, 0))
		}
	}
	return expr.None
}

// align sees to it that no vector iteration takes a counter across a multiple of a period, and returns its lead.
// It returns None if the node is no counter that rises by one, or if counters are not yet to be aligned.
func (l *limiter) align(x expr.ID, period int64) expr.ID {
	if n := l.g.At(x); n.Op != expr.Affine || n.Imm != 1 || period < minPeriod {
		return expr.None
	}
	l.couldAlign = true
	if !l.aligns {
		return expr.None
	}
	lead := l.lead(l.g.At(x).Args[0])
	if lead != expr.None {
		l.plan.MaxStep = min(l.plan.MaxStep, period)
	}
	return lead
}

// lead returns the lead of the counter that has a start, or None if that cannot be aligned.
func (l *limiter) lead(start expr.ID) expr.ID {
	g, p, n := l.g, l.plan, *l.g.At(start)
	switch {
	case n.Op == mir.Const:
		p.MaxStep = min(p.MaxStep, (n.Imm|maxPeriod)&-(n.Imm|maxPeriod))
	case n.Segment == 0 && !slices.Contains(p.Aligned, start):
		p.Aligned = append(p.Aligned, start)
	case n.Segment == 0:
	case n.Op == mir.Sub && g.At(n.Args[1]).Op == expr.Current: // as periodic makes it
		return n.Args[0]
	case n.Op == mir.Narrow:
		if wide := l.lead(n.Args[0]); wide != expr.None {
			return g.Convert(n.Op, n.Type, wide)
		}
		fallthrough
	default:
		return expr.None
	}
	return g.Binary(mir.Add, g.Schedule(expr.Current, n.Type), start)
}
