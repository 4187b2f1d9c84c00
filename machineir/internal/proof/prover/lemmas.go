package prover

// A lemma that has premises is no inequality. Where the model meets its premises and not its conclusion, the solver splits on each premise.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A lemma is one of those of a variable.
type lemma struct {
	v     linear.Var
	index int
}

// violatedLemma returns the index of a variable's lemma that the model violates, or -1.
func (m *model) violatedLemma(v linear.Var) int {
	fails := func(f form) bool { return m.evaluate(f).Negative() }
	for i, l := range m.problem.Lemmas(v) {
		if len(l.If) > 0 && l.Then.Valid() && fails(l.Then) && !slices.ContainsFunc(l.If, fails) {
			return i
		}
	}
	return -1
}

// showing returns a fact at hand that shows a premise on its face, or 0.
func (m *model) showing(premise form) fact {
	if m.Least(premise).NonNegative() {
		return m.Sum(premise, 1)
	}
	for i := range m.rows {
		r := &m.rows[i]
		if c := m.Claim(r.fact); !r.dropped && !r.nonZero && c.Form.Parallel(premise) && c.Form.Constant().AtMost(premise.Constant()) {
			return r.fact
		}
	}
	return 0
}

// splitOnPremise splits on the first premise that no fact at hand shows. If there is none, the split has no literal.
func (m *model) splitOnPremise(l lemma) split {
	for _, premise := range m.problem.Lemmas(l.v)[l.index].If {
		if m.showing(premise) == 0 {
			return split{literal: -m.Condition(logic.Claim{Form: premise})}
		}
	}
	return split{lemma: l}
}

// conclude looks at the conclusion of a lemma whose premises are at hand, and reports whether that was derived.
func (m *model) conclude(l lemma) bool {
	var proofs []fact
	for _, premise := range m.problem.Lemmas(l.v)[l.index].If {
		proofs = append(proofs, m.showing(premise))
	}
	f := m.problem.Apply(l.v, l.index, proofs...)
	if _, given := m.Where(f); given == (logic.Given{}) {
		m.derive(f)
	}
	return m.addRow(f)
}

// lemmasOf appends what its instruction says of a variable without premises, or says of those that a reading is defined by.
func (x *index) lemmasOf(found []fact, v linear.Var) []fact {
	if x.Kind(v) == logic.Reading {
		for def, i := x.definition(v), 0; i < def.Len(); i++ {
			if u := def.At(i).Var; x.Kind(u) != logic.Reading {
				found = x.lemmasOf(found, u)
			}
		}
		return found
	}
	if lemmas := x.problem.Lemmas(v); x.record(v).lemmas == nil {
		var plain []fact
		for i, l := range lemmas {
			if len(l.If) == 0 {
				plain = append(plain, x.problem.Apply(v, i))
			}
		}
		x.record(v).lemmas, x.records[v].premises = plain, len(plain) < len(lemmas)
	}
	return append(found, x.records[v].lemmas...)
}
