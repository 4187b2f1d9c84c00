package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// divide returns a quotient or a remainder. No target divides integer lanes, so
// it multiplies by the reciprocal of a constant, or else divides as floats.
func (v *Vectorizer) divide(o mir.Op, x, y id) id {
	signed := o.Is(mir.Signed)
	if !v.at(x).varying && !v.at(y).varying {
		return v.divideOnce(o, x, y)
	}
	q := v.byPowerOfTwo(x, y, signed)
	if q == none {
		q = v.narrowQuotient(x, y, signed)
	}
	if o == mir.RemS || o == mir.RemU {
		return v.binary(mir.Sub, x, v.binary(mir.Mul, q, y))
	}
	return q
}

// byPowerOfTwo divides by shifting, or returns none.
func (v *Vectorizer) byPowerOfTwo(x, y id, signed bool) id {
	d, known := v.known(y)
	shift, ok := log2(d)
	switch {
	case !known || !ok:
		return none
	case !signed || v.at(x).lo >= 0:
		return v.binaryImm(mir.ShrU, x, shift)
	}
	sign := v.binaryImm(mir.ShrS, x, int64(v.at(x).typ.Bits()-1))
	return v.binaryImm(mir.ShrS, v.binary(mir.Add, x, v.binaryImm(mir.And, sign, d-1)), shift)
}

// narrowQuotient divides numbers of up to 32 bits.
func (v *Vectorizer) narrowQuotient(x, y id, signed bool) id {
	t := v.at(x).typ
	if t == mir.I32 {
		x, y = v.widen(x, signed), v.widen(y, signed)
	}
	if s := v.at(x).union(v.at(y).span); s.fit() == 8 || s.lo < 0 && !signed {
		return v.refuse(lacksOp + "a 64-bit division")
	}
	q := v.byReciprocal(x, y)
	if q == none {
		q = v.asFloats(x, y)
	}
	if t == mir.I32 {
		return v.convert(mir.Narrow, t, q)
	}
	return q
}

// widen extends an I32 to a node whose span says so, even if it is a counter.
func (v *Vectorizer) widen(x id, signed bool) id {
	if v.at(x).op == stepped {
		return v.make(extension(4, signed), mir.I64, x)
	}
	return v.convert(extension(4, signed), mir.I64, x)
}

// divideOnce returns a scalar division, after making sure that it is defined.
func (v *Vectorizer) divideOnce(o mir.Op, x, y id) id {
	t := v.at(x).typ
	v.require(v.relate(mir.Ne, y, v.constant(t, 0)))
	if o.Is(mir.Signed) {
		v.require(v.relate(mir.Ne, y, v.constant(t, -1)))
	}
	if v.at(y).segment != 0 && v.reason == "" {
		n := v.intern(key{op: o, typ: t, args: [3]id{x, y}, imm: int64(len(v.segments))})
		v.at(n).segment = int32(len(v.segments) - 1)
		return n
	}
	v.hoist()
	return v.make(o, t, x, y)
}

// byReciprocal divides a number of up to 32 bits that is not negative by a positive constant, or returns none.
func (v *Vectorizer) byReciprocal(x, y id) id {
	d, ok := v.known(y)
	s := v.at(x).span
	if !ok || d <= 0 || s.lo < 0 {
		return none
	}
	for _, width := range [...]int{16, 32} {
		// m/2^shift exceeds 1/d by so little that no dividend reaches the next quotient.
		shift := width + bits.Len64(uint64(d)) - 1
		m := (uint64(1)<<shift)/uint64(d) + 1
		if excess := m*uint64(d) - 1<<shift; s.hi>>width == 0 && excess*uint64(s.hi)>>shift == 0 {
			return v.binaryImm(mir.ShrU, v.binaryImm(mir.Mul, x, int64(m)), int64(shift))
		}
	}
	// The reciprocal needs 33 bits. Its top one stands for x itself, which is added without a carry out.
	shift := bits.Len64(uint64(d))
	m := (1<<shift - uint64(d)) << 32 / uint64(d)
	narrow := v.convert(mir.Narrow, mir.I32, x)
	high := v.binaryImm(mir.MulHighU, narrow, int64(m+1))
	half := v.binary(mir.Add, v.binaryImm(mir.ShrU, v.binary(mir.Sub, narrow, high), 1), high)
	return v.widen(v.binaryImm(mir.ShrU, half, int64(shift-1)), false)
}

// asFloats divides numbers of up to 32 bits. A quotient that is no integer is too
// far from one for a float with bits to spare to round to it.
func (v *Vectorizer) asFloats(x, y id) id {
	a, b := v.at(x).span, v.at(y).span
	float, whole := mir.F64, mir.I32
	if a.union(b).magnitude() <= 23 {
		float = mir.F32
	}
	if !a.within(spanOfLane(4, true)) && b.lo < 2 {
		whole = mir.I64
	}
	q := v.binary(mir.FDiv, v.convert(mir.IntToFloat, float, x), v.convert(mir.IntToFloat, float, y))
	if q = v.convert(mir.FloatToInt, whole, q); whole == mir.I32 {
		return v.convert(mir.Ext32S, mir.I64, q)
	}
	return q
}
