package expr

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/divide"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// Divide returns a quotient or a remainder that varies. No target divides integer
// lanes, so it multiplies by the reciprocal of a constant, or else divides as floats.
func (g *Graph) Divide(o mir.Op, x, y ID) ID {
	if d, known := g.Known(y); known && d != 0 && d != -1 && !g.Refused() {
		return divide.Divider[ID]{Builder: g, Lanes: true}.ByConstant(o, x, d)
	}
	q := narrowQuotient(g, x, y, o.Is(mir.Signed))
	if o == mir.RemS || o == mir.RemU {
		return g.Binary(mir.Sub, x, g.Binary(mir.Mul, q, y))
	}
	return q
}

// Describe returns the type and the range of an integer.
func (g *Graph) Describe(n ID) (mir.Type, facts.Interval) { return g.At(n).Type, g.At(n).Range }

// narrowQuotient divides numbers of up to 32 bits.
func narrowQuotient(g *Graph, x, y ID, signed bool) ID {
	t := g.At(x).Type
	if t == mir.I32 {
		x, y = g.Convert(Extension(4, signed), mir.I64, x), g.Convert(Extension(4, signed), mir.I64, y)
	}
	if r := g.Hull(x, y); Fit(r) == 8 || r.Low < 0 && !signed {
		return g.Refuse(refusal.Lacks("a 64-bit division"))
	}
	q := asFloats(g, x, y)
	if t == mir.I32 {
		return g.Convert(mir.Narrow, t, q)
	}
	return q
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
