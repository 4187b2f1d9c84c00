package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// divide returns a quotient or a remainder. No target divides integer lanes, so
// it multiplies by the reciprocal of a constant, or else divides as floats.
func (v *Vectorizer) divide(o mir.Op, x, y id) id {
	t, signed := v.at(x).typ, o.Is(mir.Signed)
	if !v.at(x).varying && !v.at(y).varying {
		return v.divideOnce(o, x, y)
	}
	wideX, wideY := x, y
	if t == mir.I32 {
		extend := extension(4, signed)
		wideX, wideY = v.convert(extend, mir.I64, x), v.convert(extend, mir.I64, y)
	}
	s := v.at(wideX).union(v.at(wideY).span)
	if s.fit() == 8 || s.lo < 0 && !signed {
		return v.refuse(lacksOp + "a 64-bit division")
	}
	q := v.byReciprocal(wideX, wideY)
	if q == none {
		q = v.asFloats(wideX, wideY)
	}
	if t == mir.I32 {
		q = v.convert(mir.Narrow, t, q)
	}
	if o == mir.RemS || o == mir.RemU {
		return v.binary(mir.Sub, x, v.binary(mir.Mul, q, y))
	}
	return q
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
	v.hoists = true
	return v.make(o, t, x, y)
}

// byReciprocal divides a number of up to 32 bits that is not negative by a positive constant, or returns none.
func (v *Vectorizer) byReciprocal(x, y id) id {
	d, ok := v.known(y)
	s := v.at(x).span
	if !ok || d <= 0 || s.lo < 0 {
		return none
	}
	if shift, ok := log2(d); ok {
		return v.binaryImm(mir.ShrU, x, shift)
	}
	for _, width := range [...]int{16, 32} {
		// m/2^shift exceeds 1/d by so little that no dividend reaches the next quotient.
		shift := width + bits.Len64(uint64(d)) - 1
		m := (uint64(1)<<shift)/uint64(d) + 1
		if excess := m*uint64(d) - 1<<shift; s.hi>>width == 0 && excess*uint64(s.hi)>>shift == 0 {
			return v.binaryImm(mir.ShrU, v.binaryImm(mir.Mul, x, int64(m)), int64(shift))
		}
	}
	return none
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
