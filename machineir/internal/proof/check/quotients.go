package check

// A division by a constant d has become floor(x*m / 2^k), where m*d exceeds 2^k by some e. That is x/d + x*e/(d*2^k)
// before rounding. While |x|*e < 2^k the second part is below 1/d, so it changes the result only for a negative multiple of d.

import (
	"math/big"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/linear"
)

// A ratio is floor(x*m / 2^k), for an m above zero.
type ratio struct {
	x form
	m *big.Int
	k uint
	// limit, if valid, is a magnitude of x up to which that is so. Otherwise it always is.
	limit linear.Int
}

// ratioOf returns the ratio that a 64-bit instruction computes, as a signed or an unsigned number.
func (c *lemmas) ratioOf(in *mir.Instr, signed bool) (r ratio, ok bool) {
	if in.Type != mir.I64 || len(in.Args) != 2 {
		return r, false
	}
	first, second := &c.f.Instrs[in.Args[0]], &c.f.Instrs[in.Args[1]]
	shift, high := mir.ShrU, mir.MulHighU
	if signed {
		shift, high = mir.ShrS, mir.MulHighS
	}
	switch {
	case in.Op == high && second.Op == mir.Const && (second.Imm > 0 || !signed && second.Imm != 0):
		return ratio{c.read(in.Args[0], signed), new(big.Int).SetUint64(uint64(second.Imm)), 64, linear.Overflow()}, true
	case in.Op == shift && second.Op == mir.Const:
		if first.Op != shift {
			r, ok = c.ratioOf(first, signed)
		}
		if !ok {
			r, ok = c.multipleOf(first, signed)
		}
		r.k += uint(second.Imm) % 64
		return r, ok
	case in.Op == mir.Add && signed:
		return c.signedWideRatio(in)
	case in.Op == mir.Add:
		return c.unsignedWideRatio(in)
	}
	return r, false
}

// minMultiplier is the least constant that is taken for a reciprocal. The lemma of a shift serves for smaller ones.
const minMultiplier = 1 << 8

// multipleOf returns a product with a constant, as a ratio that holds while the product fits.
func (c *lemmas) multipleOf(in *mir.Instr, signed bool) (r ratio, ok bool) {
	if in.Op != mir.Mul {
		return r, false
	}
	m, known := c.f.Const(in.Args[1])
	if !known || m < minMultiplier {
		return r, false
	}
	most := uint64(linear.OfWidth(64, signed).High.Low())
	return ratio{c.read(in.Args[0], signed), big.NewInt(m), 0, linear.Unsigned(most / uint64(m))}, true
}

// signedWideRatio recognizes mulhighs(x, m) + x for a negative m, in which the multiplier is m + 2^64.
func (c *lemmas) signedWideRatio(in *mir.Instr) (r ratio, ok bool) {
	for i := range 2 {
		high, x := &c.f.Instrs[in.Args[i]], in.Args[1-i]
		if high.Op != mir.MulHighS || !c.word(high.Args[0]).Equal(c.word(x)) {
			continue
		}
		if m, known := c.f.Const(high.Args[1]); known && m < 0 {
			return ratio{c.signed(x), new(big.Int).SetUint64(uint64(m)), 64, linear.Overflow()}, true
		}
	}
	return r, false
}

// unsignedWideRatio recognizes (x-h)>>1 + h for h = mulhighu(x, m), which is floor(x * (m + 2^64) / 2^65).
func (c *lemmas) unsignedWideRatio(in *mir.Instr) (r ratio, ok bool) {
	for i := range 2 {
		half, h := &c.f.Instrs[in.Args[i]], in.Args[1-i]
		high := &c.f.Instrs[h]
		if half.Op != mir.ShrU || high.Op != mir.MulHighU {
			continue
		}
		n, known := c.count(half)
		r, ok = c.ratioOf(high, false)
		if ok && known && n == 1 && c.congruent(c.theory.Sub(c.word(high.Args[0]), c.word(h)), c.word(half.Args[0]), c.spanOf(in.Args[i]).From) {
			r.m, r.k = r.m.SetBit(r.m, 64, 1), 65
			return r, true
		}
	}
	return r, false
}

// quotientLemmas returns what is true of a number q that is a ratio, if that stands for a division.
func (c *lemmas) quotientLemmas(q form, r ratio) []Lemma {
	power, one := new(big.Int).Lsh(big.NewInt(1), r.k), big.NewInt(1)
	divisor := new(big.Int).Add(power, r.m)
	divisor.Sub(divisor, one).Div(divisor, r.m)
	excess := new(big.Int).Mul(divisor, r.m)
	excess.Sub(excess, power)
	if !divisor.IsInt64() || excess.Sign() == 0 {
		return nil
	}
	// x may lie from -lowest to highest.
	limitOf := func(n *big.Int) linear.Int {
		limit := linear.Power(64)
		if n.Div(n, excess); n.IsUint64() {
			limit = linear.Unsigned(n.Uint64())
		}
		if r.limit.AtMost(limit) {
			return r.limit
		}
		return limit
	}
	t, d := &c.theory, divisor.Int64()
	highest, lowest := limitOf(new(big.Int).Sub(power, one)), limitOf(power)
	if highest.AtMost(linear.Of(minMultiplier / 2)) { // It is only a step on the way to a quotient.
		return nil
	}
	rest, negated := t.Add(r.x, -d, q), t.Scale(r.x, -1)
	natural, negative := []form{r.x, negated.Shifted(highest)}, []form{negated.Plus(-1), r.x.Shifted(lowest)}
	return []Lemma{
		{natural, rest}, {natural, t.Scale(rest, -1).Plus(d - 1)},
		{negative, rest.Plus(-1)}, {negative, t.Scale(rest, -1).Plus(d)},
	}
}
