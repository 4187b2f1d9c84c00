package vectorize

import (
	"math"

	mir "github.com/residua/residua/machineir"
)

// These are the ops whose low bytes depend on more than those of their operands,
// or that have a cheaper form on narrow ones. Spans decide which lanes will do.

// packExtension extends a node to more bytes than it keeps.
func (v *Vectorizer) packExtension(x *node, width int) id {
	a, kept, signed := *v.at(x.args[0]), int(x.op.Info().Width), x.op.Is(mir.Signed)
	if min(int(a.width), a.typ.Size()) < width {
		return v.resize(v.lanes(x.args[0], kept), width, signed)
	}
	wide := v.lanes(x.args[0], width)
	if spare := int64(8 * (width - kept)); signed {
		return v.vectorImm(mir.ShrS, v.vectorImm(mir.Shl, wide, spare), spare)
	}
	return v.vectorImm(mir.And, wide, spanOfLane(kept, false).hi)
}

func (v *Vectorizer) packProduct(a, b id, lane mir.Type) id {
	o, s, width := mir.Mul, v.at(a).union(v.at(b).span), lane.Size()
	if k, ok := v.known(b); ok && !lane.IsFloat() {
		if shift, ok := log2(k); ok && shift < int64(lane.Bits()) {
			return v.vectorImm(mir.Shl, v.lanes(a, width), shift)
		}
	}
	switch {
	case lane == mir.I64 && s.within(spanOfLane(4, false)):
		o = mir.MulLowU
	case lane == mir.I64 && s.within(spanOfLane(4, true)) && v.bytes > 16:
		o = mir.MulLowS
	}
	return v.vector(o, lane, v.lanes(a, width), v.lanes(b, width))
}

func (v *Vectorizer) packShift(x *node, width int) id {
	o, a := x.op, *v.at(x.args[0])
	count, ok := v.known(x.args[1])
	if !ok {
		if v.bytes == 16 {
			return v.refuse(lacksOp + "a shift by a variable")
		}
		return v.resize(v.vector(o, x.typ, v.whole(x.args[0]), v.whole(x.args[1])), width, false)
	}
	count &= int64(x.typ.Bits() - 1)
	if o == mir.Shl {
		if count >= int64(8*width) {
			return v.filled(intLane(width), 0)
		}
		return v.vectorImm(o, v.lanes(x.args[0], width), count)
	}
	if high := v.highProduct(x, &a, count); high != none {
		return v.resize(high, width, x.lo < 0)
	}
	// The lanes must hold all of the operand, or else all the bits that are asked for.
	holds := a.fit()
	if a.lo < 0 && o == mir.ShrU {
		holds = x.typ.Size()
	}
	wide := width
	for wide < holds && int64(8*wide) < int64(8*width)+count {
		wide *= 2
	}
	if a.lo >= 0 || wide < holds {
		o = mir.ShrU
	}
	if top := int64(8*wide - 1); count > top && o == mir.ShrU {
		return v.filled(intLane(width), 0)
	} else if count > top {
		count = top
	}
	return v.resize(v.vectorImm(o, v.lanes(x.args[0], wide), count), width, false)
}

// highProduct packs a right shift that drops the lower half of a product of narrow numbers, or returns none.
func (v *Vectorizer) highProduct(shift, product *node, count int64) id {
	if product.op != mir.Mul {
		return none
	}
	s := v.at(product.args[0]).union(v.at(product.args[1]).span)
	half := max(s.fit(), 2)
	rest, o, then := count-int64(8*half), mir.MulHighU, mir.ShrU
	if s.lo < 0 {
		o, then = mir.MulHighS, mir.ShrS
	}
	exact := shift.op == then || product.lo >= 0
	if !exact || 2*half > product.typ.Size() || rest < 0 || rest >= int64(8*half) {
		return none
	}
	high := v.vector(o, intLane(half), v.lanes(product.args[0], half), v.lanes(product.args[1], half))
	if rest > 0 {
		high = v.vectorImm(then, high, rest)
	}
	return high
}

func (v *Vectorizer) packToFloat(n id, lane mir.Type) id {
	s := v.at(n).span
	switch {
	case s.within(spanOfLane(4, true)):
		return v.vector(mir.IntToFloat, lane, v.lanes(n, 4))
	case v.bytes == 64:
		return v.vector(mir.IntToFloat, lane, v.whole(n))
	case s.lo < 0 || s.magnitude() > 52:
		return v.refuse(lacksOp + "a conversion from 64-bit integers")
	}
	// The number becomes the fraction of 2^52, which is then taken away.
	power := int64(math.Float64bits(1 << 52))
	exact := v.vectorImm(mir.Sub, v.vector(mir.Bitcast, mir.F64, v.vectorImm(mir.Or, v.whole(n), power)), power)
	if lane == mir.F32 {
		return v.vector(mir.FloatToFloat, lane, exact)
	}
	return exact
}
