package prover

// The guards of a vector loop clear its count unless each condition holds: n = select(c, m, 0), and then n >= 8 is tested.
// That shows c and n = m, and likewise for m. No goal would lead the solver there, as c is about other variables.

import (
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// maxDemands bounds the length of such a chain.
const maxDemands = 64

// plus returns the sum of two inequalities.
func (a *algebra) plus(f, g fact) fact {
	return a.Sum(a.Add(a.Claim(f).Form, 1, a.Claim(g).Form), 1, logic.Part{Fact: f, Weight: 1}, logic.Part{Fact: g, Weight: 1})
}

// demanded returns the literal without which a Choice is zero, or 0.
func (a *algebra) demanded(v linear.Var) logic.Literal {
	switch test := a.TestOf(v); {
	case test == 0:
	case a.Info(v).Else.IsZero():
		return test
	case a.Definition(v).IsZero():
		return -test
	}
	return 0
}

// followDemands derives what follows from an axiom which says that a Choice, or a reading of it, is above zero.
func (x *index) followDemands(axiom fact) {
	claim := x.Claim(axiom)
	count := x.flat(claim.Form.Variable())
	if claim.NonZero || claim.Form.Variable().Var() == 0 || claim.Form.Constant().NonNegative() || x.demanded(count.Var()) == 0 {
		return
	}
	tested, nothing := claim.Form.Variable(), x.Sum(form{}, 1)
	_, width := x.Bounds(tested.Var())
	equal := [2]fact{nothing, nothing} // The count is at least the Choice in hand, and at most that.
	defer func() { x.equate(count.Var(), equal) }()
	for v, n := count.Var(), 0; x.demanded(v) != 0 && n < maxDemands; n++ {
		l := x.demanded(v)
		zero := x.Arm(v, -l)
		atMost := x.plus(equal[1], zero[1])
		if width != 0 { // The reading of a number that is not negative is at most that.
			gap := x.Sub(count, tested).Shifted(linear.Power(width)).Plus(-1)
			atMost = x.plus(atMost, x.Round(x.Sum(gap, 1, logic.Part{Fact: x.plus(equal[0], zero[0]), Weight: 1}), width))
		}
		absurd := x.contradiction(x.plus(axiom, atMost))
		if absurd == 0 {
			return
		}
		if !x.isOfAddresses(x.flat(x.Meant(l).Form)) {
			for _, f := range x.Assume(l) {
				x.derive(x.Cases(x.Claim(f), l, f, absurd))
			}
		}
		arm := x.Arm(v, l)
		for i, f := range arm {
			equal[i] = x.plus(equal[i], x.Cases(x.Claim(f), l, f, absurd))
		}
		v = x.Sub(x.Term(v, 1), x.Claim(arm[0]).Form).Var()
	}
}

// equate lists two facts which say that a Choice is some number, and that they are the same without their signs too.
func (x *index) equate(v linear.Var, equal [2]fact) {
	self := x.Term(v, 1)
	other, width := x.Sub(self, x.Claim(equal[0]).Form), x.widthOf(self)
	if x.Claim(equal[0]).Form.Coef(v) == 0 {
		return
	}
	x.record(v).decided, _ = x.Where(equal[0])
	x.records[v].chosen = other
	difference := x.Sub(x.Read(self, width, false), x.Read(other, width, false))
	for s, f := range equal {
		x.derive(f)
		if bound := x.Scale(difference, side(s).sign()); !bound.Equal(x.Claim(f).Form) {
			gap := x.Sum(x.Sub(bound, x.Claim(f).Form).Shifted(linear.Power(width)).Plus(-1), 1, logic.Part{Fact: equal[1-s], Weight: 1})
			x.derive(x.plus(x.Round(gap, width), f))
		}
	}
}
