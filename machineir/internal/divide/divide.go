// Package divide spells out division by a constant, for the simplifier and the vectorizer.
//
// Division by d becomes multiplication by m = ceil(2^k/d) and a shift by k. That is exact for every x up to n
// if m*d exceeds 2^k by less than 2^k/n, as Granlund and Montgomery showed. For example, with d = 10 and n below 2^32,
// k = 35 gives m = 0xcccccccd, and m*10 exceeds 2^35 by 2, which is less than 2^3: so x/10 is x*m >> 35.
package divide

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// A Builder makes integers, which it names by a V.
type Builder[V any] interface {
	Const(t mir.Type, x int64) V
	Binary(o mir.Op, x, y V) V
	Convert(o mir.Op, t mir.Type, x V) V
	Describe(x V) (mir.Type, facts.Interval)
}

// A Divider writes quotients with a builder.
type Divider[V any] struct {
	Builder[V]
	// Lanes asks for sequences that suit vectors, in which a product costs more the wider its operands are.
	Lanes bool
}

// ByConstant returns a quotient or a remainder. d must not be zero, nor -1 for a signed op.
func (b Divider[V]) ByConstant(o mir.Op, x V, d int64) V {
	t, _ := b.Describe(x)
	var q V
	switch {
	case !o.Is(mir.Signed):
		q = b.unsigned(x, t.Unsigned(d))
	case d < 0:
		q = b.Binary(mir.Sub, b.Const(t, 0), b.signed(x, facts.Magnitude(d)))
	default:
		q = b.signed(x, uint64(d))
	}
	if o == mir.RemS || o == mir.RemU {
		return b.Binary(mir.Sub, x, b.imm(mir.Mul, q, d))
	}
	return q
}

func (b Divider[V]) imm(o mir.Op, x V, y int64) V {
	t, _ := b.Describe(x)
	return b.Binary(o, x, b.Const(t, y))
}

// as extends or cuts an integer to a type.
func (b Divider[V]) as(t mir.Type, extend mir.Op, x V) V {
	switch from, _ := b.Describe(x); {
	case from == t:
		return x
	case t == mir.I32:
		return b.Convert(mir.Narrow, t, x)
	}
	return b.Convert(extend, t, x)
}

// reciprocal returns the low word of ceil(2^k/d), and how far its product with d exceeds 2^k. d is no power of two.
func reciprocal(d uint64, k int) (m, excess uint64) {
	high, low := uint64(1)<<uint(k-64), uint64(1)<<k
	if k-64 >= bits.Len64(d) { // The quotient has one bit more than a word.
		high -= d
	}
	m, rest := bits.Div64(high, low, d)
	return m + 1, d - rest
}

// exact reports whether a reciprocal with an excess over 2^k serves for dividends up to n.
func exact(excess, n uint64, k int) bool {
	high, low := bits.Mul64(excess, n)
	return high>>max(k-64, 0) == 0 && low>>k == 0
}

func (b Divider[V]) unsigned(x V, d uint64) V {
	t, r := b.Describe(x)
	most, log := t.Unsigned(-1), bits.Len64(d)-1
	if r.Low >= 0 {
		most = uint64(r.High)
	}
	width := bits.Len64(most)
	switch {
	case most < d:
		return b.Const(t, 0)
	case d&(d-1) == 0:
		return b.imm(mir.ShrU, x, int64(log))
	case width > 32:
		return b.unsignedHigh(x, d, most)
	}
	for k := width + log; k <= width+log+1 && k < 64; k++ {
		if m, excess := reciprocal(d, k); exact(excess, most, k) && bits.Len64(m)+width <= 64 && (!b.Lanes || m < 1<<32) {
			return b.as(t, mir.Nop, b.imm(mir.ShrU, b.imm(mir.Mul, b.as(mir.I64, mir.Ext32U, x), int64(m)), int64(k)))
		}
	}
	if b.Lanes {
		return b.as(t, mir.Ext32U, b.unsignedHigh(b.as(mir.I32, mir.Nop, x), d, most))
	}
	m, _ := reciprocal(d, 64)
	return b.as(t, mir.Nop, b.imm(mir.MulHighU, b.as(mir.I64, mir.Ext32U, x), int64(m)))
}

// unsignedHigh divides by way of the upper half of a product in the dividend's own type.
func (b Divider[V]) unsignedHigh(x V, d, most uint64) V {
	t, _ := b.Describe(x)
	log := bits.Len64(d) - 1
	k := int(t.Bits()) + log
	if m, excess := reciprocal(d, k); exact(excess, most, k) {
		return b.imm(mir.ShrU, b.imm(mir.MulHighU, x, int64(m)), int64(log))
	}
	// The multiplier needs one more bit. That stands for x itself, which is added halved so that the sum fits.
	m, _ := reciprocal(d, k+1)
	high := b.imm(mir.MulHighU, x, int64(m))
	return b.imm(mir.ShrU, b.Binary(mir.Add, b.imm(mir.ShrU, b.Binary(mir.Sub, x, high), 1), high), int64(log))
}

// signed divides by a positive d. A shift rounds down, so a negative x needs a correction.
func (b Divider[V]) signed(x V, d uint64) V {
	t, r := b.Describe(x)
	top, log := int64(t.Bits()-1), bits.Len64(d)-1
	if r.Low >= 0 || d == 1 {
		return b.unsigned(x, d)
	}
	sign := func() V { return b.imm(mir.ShrS, x, top) }
	var q V
	switch short := r.Within(facts.Extension(mir.Ext16S)) && log < 16; {
	case d&(d-1) == 0 && b.Lanes: // A mask keeps the range of the correction, and so the lanes, narrow.
		return b.imm(mir.ShrS, b.Binary(mir.Add, x, b.imm(mir.And, sign(), int64(d-1))), int64(log))
	case d == 2:
		return b.imm(mir.ShrS, b.Binary(mir.Add, x, b.imm(mir.ShrU, x, top)), 1)
	case d&(d-1) == 0:
		return b.imm(mir.ShrS, b.Binary(mir.Add, x, b.imm(mir.ShrU, sign(), top+1-int64(log))), int64(log))
	case b.Lanes && short:
		m, _ := reciprocal(d, 16+log)
		q = b.imm(mir.ShrS, b.imm(mir.Mul, x, int64(m)), int64(16+log))
	case b.Lanes && r.Within(facts.Full(mir.I32)) && log < 31:
		q = b.as(t, mir.Ext32S, b.signedHigh(b.as(mir.I32, mir.Nop, x), d))
	case t == mir.I32:
		m, _ := reciprocal(d, 32+log)
		q = b.as(t, mir.Nop, b.imm(mir.ShrS, b.imm(mir.Mul, b.as(mir.I64, mir.Ext32S, x), int64(m)), int64(32+log)))
	default:
		q = b.signedHigh(x, d)
	}
	return b.Binary(mir.Sub, q, sign())
}

// signedHigh is like unsignedHigh, but gives one too few for a negative x.
func (b Divider[V]) signedHigh(x V, d uint64) V {
	t, _ := b.Describe(x)
	log := bits.Len64(d) - 1
	k := int(t.Bits()) + log
	if m, excess := reciprocal(d, k-1); excess <= 1<<log {
		return b.imm(mir.ShrS, b.imm(mir.MulHighS, x, int64(m)), int64(log-1))
	}
	m, _ := reciprocal(d, k) // which is negative as a signed number, so that x must be added
	return b.imm(mir.ShrS, b.Binary(mir.Add, b.imm(mir.MulHighS, x, int64(m)), x), int64(log))
}
