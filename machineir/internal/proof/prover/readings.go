package prover

// The eliminator and the solver take a reading apart to see whether it wraps. These are the ways to bound one that need not ask.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// asItIsRead derives a goal about a reading that each way here has tested, or that is a remainder. Otherwise it returns 0.
func (s *search) asItIsRead(goal form) fact {
	top := s.top(goal)
	if s.level == 0 || s.conditions > 0 || s.local || s.Kind(top) != logic.Reading {
		return 0
	}
	if goal.Coef(top) < 0 {
		s.boundRemainder(top)
	}
	return s.onTestedPaths(goal, need{top, sideOf(goal.Coef(top))})
}

// boundRemainder lists that a reading of x - d*q is at most the remainder of which the lemmas of the quotient q speak.
func (s *search) boundRemainder(reading linear.Var) {
	q := s.top(s.Definition(reading))
	if s.Kind(q) != logic.Free || s.Definition(reading).Coef(q) >= -1 {
		return
	}
	for i, l := range s.problem.Lemmas(q) {
		if _, width := s.Bounds(reading); s.IsMultiple(s.Sub(l.Then, s.Term(reading, 1)), width) {
			natural, _ := s.justify(source{kind: byLemma, v: q, index: int32(i)})
			s.derive(s.byGuard(reading, s.at, []fact{natural}))
		}
	}
}

// climb lists the floor that a row of unsigned tests gives a length. After 7 <u n, 7 <u n-8 and 7 <u n-16, each shows that the next does not wrap.
func (s *search) climb(v linear.Var) {
	if v == 0 || !s.isNew(attempt{uint64(v)<<8 + climbing, s.at}) {
		return
	}
	best := s.Sum(s.aboveLeast(s.Term(v, 1)), 1)
	for _, test := range slices.Backward(s.findAmongAxioms(nil, v, floor, s.at, maxAxioms*thoroughly)) {
		if tested := s.Claim(test).Form.Variable().Var(); s.Kind(tested) == logic.Reading {
			test = s.plus(test, s.byGuard(tested, s.Home(v), []fact{best}))
			if test != 0 {
				s.derive(test)
			}
		}
		if test != 0 && s.isTighter(test, best) {
			best = test
		}
	}
}
