package prover

// A model meets every inequality, but may still be no state of the program. This file finds how, and what would rule it out.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
	"github.com/residua/residua/machineir/internal/proof/prover/simplex"
)

// An urgency says how likely it is that learning about a variable will raise the goal.
type urgency uint8

const (
	none       urgency = iota
	remote             // it seldom helps, or it costs much
	related            // the variable has moved
	supporting         // it is in the sum that bounds the goal
	culpable           // an end of its range is in that sum
)

// ranks holds sets of columns: those that are supporting, and those that are culpable on each side.
type ranks struct {
	support  uint64
	culprits [2]uint64
}

func (m *model) rank() (r ranks) {
	for j, w := range m.tableau.Weights(simplex.Objective) {
		switch c := m.tableau.Tight(j); {
		case w == 0 || c == simplex.Loose:
		case c < 0:
			n, s := asEnd(c)
			r.support |= 1 << m.unknowns[n].column
			r.culprits[s] |= 1 << m.unknowns[n].column
		default:
			r.support |= m.columnsOf(m.rows[c].sum)
		}
	}
	return r
}

func (r ranks) of(column simplex.Var, s side) urgency {
	switch {
	case r.culprits[s]>>column&1 != 0:
		return culpable
	case r.support>>column&1 != 0:
		return supporting
	}
	return related
}

// ofDefect returns the urgency of a defect of one unknown, in which some others have a part.
func (r ranks) ofDefect(column simplex.Var, others uint64) urgency {
	most := max(r.of(column, below), r.of(column, above))
	if others&r.support != 0 {
		return max(most, supporting)
	}
	return most
}

// columnsOf returns the set of columns of a sum's unknowns and of those that define them.
func (m *model) columnsOf(s sum) (set uint64) {
	for _, t := range m.terms[s.first:s.end] {
		if u := &m.unknowns[t.unknown]; u.column != 0 {
			set |= 1 << u.column
		} else if u.width != 0 {
			set |= m.columnsOf(u.definition)
		}
	}
	return set
}

// choosesWell reports whether a Choice has the value of the arm that its test picks.
func (s *solver) choosesWell(v linear.Var) bool {
	info := s.Info(v)
	picked := s.decision(info.Test).literal
	if picked == 0 {
		claim := s.Meant(info.Test)
		value := s.evaluate(claim.Form)
		picked = max(info.Test, -info.Test)
		if claim.NonZero && value == (wide{}) || !claim.NonZero && value.Negative() {
			picked = -picked
		}
	}
	arm := info.Else
	if picked == info.Test {
		arm = info.Def
	}
	return s.evaluate(arm) == s.unknowns[s.unknownOf(v)].value
}

// A defect is something that the model gets wrong.
type defect struct {
	urgency    urgency
	preference int
	unknown    int32
	row        int32 // 1 + the index of an inequation, or 0
	kin        kin   // of a reading
	lemma      int   // 1 + the index of a lemma that is violated
}

func (d defect) outranks(other defect) bool {
	return d.urgency > other.urgency || d.urgency == other.urgency && d.preference > other.preference
}

func (s *solver) defectOf(n int32, r ranks) defect {
	u := &s.unknowns[n]
	d, column := defect{unknown: n, preference: int(s.Home(u.v))}, u.column
	switch {
	case column == 0 && (u.width != 0 || u.pushed == [2]bool{}):
	case u.width == 0 && s.record(u.v).premises:
		d.lemma = 1 + s.violatedLemma(u.v)
		if d.lemma > 0 {
			d.urgency = r.ofDefect(column, 0)
		}
	case u.width == 0:
		if s.Kind(u.v) == logic.Choice && !s.choosesWell(u.v) {
			d.urgency = r.ofDefect(column, 0)
		}
	case s.splitsOf(u.v) < maxWrapSplits:
		d.kin = s.strayFrom(n)
		switch {
		case d.kin.cost >= wild:
			d.urgency = remote
		case d.kin.sign != 0:
			d.urgency = r.ofDefect(column, 1<<s.unknowns[d.kin.unknown].column&^1)
		case d.kin.cost > 0:
			d.urgency = r.ofDefect(column, s.columnsOf(u.definition))
		}
		d.preference -= min(d.kin.cost, 7) << 27
	}
	return d
}

