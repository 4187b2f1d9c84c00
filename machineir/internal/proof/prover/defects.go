package prover

// A model meets every inequality, but may still be no state of the program. This file finds how, and what would rule it out.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
	"github.com/residua/residua/machineir/internal/proof/prover/simplex"
)

// support returns the set of columns whose unknowns are in the sum that bounds the goal.
func (m *model) support() (set uint64) {
	for j, w := range m.tableau.Weights(simplex.Objective) {
		switch c := m.tableau.Tight(j); {
		case w == 0 || c == simplex.Loose:
		case c < 0:
			n, _ := asEnd(c)
			set |= 1 << m.unknowns[n].column
		default:
			set |= m.columnsOf(m.rows[c].sum)
		}
	}
	return set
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

// wrapping returns how many times 2^width an unknown is above its definition, rounded down, and whether that is exact.
func (m *model) wrapping(u *unknown) (times int64, exact bool) {
	gap, fraction := u.value.Sub(m.valueOf(&u.definition)).Div(m.tableau.Denominator())
	whole := gap.Shr(uint(u.width))
	return int64(whole.Low), fraction == 0 && whole.Shl(uint(u.width)) == gap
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

// How promising it is to split on a defect is a sum of these.
const (
	anyDefect     = 1
	likelyUseful  = 1 << 30
	inSupport     = 1 << 31
	maxLikelyWrap = 4
)

// defect returns the most promising split that excludes the model, or one without a literal.
func (s *solver) defect() split {
	support, best, unknown, row := s.support(), 0, -1, -1
	score := func(columns uint64, likely bool, v linear.Var) (n int) {
		if columns&support != 0 {
			n += inSupport
		}
		if likely {
			n += likelyUseful
		}
		return n + anyDefect + int(s.Home(v))
	}
	for i := range len(s.unknowns) {
		u, n := &s.unknowns[i], 0
		switch {
		case u.column == 0:
		case u.width != 0:
			if times, exact := s.wrapping(u); !exact && s.splitsOf(u.v) < maxWrapSplits {
				n = score(1<<u.column|s.columnsOf(u.definition), -maxLikelyWrap <= times && times < maxLikelyWrap, u.v)
			}
		case s.Kind(u.v) == logic.Choice:
			if n = score(1<<u.column, true, u.v); n > best && s.choosesWell(u.v) {
				n = 0
			}
		}
		if n > best {
			best, unknown = n, i
		}
	}
	for i := range s.rows {
		if r := &s.rows[i]; r.nonZero && !r.dropped && s.valueOf(&r.sum) == (wide{}) {
			if n := score(s.columnsOf(r.sum), true, s.top(s.Claim(r.fact).Form)); n > best {
				best, row = n, i
			}
		}
	}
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
	times, _ := s.wrapping(u)
	gap := s.Sub(s.Term(u.v, 1), s.Definition(u.v)).Shifted(linear.Power(uint(u.width)).Times(-times - 1))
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
	support := s.support()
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
