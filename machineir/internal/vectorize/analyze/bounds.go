package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// A loop over blocks has a bounds check for each word, and each would give a guard and a term of the count.
// So the limiter holds them back, and one condition stands for all those of a slice:
//
//	64*i < n, 64*i+1 < n, ... 64*i+63 < n     64*i+63 < n     an index rises towards a length
//	m > 3, m-4 > 3, ... m-60 > 3              m >= 64         a length falls, as that of s = s[64:] does

// A bound is the condition that cond holds of start + stride*j and a limit.
type bound struct {
	cond         mir.Cond
	start, limit expr.ID
	stride       int64
}

// limitLater is limit, except that it holds back what may be a bounds check.
func (l *limiter) limitLater(cond mir.Cond, x, y expr.ID) {
	g := l.g
	start, stride, _ := g.Parts(x)
	b := bound{cond, start, y, stride}
	switch least, known := g.Known(y); {
	case stride > 0 && (cond == mir.ULt || cond == mir.ULe) && !g.At(y).Varying:
		l.holdIndex(b)
	case stride < 0 && (cond == mir.UGt || cond == mir.UGe) && known && least >= 0 && affine.Small(least):
		if cond == mir.UGt {
			b.cond, b.limit = mir.UGe, g.BinaryImm(mir.Add, y, 1)
		}
		l.holdLength(b)
	default:
		l.limit(cond, x, y)
	}
}

// holdIndex keeps the greatest start of the indices that rise alike towards one length.
func (l *limiter) holdIndex(b bound) {
	g := l.g
	i := slices.IndexFunc(l.bounds, func(other bound) bool {
		return other.cond == b.cond && other.stride == b.stride && other.limit == b.limit
	})
	switch {
	case i < 0:
		l.bounds = append(l.bounds, b)
	case !hasOperand(g, mir.MaxU, l.bounds[i].start, b.start) && !g.Is(b.start, 0):
		l.bounds[i].start = g.Binary(mir.MaxU, l.bounds[i].start, b.start)
	}
}

// holdLength keeps the greatest of the lengths that differ by constants, with a limit that is high enough for them all.
func (l *limiter) holdLength(b bound) {
	g := l.g
	base, offset := g.Split(b.start)
	for i := range l.bounds {
		other := &l.bounds[i]
		otherBase, otherOffset := g.Split(other.start)
		if other.stride != b.stride || base == expr.None || otherBase != base || !affine.Small(offset) || !affine.Small(otherOffset) {
			continue
		}
		if offset > otherOffset {
			other.start = b.start
		}
		needed := max(g.At(b.limit).Imm-offset, g.At(other.limit).Imm-otherOffset)
		other.limit = g.Const(g.At(base).Type, needed+max(offset, otherOffset))
		return
	}
	l.bounds = append(l.bounds, b)
}

// flush turns the bounds that were held back into guards and limits.
func (l *limiter) flush() {
	for _, b := range l.bounds {
		l.limit(b.cond, l.g.Affine(b.start, b.stride), b.limit)
		l.reachesLength = l.reachesLength || b.cond == mir.ULt && b.stride == 1 && l.g.Is(b.start, 0)
	}
	l.bounds = l.bounds[:0]
}
