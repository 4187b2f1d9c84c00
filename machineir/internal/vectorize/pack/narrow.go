package pack

import (
	"math"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// These are the ops whose low bytes depend on more than those of their operands,
// or that have a cheaper form on narrow ones. Ranges decide which lanes will do.

// extension extends a node to more bytes than it keeps.
func (k *packer) extension(x *expr.Node, width int) expr.ID {
	a, kept, signed := k.g.At(x.Args[0]), int(x.Op.Info().Width), x.Op.Is(mir.Signed)
	if min(int(a.Width), a.Type.Size()) < width {
		return k.resize(k.lanes(x.Args[0], kept), width, signed)
	}
	wide := k.lanes(x.Args[0], width)
	if spare := int64(8 * (width - kept)); signed {
		return k.vectorImm(mir.ShrS, k.vectorImm(mir.Shl, wide, spare), spare)
	}
	return k.vectorImm(mir.And, wide, expr.LaneRange(kept, false).High)
}

func (k *packer) product(a, b expr.ID, lane mir.Type) expr.ID {
	o, r, width := mir.Mul, k.g.Hull(a, b), lane.Size()
	if factor, ok := k.g.Known(b); ok && !lane.IsFloat() {
		if shift, ok := expr.Log2(factor); ok && shift < int64(lane.Bits()) {
			return k.vectorImm(mir.Shl, k.lanes(a, width), shift)
		}
	}
	switch {
	case lane == mir.I64 && r.Within(expr.LaneRange(4, false)):
		o = mir.MulLowU
	case lane == mir.I64 && r.Within(expr.LaneRange(4, true)) && k.plan.Target >= plan.AVX2:
		o = mir.MulLowS
	case lane == mir.I64 && k.plan.Target >= plan.AVX2 && k.g.At(b).Op != mir.Const:
		for user := range k.g.Users(a) { // A test for overflow has most of the product.
			if high := *k.g.At(user); (high.Op == mir.MulHighS || high.Op == mir.MulHighU) && high.Args[1] == b {
				product, _ := k.g.SplitProduct(a, b, high.Op == mir.MulHighS)
				return k.lanes(product, width)
			}
		}
	}
	return k.vector(o, lane, k.lanes(a, width), k.lanes(b, width))
}

func (k *packer) shift(x *expr.Node, width int) expr.ID {
	o, a := x.Op, *k.g.At(x.Args[0])
	count, known := k.g.Known(x.Args[1])
	count &= int64(x.Type.Bits() - 1)
	switch {
	case !known && k.plan.Target == plan.SSE2:
		return k.g.Refuse(refusal.Lacks("a shift by a variable"))
	case !known:
		return k.resize(k.vector(o, x.Type, k.whole(x.Args[0]), k.whole(x.Args[1])), width, false)
	case o == mir.Shl && count >= int64(8*width):
		return k.filled(expr.IntLane(width), 0)
	case o == mir.Shl:
		return k.vectorImm(o, k.lanes(x.Args[0], width), count)
	}
	if high := k.highProduct(x, &a, count); high != expr.None {
		return k.resize(high, width, x.Range.Low < 0)
	}
	// The lanes must hold all of the operand, or else all the bits that are asked for.
	holds := expr.Fit(a.Range)
	if a.Range.Low < 0 && o == mir.ShrU {
		holds = x.Type.Size()
	}
	wide := width
	for wide < holds && int64(8*wide) < int64(8*width)+count {
		wide *= 2
	}
	if a.Range.Low >= 0 || wide < holds {
		o = mir.ShrU
	}
	top := int64(8*wide - 1)
	if count > top && o == mir.ShrU {
		return k.filled(expr.IntLane(width), 0)
	}
	return k.resize(k.vectorImm(o, k.lanes(x.Args[0], wide), min(count, top)), width, false)
}

// highProduct packs a right shift that drops the lower half of a product of narrow numbers, or returns None.
func (k *packer) highProduct(shift, product *expr.Node, count int64) expr.ID {
	if product.Op != mir.Mul {
		return expr.None
	}
	r := k.g.Hull(product.Args[0], product.Args[1])
	half := max(expr.Fit(r), 2)
	rest, o, then := count-int64(8*half), mir.MulHighU, mir.ShrU
	if r.Low < 0 {
		o, then = mir.MulHighS, mir.ShrS
	}
	exact := shift.Op == then || product.Range.Low >= 0
	by := product.Args[1]
	// If the shift is too short, a constant may have room to make up for that: x*342 >> 10 is x*21888 >> 16.
	if factor, known := k.g.Known(by); known && rest < 0 && half < 8 && expr.Fit(product.Range) > half {
		if facts.Point(factor << -rest).Within(expr.LaneRange(half, r.Low < 0)) {
			by, rest = k.g.Const(product.Type, factor<<-rest), 0
		}
	}
	if !exact || 2*half > product.Type.Size() || rest < 0 || rest >= int64(8*half) {
		return expr.None
	}
	high := k.vector(o, expr.IntLane(half), k.lanes(product.Args[0], half), k.lanes(by, half))
	if rest > 0 {
		high = k.vectorImm(then, high, rest)
	}
	return high
}

func (k *packer) toFloat(n expr.ID, lane mir.Type) expr.ID {
	switch r := k.g.At(n).Range; {
	case r.Within(expr.LaneRange(4, true)):
		return k.vector(mir.IntToFloat, lane, k.lanes(n, 4))
	case k.plan.Target == plan.AVX512:
		return k.vector(mir.IntToFloat, lane, k.whole(n))
	case r.Low < 0 || r.Bits() > 52:
		return k.g.Refuse(refusal.Lacks("a conversion from 64-bit integers"))
	}
	// The number becomes the fraction of 2^52, which is then taken away.
	power := int64(math.Float64bits(1 << 52))
	exact := k.vectorImm(mir.Sub, k.vector(mir.Bitcast, mir.F64, k.vectorImm(mir.Or, k.whole(n), power)), power)
	if lane == mir.F32 {
		return k.vector(mir.FloatToFloat, lane, exact)
	}
	return exact
}
