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

// wrapping returns how many times 2^width an unknown is above a definition, rounded down, and whether that is exact.
func (m *model) wrapping(u *unknown, def *sum) (times int64, exact bool) {
	gap, fraction := u.value.Sub(m.valueOf(def)).Div(m.tableau.Denominator())
	whole := gap.Shr(uint(u.width))
	return int64(whole.Low), fraction == 0 && whole.Shl(uint(u.width)) == gap
}

// straysFromKin reports whether a reading is not congruent to its kin.
func (m *model) straysFromKin(u *unknown) bool {
	if u.kin.form.Len() == 0 {
		return false
	}
	_, exact := m.wrapping(u, &u.kin.sum)
	return !exact
}

// choosesWell reports whether a Choice has the value of the arm that its test picks.
func (m *model) choosesWell(v linear.Var) bool {
	info := m.Info(v)
	claim := m.Meant(info.Test)
	value := m.evaluate(claim.Form)
	holds := !value.Negative()
	if claim.NonZero {
		holds = value != wide{}
	}
	arm := info.Else
	if holds == (info.Test > 0) {
		arm = info.Def
	}
	return m.evaluate(arm) == m.unknowns[m.unknownOf(v)].value
}

// A reading that is more than so many times 2^width from its definition is unlikely to be tied to it.
const maxLikelyWrap = 4

// defectOf returns how urgent it is to split on an unknown. Among equals the greater preference wins.
func (s *solver) defectOf(u *unknown, r ranks) (_ urgency, preference int) {
	preference = int(s.Home(u.v))
	switch {
	case u.column == 0 && (u.width != 0 || u.pushed == [2]bool{}):
	case u.width == 0:
		if column := u.column; s.Kind(u.v) == logic.Choice && !s.choosesWell(u.v) {
			return r.ofDefect(column, 0), preference
		}
	case s.splitsOf(u.v) >= maxWrapSplits:
	case s.straysFromKin(u):
		return r.ofDefect(u.column, s.columnsOf(u.kin.sum)), preference + 1<<28/u.kin.form.Len()
	default:
		times, exact := s.wrapping(u, &u.definition)
		if !exact && (s.isWild(s.Definition(u.v)) || times < -maxLikelyWrap || times >= maxLikelyWrap) {
			return remote, preference
		}
		if !exact {
			return r.ofDefect(u.column, s.columnsOf(u.definition)), preference
		}
	}
	return none, 0
}

// defect returns the most urgent split that excludes the model.
func (s *solver) defect(r ranks) (sp split, most urgency) {
	s.relate()
	best, unknown, row := 0, -1, -1
	for i := range len(s.unknowns) {
		if urgency, preference := s.defectOf(&s.unknowns[i], r); urgency > most || urgency == most && preference > best {
			most, best, unknown = urgency, preference, i
		}
	}
	for i := range s.rows {
		if x := &s.rows[i]; x.nonZero && !x.dropped && s.valueOf(&x.sum) == (wide{}) {
			if urgency := r.ofDefect(0, s.columnsOf(x.sum)); urgency > most {
				most, row = urgency, i
			}
		}
	}
	return s.splitOn(unknown, row), most
}

// splitOn returns the split on an inequation or, if row is -1, on an unknown.
func (s *solver) splitOn(unknown, row int) split {
	switch {
	case row >= 0:
		f := s.rows[row].fact
		return split{literal: -s.Condition(logic.Claim{Form: s.Claim(f).Form}), nonZero: f}
	case unknown < 0:
		return split{}
	case s.unknowns[unknown].width != 0:
		return s.splitWrapping(&s.unknowns[unknown])
	}
	info := s.Info(s.unknowns[unknown].v)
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

// splitWrapping splits at the multiples of 2^width on either side of an unknown's distance from its definition.
func (s *solver) splitWrapping(u *unknown) split {
	def := kin{s.Definition(u.v), u.definition}
	if s.straysFromKin(u) {
		def = u.kin
	}
	times, _ := s.wrapping(u, &def.sum)
	gap := s.Sub(s.Term(u.v, 1), def.form).Shifted(linear.Power(uint(u.width)).Times(-times - 1))
	sp := split{literal: s.Condition(logic.Claim{Form: gap}), wraps: u.v, width: uint(u.width)}
	if times < 0 {
		return sp.opposite()
	}
	return sp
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
		if rest := s.restAt(j, s.Home(v)); rest.Valid() && rest.Len() > 0 {
			s.setback.guesses = append(s.setback.guesses, guess{rest, j})
		}
	}
	for _, sp := range slices.Backward(s.cases) {
		if claim := s.Meant(sp.literal); sp.literal != s.given && !claim.NonZero && len(s.setback.subgoals) < maxSubgoals {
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
	return rest
}
