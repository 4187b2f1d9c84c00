package expr

import (
	"math"

	mir "github.com/residua/residua/machineir"
)

// Lanes multiply only halves of 64 bits, and the upper half of a full product would take four such
// multiplications and their carries. But to rule out an overflow, less will do. With x = x1<<32 + x0 and y likewise,
//
//	x*y = (x1*y1)<<64 + (x1*y0 + x0*y1)<<32 + x0*y0
//
// fits if the first term is zero and the others are small. That is so for every product below 2^61 in magnitude.
// For a signed product the halves are signed, so that x0*y0 is at most 2^62.

// SplitProduct returns the product of two I64s, and a condition that holds only if it does not overflow.
func (g *Graph) SplitProduct(x, y ID, signed bool) (product, fits ID) {
	if k, known := g.Known(y); known && k > 1 {
		return g.Make(mir.Mul, mir.I64, x, y), g.scalable(x, k, signed)
	}
	times, bias := mir.MulLowU, int64(0)
	if signed {
		times, bias = mir.MulLowS, 1<<31
	}
	upper := func(n ID) ID { return g.BinaryImm(mir.ShrU, g.BinaryImm(mir.Add, n, bias), 32) }
	x1, y1, low := upper(x), upper(y), g.Make(times, mir.I64, x, y)
	cross := g.Binary(mir.Add, g.Make(times, mir.I64, x1, y), g.Make(times, mir.I64, x, y1))
	excess := g.Binary(mir.Or, g.Make(times, mir.I64, x1, y1), g.BinaryImm(mir.ShrU, g.BinaryImm(mir.Add, cross, bias/2), 31))
	if !signed {
		excess = g.Binary(mir.Or, excess, g.BinaryImm(mir.ShrU, low, 63))
	}
	return g.Binary(mir.Add, g.BinaryImm(mir.Shl, cross, 32), low), g.Relate(mir.Eq, excess, g.Const(mir.I64, 0))
}

// scalable returns a condition that holds only if x times a constant above 1 does not overflow.
func (g *Graph) scalable(x ID, by int64, signed bool) ID {
	if !signed {
		return g.Relate(mir.ULe, x, g.Const(mir.I64, int64(math.MaxUint64/uint64(by))))
	}
	most := math.MaxInt64 / by
	return g.Relate(mir.ULe, g.BinaryImm(mir.Add, x, most), g.Const(mir.I64, 2*most))
}

// ProductTest returns the product whose overflow a condition rules out exactly, as lowering writes that, or None.
func (g *Graph) ProductTest(c ID) (high ID) {
	test := g.At(c)
	if test.Op != Compare || test.Cond != mir.Eq {
		return None
	}
	h, other := g.At(test.Args[0]), g.At(test.Args[1])
	product := g.At(other.Args[0])
	switch {
	case h.Type != mir.I64:
	case h.Op == mir.MulHighU && g.Is(test.Args[1], 0):
		return test.Args[0]
	case h.Op == mir.MulHighS && other.Op == mir.ShrS && g.Is(other.Args[1], 63) && product.Op == mir.Mul && product.Args == h.Args:
		return test.Args[0]
	}
	return None
}
