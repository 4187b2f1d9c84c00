package gosrc

import (
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

// A complex number is a tuple of its real and imaginary parts.
func (c *frame) parts(z build.Value) (re, im build.Value) {
	return c.f.Extract(z, 0), c.f.Extract(z, 1)
}

// resize converts both parts of a complex number.
func (c *frame) resize(to *core.Type, z build.Value) build.Value {
	if to.Equal(z.Type()) || to.NumFields() != 2 {
		return z
	}
	re, im := c.parts(z)
	return c.f.Make(to, c.f.Convert(to.Field(0).Type, re), c.f.Convert(to.Field(0).Type, im))
}

// complexArithmetic multiplies and divides in double precision, as Go does.
func (c *frame) complexArithmetic(operator token.Token, x, y build.Value) build.Value {
	f, t, double := c.f, x.Type(), types.Typ[types.Complex128]
	if operator == token.MUL || operator == token.QUO {
		x, y = c.resize(c.coreType(double), x), c.resize(c.coreType(double), y)
	}
	if operator == token.QUO {
		divide := closure{fn: c.libraryFunc("math/cmplx", "divide")}
		return c.resize(t, c.load(c.invoke(divide, nil, []operand{value(double, x), value(double, y)})[0]))
	}
	a, b := c.parts(x)
	p, q := c.parts(y)
	if operator == token.MUL {
		return c.resize(t, f.Make(nil, f.Sub(f.Mul(a, p), f.Mul(b, q)), f.Add(f.Mul(a, q), f.Mul(b, p))))
	}
	return f.Make(t, f.Op(operators[operator], a, p), f.Op(operators[operator], b, q))
}