// worstDefect returns the one that it is most urgent to split on.
func (s *solver) worstDefect(r ranks) (worst defect) {
	for n := range int32(len(s.unknowns)) {
		if d := s.defectOf(n, r); d.urgency > none && d.outranks(worst) {
			worst = d
		}
	}
	for i := range s.rows {
		if x := &s.rows[i]; x.nonZero && !x.dropped && s.valueOf(&x.sum) == (wide{}) {
			if d := (defect{urgency: r.ofDefect(0, s.columnsOf(x.sum)), row: int32(i + 1)}); d.outranks(worst) {
				worst = d
			}
		}
	}
	return worst
}

// splitOn returns two cases that both exclude a defect.
func (s *solver) splitOn(d defect) split {
	if d.row > 0 {
		f := s.rows[d.row-1].fact
		return split{literal: -s.Condition(logic.Claim{Form: s.Claim(f).Form}), nonZero: f}
	}
	if d.lemma > 0 {
		return s.splitOnPremise(lemma{s.vars[d.unknown], d.lemma - 1})
	}
	if s.unknowns[d.unknown].width != 0 {
		return s.splitWrapping(d.unknown, d.kin)
	}
	info := s.Info(s.vars[d.unknown])
	if info.Else.Len() == 0 {
		return split{literal: -info.Test, chooses: true}
	}
	return split{literal: info.Test, chooses: true}
}

func (s *solver) splitsOf(v linear.Var) (n int) {
	for _, sp := range s.cases {
		if sp.wraps == v {
			n++
		}
	}
	return n
}

// So many guesses and subgoals come of one setback.
const maxGuesses, maxSubgoals = 2, 3

// advise notes what would exclude a model that has no defect.
func (s *solver) advise() {
	support := s.rank().support
	var joined []linear.Var
	for i := range s.unknowns {
		if u := &s.unknowns[i]; u.column != 0 && support>>u.column&1 != 0 {
			for f, j := s.flat(s.Term(u.v, 1)), 0; j < f.Len(); j++ {
				if v := f.At(j).Var; s.Kind(v) == logic.Joined {
					joined = append(joined, v)
				}
			}
		}
	}
	slices.SortFunc(joined, func(x, y linear.Var) int { return int(s.Home(y) - s.Home(x)) })
	joined = slices.CompactFunc(joined, func(x, y linear.Var) bool { return s.Home(x) == s.Home(y) })
	for _, v := range joined[:min(len(joined), maxGuesses)] {
		j := s.Info(v).Join
		if rest := s.restAt(j, s.Home(v)); rest.Valid() && rest.Len() > 0 && isModest(rest) {
			s.setback.guesses = append(s.setback.guesses, guess{rest, j})
		}
	}
	for n := range int32(len(s.unknowns)) { // An unsigned reading may be large only because its definition is below zero.
		if u := &s.unknowns[n]; u.width != 0 && u.pushed[above] && u.ends[below] == (wide{}) && s.valueOf(&u.definition).Negative() && len(s.setback.subgoals) < maxSubgoals {
			s.setback.subgoals = append(s.setback.subgoals, s.Definition(u.v))
		}
	}
	for _, sp := range slices.Backward(s.cases) {
		if claim := s.Meant(sp.literal); !slices.Contains(s.given[:], sp.literal) && !claim.NonZero && len(s.setback.subgoals) < maxSubgoals {
			s.setback.subgoals = append(s.setback.subgoals, s.Meaning(claim, sp.literal < 0)[0].Form)
		}
	}
}

// restAt returns what is left of the goal once the tight constraints that come after a join are taken from it.
// For the goal size-i-1 >= 0 after the check i < len, where size and len are parameters, that is size-len.
func (m *model) restAt(j logic.JoinID, from logic.Point) form {
	rest := m.Scale(m.goal, m.tableau.Denominator())
	for column, w := range m.tableau.Weights(simplex.Objective) {
		c := m.tableau.Tight(column)
		if w == 0 || c == simplex.Loose {
			continue
		}
		f := m.formOf(c)
		late := c >= 0 && !m.Holds(m.rows[c].fact, from, logic.Given{})
		if c < 0 {
			n, _ := asEnd(c)
			f = m.Term(m.unknowns[n].v, 1)
		}
		if late || !m.Speaks(f, j) {
			rest = m.Add(rest, -w, m.formOf(c))
		}
	}
	rest, _ = m.lowestTerms(rest.Plus(m.tableau.Denominator() - 1))
	for i := range rest.Len() { // What is wanted of a pointer that is not nil need not hold of one that is.
		if t, k := rest.At(i), rest.Constant().Low(); t.Coef < 0 && k < 0 && m.Range(m.Term(t.Var, 1)) == linear.Between(0, 1) {
			return m.Add(rest.Variable(), k, m.Term(t.Var, 1))
		}
	}
	return rest
}
