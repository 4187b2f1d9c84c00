package expr

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// Divide returns a quotient or a remainder that varies. No target divides integer
// lanes, so it shifts, multiplies by the reciprocal of a constant, or divides as floats.
func (g *Graph) Divide(o mir.Op, x, y ID) ID {
	q := byPowerOfTwo(g, x, y, o.Is(mir.Signed))
	if q == None {
		q = narrowQuotient(g, x, y, o.Is(mir.Signed))
	}
	if o == mir.RemS || o == mir.RemU {
		return g.Binary(mir.Sub, x, g.Binary(mir.Mul, q, y))
	}
	return q
}

// byPowerOfTwo divides by shifting, or returns None.
func byPowerOfTwo(g *Graph, x, y ID, signed bool) ID {
	d, known := g.Known(y)
	shift, ok := Log2(d)
	switch {
	case !known || !ok:
		return None
	case !signed || g.At(x).Range.Low >= 0:
		return g.BinaryImm(mir.ShrU, x, shift)
	}
	sign := g.BinaryImm(mir.ShrS, x, int64(g.At(x).Type.Bits()-1))
	return g.BinaryImm(mir.ShrS, g.Binary(mir.Add, x, g.BinaryImm(mir.And, sign, d-1)), shift)
}

// narrowQuotient divides numbers of up to 32 bits.
func narrowQuotient(g *Graph, x, y ID, signed bool) ID {
	t := g.At(x).Type
	if t == mir.I32 {
		x, y = g.Convert(Extension(4, signed), mir.I64, x), g.Convert(Extension(4, signed), mir.I64, y)
	}
	if r := g.Hull(x, y); Fit(r) == 8 || r.Low < 0 && !signed {
		return g.Refuse(refusal.Lacks("a 64-bit division"))
	}
	q := byReciprocal(g, x, y)
	if q == None {
		q = asFloats(g, x, y)
	}
	if t == mir.I32 {
		return g.Convert(mir.Narrow, t, q)
	}
	return q
}

// byReciprocal divides a number of up to 32 bits that is not negative by a positive constant, or returns None.
// It seeks a multiplier of 16 or 32 bits, so that packing can take the upper half of a product in such lanes:
// for x up to 510, x/3 is x*43691 >> 17.
func byReciprocal(g *Graph, x, y ID) ID {
	d, ok := g.Known(y)
	r := g.At(x).Range
	if !ok || d <= 0 || r.Low < 0 {
		return None
	}
	log := bits.Len64(uint64(d)) - 1
	for _, width := range [...]int{16, 32} {
		m, excess := facts.Reciprocal(uint64(d), width+log)
		if r.High>>width == 0 && excess*uint64(r.High)>>(width+log) == 0 {
			return g.BinaryImm(mir.ShrU, g.BinaryImm(mir.Mul, x, int64(m)), int64(width+log))
		}
	}
	// The reciprocal needs 33 bits. Its top one stands for x itself, which is added without a carry out.
	m, _ := facts.Reciprocal(uint64(d), 33+log)
	narrow := g.Convert(mir.Narrow, mir.I32, x)
	high := g.BinaryImm(mir.MulHighU, narrow, int64(m))
	half := g.Binary(mir.Add, g.BinaryImm(mir.ShrU, g.Binary(mir.Sub, narrow, high), 1), high)
	return g.Convert(mir.Ext32U, mir.I64, g.BinaryImm(mir.ShrU, half, int64(log)))
}

// asFloats divides numbers of up to 32 bits. A quotient that is no integer is too
// far from one for a float with bits to spare to round to it.
func asFloats(g *Graph, x, y ID) ID {
	float, whole := mir.F64, mir.I32
	if g.Hull(x, y).Bits() <= 23 {
		float = mir.F32
	}
	if !g.At(x).Range.Within(facts.Full(mir.I32)) && g.At(y).Range.Low < 2 {
		whole = mir.I64
	}
	q := g.Binary(mir.FDiv, g.Convert(mir.IntToFloat, float, x), g.Convert(mir.IntToFloat, float, y))
	q = g.Convert(mir.FloatToInt, whole, q)
	if whole == mir.I32 {
		return g.Convert(mir.Ext32S, mir.I64, q)
	}
	return q
}
