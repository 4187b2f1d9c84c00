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

// followCount derives what follows from an axiom which says that a Choice, or a reading of it, is above zero.
func (x *index) followCount(axiom fact) {
	claim := x.Claim(axiom)
	tested := claim.Form.Variable()
	count := x.flat(tested).Var()
	if claim.NonZero || tested.Var() == 0 || claim.Form.Constant().NonNegative() || x.Kind(count) != logic.Choice || x.record(count).counted.Has(x.From(axiom)) {
		return
	}
	x.records[count].counted, _ = x.Where(axiom)
	tree := countTree{index: x, count: tested.Var(), at: x.From(axiom)}
	if x.demanded(count) == 0 {
		if x.isExtreme(count, above) {
			tree.replace(x.Sum(form{}, 1), tested.Var())
		}
		return
	}
	var equal [2]fact
	equal, tree.guards = x.followDemands(axiom, count)
	for _, guard := range tree.guards {
		x.followOrder(guard)
	}
	if bound := x.equate(count, equal); x.Claim(bound).Form.Coef(tree.count) == -1 {
		tree.descend(bound)
	}
}

// followOrder derives from the test i <=u j of a slice a[i:j] that j is past i by the slice's length, to which its indexes are compared.
func (x *index) followOrder(guard fact) {
	c := x.Claim(guard)
	if c.NonZero || c.Form.Len() != 2 || x.Kind(c.Form.At(0).Var) != logic.Reading || x.Kind(c.Form.At(1).Var) != logic.Reading {
		return
	}
	x.derive(x.roundGap(x.Sub(c.Form, x.Read(c.Form, 64, false)), 64, guard))
}

// followRounding derives what follows from an axiom which says that a rounded count is not zero: n >= 16 comes of n&-16 != 0.
func (x *index) followRounding(axiom fact) {
	claim := x.Claim(axiom)
	end := claim.Form.Variable().Var()
	if end == 0 || x.Kind(end) != logic.Free || x.ZerosOf(end) == 0 {
		return
	}
	self, positive := x.Term(end, 1), axiom
	if claim.NonZero {
		self = x.Read(self, x.bitsOf(end), false)
		positive = x.Strict(x.Sum(self, 1), x.NonZero(self, axiom, x.bitsOf(end)))
	}
	positive = x.Round(positive, x.ZerosOf(end))
	for i, l := range x.problem.Lemmas(end) {
		if l.Then.Coef(self.Var()) == -1 && positive != 0 {
			x.derive(x.plus(positive, x.problem.Apply(end, i)))
		}
	}
}

// followDemands derives the conditions that a count demands. It returns them, and that the count is at least and at most what they have let through.
func (x *index) followDemands(axiom fact, count linear.Var) (equal [2]fact, guards []fact) {
	tested, nothing := x.Claim(axiom).Form.Variable(), x.Sum(form{}, 1)
	_, width := x.Bounds(tested.Var())
	equal = [2]fact{nothing, nothing}
	for v, n := count, 0; x.demanded(v) != 0 && n < maxDemands; n++ {
		l := x.demanded(v)
		zero := x.Arm(v, -l)
		atMost := x.plus(equal[1], zero[1])
		if width != 0 { // The reading of a number that is not negative is at most that.
			atMost = x.plus(atMost, x.roundGap(x.Sub(x.Term(count, 1), tested), width, x.plus(equal[0], zero[0])))
		}
		absurd := x.contradiction(x.plus(axiom, atMost))
		if absurd == 0 {
			break
		}
		if !x.isOfAddresses(x.flat(x.Meant(l).Form)) {
			for _, f := range x.Assume(l) {
				if guard := x.Cases(x.Claim(f), l, f, absurd); guard != 0 {
					x.derive(guard)
					guards = append(guards, guard)
				}
			}
		}
		arm := x.Arm(v, l)
		for i, f := range arm {
			equal[i] = x.plus(equal[i], x.Cases(x.Claim(f), l, f, absurd))
		}
		v = x.Sub(x.Term(v, 1), x.Claim(arm[0]).Form).Var()
	}
	return equal, guards
}

// equate lists two facts which say that a Choice is some number, and that they are the same without their signs too.
// It returns that the Choice is at most that number, without their signs, or 0.
func (x *index) equate(v linear.Var, equal [2]fact) (atMost fact) {
	self := x.Term(v, 1)
	other, width := x.Sub(self, x.Claim(equal[0]).Form), x.bitsOf(v)
	if x.Claim(equal[0]).Form.Coef(v) == 0 {
		return 0
	}
	x.record(v).decided, _ = x.Where(equal[0])
	x.records[v].chosen = other
	difference := x.Sub(x.Read(self, width, false), x.Read(other, width, false))
	for s, f := range equal {
		x.derive(f)
		atMost = f
		if bound := x.Scale(difference, side(s).sign()); !bound.Equal(x.Claim(f).Form) {
			atMost = x.plus(x.roundGap(x.Sub(bound, x.Claim(f).Form), width, equal[1-s]), f)
			x.derive(atMost)
		}
	}
	return atMost
}
