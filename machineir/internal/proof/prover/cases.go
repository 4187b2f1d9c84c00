package prover

import (
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// split derives a claim by induction or by cases, as suits the variable in it that got its value last.
func (p *Prover) split(c logic.Claim, top linear.Var) fact {
	for p.Kind(top) == logic.Reading {
		top = p.top(p.Info(top).Def, 0)
	}
	switch info := p.Info(top); info.Kind {
	case logic.Joined:
		return p.induct(c, info.Join)
	case logic.Choice:
		return p.byCases(c, info.Test)
	}
	return 0
}

const maxMerges = 3

// onEveryPath derives a goal at a block that dominates the point in hand, where a different test may show it on each edge.
func (p *Prover) onEveryPath(goal form) (f fact) {
	limit := p.at + 1
	p.merging++
	for range maxMerges {
		j, from := p.problem.JoinBefore(p.at, limit)
		if f != 0 || from == 0 || !p.Scope(goal).Has(from) {
			break
		}
		f, limit = p.induct(logic.Claim{Form: goal}, j), from
	}
	p.merging--
	return f
}

func (p *Prover) byCases(c logic.Claim, l logic.Literal) fact {
	given := p.given
	if given.Implies(logic.Given{l}) || given.Implies(logic.Given{-l}) {
		return 0
	}
	var proofs [2]fact
	for i, literal := range [2]logic.Literal{l, -l} {
		if p.assume(literal) {
			if c.NonZero {
				proofs[i] = p.nonZeroArm(c.Form, literal)
			}
			if proofs[i] == 0 {
				proofs[i] = p.show(c)
			}
			if proofs[i] == 0 {
				proofs[i] = p.refute(literal)
			}
		}
		p.given = given
		if proofs[i] == 0 {
			return 0
		}
	}
	return p.Cases(c, l, proofs[0], proofs[1])
}

// nonZeroArm derives x != 0 from the same about the arm that a literal picks for the last variable of x.
func (p *Prover) nonZeroArm(x form, l logic.Literal) fact {
	v := p.top(x, 0)
	arm, c := p.Arm(v, l), x.Coef(v)
	if arm[0] == 0 {
		return 0
	}
	y := p.Add(x, -c, p.Claim(arm[0]).Form)
	if c < 0 {
		arm[0], arm[1], c = arm[1], arm[0], -c
	}
	claim := logic.Claim{Form: x, NonZero: true}
	nonZero, differs := p.nonZero(y), p.Condition(claim)
	zero := p.Assume(-differs)
	above := p.Sum(y, 1, logic.Part{Fact: zero[0], Weight: 1}, logic.Part{Fact: arm[1], Weight: c})
	below := p.Sum(p.Scale(y, -1), 1, logic.Part{Fact: zero[1], Weight: 1}, logic.Part{Fact: arm[0], Weight: c})
	holds := p.Assume(differs)[0]
	if !p.Claim(holds).NonZero {
		holds = p.NonZero(x, holds, 0)
	}
	return p.Cases(claim, differs, holds, p.sum(p.Strict(above, nonZero), below))
}

// neverZero derives a contradiction from a literal which says that a form is zero.
func (p *Prover) neverZero(l logic.Literal) fact {
	zero := p.Assume(l)
	if zero[1] == 0 {
		return 0
	}
	nonZero := p.nonZero(p.Claim(zero[0]).Form)
	if nonZero != 0 && !p.Claim(nonZero).NonZero {
		return nonZero
	}
	return p.sum(p.Strict(zero[0], nonZero), zero[1])
}

// refute derives a contradiction from a literal that has been assumed.
func (p *Prover) refute(l logic.Literal) fact {
	for _, f := range p.Assume(l) {
		if f == 0 {
			continue
		}
		c := p.Claim(f)
		if c.NonZero {
			continue
		}
		if opposite := p.prove(p.Scale(c.Form, -1).Plus(-1)); opposite != 0 {
			return p.Sum(linear.Const(-1), 0, logic.Part{Fact: f, Weight: 1}, logic.Part{Fact: opposite, Weight: 1})
		}
	}
	return 0
}

// choicesBy returns the variables that a literal or its opposite chooses.
func (p *Prover) choicesBy(l logic.Literal) []linear.Var {
	if p.choices == nil {
		p.choices, p.assumed = map[logic.Literal][]linear.Var{}, map[logic.Literal]int{}
	}
	for ; p.seenVars < p.Vars(); p.seenVars++ {
		if v := linear.Var(p.seenVars); p.Kind(v) == logic.Choice {
			test := p.Info(v).Test
			p.choices[max(test, -test)] = append(p.choices[max(test, -test)], v)
		}
	}
	return p.choices[max(l, -l)]
}

// assume adds a literal to those that are given, and makes what follows from it available to the search.
func (p *Prover) assume(l logic.Literal) (fits bool) {
	p.given, fits = p.given.With(l)
	choices, done := p.choicesBy(l), p.assumed[l]
	p.assumed[l] = 1 + len(choices)
	for i := 0; done == 0 && i < 2; i++ {
		if f := p.Assume(l)[i]; f != 0 {
			p.derive(f)
			p.resolve(f, 0)
		}
	}
	for _, v := range choices[max(done-1, 0):] {
		for _, f := range p.equalities(v, l) {
			p.derive(f)
		}
	}
	return fits
}

// equalities returns inequalities that equate a Choice with the arm that a literal picks, as signed and as unsigned numbers.
func (p *Prover) equalities(v linear.Var, l logic.Literal) (facts [4]fact) {
	arm := p.Arm(v, l)
	copy(facts[:], arm[:])
	fn, value, _ := p.problem.Origin(v)
	t := p.problem.Program().Funcs[fn].Type(value)
	if arm[0] == 0 || !t.IsInt() {
		return facts
	}
	self, signed := p.Term(v, 1), p.Claim(arm[0]).Form
	unsigned := p.Sub(p.Read(self, t.Bits(), false), p.Read(p.Sub(self, signed), t.Bits(), false))
	for i, sign := range [2]int64{1, -1} {
		if !unsigned.Equal(signed) {
			gap := p.cut(p.Scale(p.Sub(unsigned, signed), sign), t.Bits(), logic.Part{Fact: arm[1-i], Weight: 1})
			facts[2+i] = p.sum(gap, arm[i])
		}
	}
	return facts
}

// sum adds two inequalities.
func (p *Prover) sum(x, y fact) fact {
	if x == 0 || y == 0 {
		return 0
	}
	return p.Sum(p.Add(p.Claim(x).Form, 1, p.Claim(y).Form), 1, logic.Part{Fact: x, Weight: 1}, logic.Part{Fact: y, Weight: 1})
}

const maxResolved = 64

// resolve follows a bound on one variable to what must have been true when that was computed. From n >= 8 and
// n = select(i < len, m, 0) it derives i < len, n = m and m >= 8, and goes on with the last.
func (p *Prover) resolve(f fact, depth int) {
	claim := p.Claim(f)
	flat := p.flat(claim.Form)
	for i := range flat.Len() {
		if p.Kind(flat.At(i).Var) == logic.Choice {
			p.addLemmas(flat.At(i).Var)
		}
	}
	if f == 0 || flat.Len() != 1 || depth > maxResolved {
		return
	}
	v := flat.At(0).Var
	if p.Kind(v) != logic.Choice {
		p.resolveBits(f, v, depth)
		return
	}
	test := p.Info(v).Test
	for _, l := range [2]logic.Literal{test, -test} {
		absurd := p.excludes(f, p.equalities(v, -l))
		if absurd == 0 {
			continue
		}
		settle := func(g fact) fact {
			g = p.Cases(p.Claim(g), l, g, absurd)
			p.derive(g)
			return g
		}
		for _, g := range p.Assume(l) {
			p.isTest = true
			g = settle(g)
			p.isTest = false
			p.resolve(g, depth+1)
		}
		for _, other := range p.choicesBy(l) {
			for _, g := range p.equalities(other, l) {
				if next := p.sum(f, settle(g)); other == v && p.Claim(next).Form.Len() == 1 && p.flat(p.Claim(next).Form).Coef(v) == 0 {
					p.derive(next)
					p.resolve(next, depth+1)
				}
			}
		}
		return
	}
}

// excludes derives a contradiction from a fact and the equalities of an arm.
func (p *Prover) excludes(f fact, equalities [4]fact) fact {
	for i, e := range equalities {
		if p.Claim(f).NonZero && e != 0 {
			if absurd := p.contradiction(p.sum(p.Strict(e, f), equalities[i^1])); absurd != 0 {
				return absurd
			}
		} else if absurd := p.Sum(linear.Const(-1), 0, logic.Part{Fact: f, Weight: 1}, logic.Part{Fact: e, Weight: 1}); absurd != 0 {
			return absurd
		}
	}
	return 0
}

// resolveBits passes a bound on a conjunction or disjunction of truth values on to its operands.
func (p *Prover) resolveBits(f fact, v linear.Var, depth int) {
	if p.Kind(v) != logic.Free || p.Claim(f).NonZero || !p.Range(p.Term(v, 1)).Within(linear.Between(0, 1)) {
		return
	}
	for i, l := range p.problem.Lemmas(v) {
		if len(l.If) == 0 && l.Then.Len() == 2 && l.Then.Coef(v) == -p.Claim(f).Form.Coef(v) {
			next := p.sum(f, p.problem.Apply(v, i))
			p.derive(next)
			p.resolve(next, depth+1)
		}
	}
}
