package expr

import (
	"math"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// outsideDepth is how many definitions are followed for the range of a value from
// before the loop. Three reach through the usual mask, shift and extension.
const outsideDepth = 3

// rangeOf bounds a new integer node, by the optimizer's rules where it has an op of Machine IR.
func (g *Graph) rangeOf(k *Key) facts.Interval {
	x, y := g.At(k.Args[0]).Range, g.At(k.Args[1]).Range
	switch {
	case k.Op == Outside:
		return facts.OfValue(g.f, mir.Value(k.Imm), outsideDepth)
	case k.Op == Choice:
		return g.Hull(k.Args[1], k.Args[2])
	case k.Op == Last:
		return x.Union(facts.Point(0))
	case k.Op > Outside:
		return facts.Full(k.Type)
	}
	r := facts.OfOp(k.Op, k.Type, k.Imm, x, y)
	if k.Op == mir.MaxS && g.negates(k.Args[0], k.Args[1]) && x.Union(y).Bits() < int(k.Type.Bits())-1 {
		r.Low = max(r.Low, 0) // an absolute value
	}
	return r
}

// Hull returns the interval that holds the values of two nodes.
func (g *Graph) Hull(x, y ID) facts.Interval { return g.At(x).Range.Union(g.At(y).Range) }

// LaneRange returns the values of a lane of so many bytes.
func LaneRange(width int, signed bool) facts.Interval {
	switch {
	case width < 8:
		return facts.Extension(Extension(width, signed))
	case signed:
		return facts.Full(mir.I64)
	}
	return facts.Between(0, math.MaxInt64)
}

// Fit returns the bytes of the narrowest lane that holds an interval: unsigned, unless a value is negative.
func Fit(r facts.Interval) int {
	width := 1
	for !r.Within(LaneRange(width, r.Low < 0)) {
		width *= 2
	}
	return width
}

// Ordering returns the narrowest lanes in which two integers can be related, and the relation to use there.
//
// For a byte c, c-'a' lies in [-97, 158] and so needs 16 bits. But it is unsigned-below 26 just
// if its low byte is, since the negative values wrap to 159 and up. So 8 bits will do.
func (g *Graph) Ordering(cond mir.Cond, x, y ID) (int, mir.Cond) {
	a, b, r := g.At(x), g.At(y), g.Hull(x, y)
	width := min(a.Type.Size(), int(max(a.Width, b.Width)))
	for ; width < Fit(r) && r.Bits() < 62; width *= 2 {
		modulus := int64(1) << (8 * width)
		apart := cond.IsUnsigned() && b.Range.Low >= 0 && a.Range.Low+modulus > b.Range.High && r.High < modulus
		if apart || cond <= mir.Ne && r.High-r.Low < modulus {
			return width, cond
		}
	}
	width = max(width, Fit(r))
	return width, NarrowCond(cond, r, width)
}

// NarrowCond returns the relation that orders an interval, in lanes that hold it, as cond
// does at full width. It is a signed one where either would do, as all targets have those.
func NarrowCond(cond mir.Cond, r facts.Interval, width int) mir.Cond {
	switch {
	case r.Low < 0:
		return cond
	case r.Within(LaneRange(width, true)):
		return cond.Signed()
	}
	return cond.Unsigned()
}
