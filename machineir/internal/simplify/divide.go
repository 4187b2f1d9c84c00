package simplify

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/divide"
	"github.com/residua/residua/machineir/internal/facts"
)

// expandDivision returns the quotient or remainder of x by a constant, if the options allow.
func (s *Simplifier) expandDivision(o mir.Op, x mir.Value, d int64) mir.Value {
	if !s.opts.ExpandDivisions || d == 0 || d == -1 && o.Is(mir.Signed) {
		return mir.NoValue
	}
	return divide.Divider[mir.Value]{Builder: builder{s}}.ByConstant(o, x, d)
}

// A builder lends the simplifier to package divide.
type builder struct{ s *Simplifier }

func (b builder) Const(t mir.Type, x int64) mir.Value       { return b.s.constant(t, x) }
func (b builder) Binary(o mir.Op, x, y mir.Value) mir.Value { return b.s.op(o, x, y) }

func (b builder) Convert(o mir.Op, t mir.Type, x mir.Value) mir.Value { return b.s.convert(o, t, x) }

func (b builder) Describe(x mir.Value) (mir.Type, facts.Interval) {
	return b.s.f.Type(x), b.s.facts.RangeOf(x)
}
