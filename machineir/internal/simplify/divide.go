package simplify

// Division by a constant d becomes multiplication by m = ceil(2^k/d) and a shift
// by k. That is exact for every x below 2^n if m*d exceeds 2^k by at most 2^(k-n),
// as Granlund and Montgomery showed. For example, with d = 10 and n = 32, k = 35 gives
// m = 0xcccccccd, and m*10 exceeds 2^35 by 2, which is at most 2^3: so x/10 is x*m >> 35.

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// expandDivision returns the quotient or remainder of x by a constant, if the options allow.
func (s *Simplifier) expandDivision(o mir.Op, x mir.Value, d int64) mir.Value {
	t := s.f.Type(x)
	if !s.opts.ExpandDivisions || d == 0 || d == -1 && o.Is(mir.Signed) {
		return mir.NoValue
	}
	var q mir.Value
	if !o.Is(mir.Signed) {
		q = s.unsignedQuotient(x, t.Unsigned(d))
	} else if d < 0 {
		q = s.op(mir.Neg, s.signedQuotient(x, facts.Magnitude(d)))
	} else {
		q = s.signedQuotient(x, uint64(d))
	}
	if o == mir.RemS || o == mir.RemU {
		return s.op(mir.Sub, x, s.opImm(mir.Mul, q, d))
	}
	return q
}

func (s *Simplifier) unsignedQuotient(x mir.Value, d uint64) mir.Value {
	t := s.f.Type(x)
	width, log := int(t.Bits()), bits.Len64(d)-1
	if r := s.facts.RangeOf(x); r.Low >= 0 {
		width = bits.Len64(uint64(r.High))
	}
	if width <= log {
		return s.constant(t, 0)
	}
	if width <= 32 {
		if t == mir.I32 {
			return s.convert(mir.Narrow, t, s.unsignedQuotient(s.convert(mir.Ext32U, mir.I64, x), d))
		}
		for k := width + log; k <= width+log+1 && k < 64; k++ {
			if m, excess := facts.Reciprocal(d, k); excess <= 1<<(k-width) && bits.Len64(m)+width <= 64 {
				return s.opImm(mir.ShrU, s.opImm(mir.Mul, x, int64(m)), int64(k))
			}
		}
		m, _ := facts.Reciprocal(d, 64)
		return s.opImm(mir.MulHighU, x, int64(m))
	}
	m, excess := facts.Reciprocal(d, 64+log)
	if width < 64 || excess <= 1<<log {
		return s.opImm(mir.ShrU, s.opImm(mir.MulHighU, x, int64(m)), int64(log))
	}
	// The multiplier needs 65 bits; the top one is added separately, halved so that the sum fits.
	m, _ = bits.Div64(1<<log<<1-d, 0, d)
	high := s.opImm(mir.MulHighU, x, int64(m+1))
	return s.opImm(mir.ShrU, s.op(mir.Add, s.opImm(mir.ShrU, s.op(mir.Sub, x, high), 1), high), int64(log))
}

// signedQuotient divides by a d above 1. A shift rounds down, so a negative x needs a correction.
func (s *Simplifier) signedQuotient(x mir.Value, d uint64) mir.Value {
	t := s.f.Type(x)
	width, log := int64(t.Bits()), bits.Len64(d)-1
	if d&(d-1) == 0 {
		sign := x
		if log > 1 {
			sign = s.opImm(mir.ShrS, x, width-1)
		}
		return s.opImm(mir.ShrS, s.op(mir.Add, x, s.opImm(mir.ShrU, sign, width-int64(log))), int64(log))
	}
	var q mir.Value
	if t == mir.I32 {
		m, _ := facts.Reciprocal(d, 32+log)
		q = s.convert(mir.Narrow, t, s.opImm(mir.ShrS, s.opImm(mir.Mul, s.convert(mir.Ext32S, mir.I64, x), int64(m)), int64(32+log)))
	} else if m, excess := facts.Reciprocal(d, 63+log); excess <= 1<<log {
		q = s.opImm(mir.ShrS, s.opImm(mir.MulHighS, x, int64(m)), int64(log-1))
	} else {
		m, _ = facts.Reciprocal(d, 64+log)
		q = s.opImm(mir.ShrS, s.op(mir.Add, s.opImm(mir.MulHighS, x, int64(m)), x), int64(log))
	}
	return s.op(mir.Sub, q, s.opImm(mir.ShrS, x, width-1))
}
