package prover

// The conditions of moves, and proofs by cases. Each is a search of its own, in which the move that it is for is barred.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// maxConditions is how deep conditions may have conditions.
const maxConditions = 5

// isBarred reports whether the condition of a move is what is being proved.
func (s *search) isBarred(m *move) (barred bool) {
	if len(s.barred) == 0 {
		return false
	}
	s.eachGap(m, func(t linear.Term) {
		barred = barred || slices.Contains(s.barred, source{kind: byDefinition, v: t.Var})
	})
	return barred || slices.Contains(s.barred, m.source) || m.kind == byDefinition && slices.Contains(s.barred, source{kind: byDefinition, v: m.v})
}

// holdBack sets aside most of the budget, so that one detour that leads nowhere cannot take all of it. It returns how much.
func (s *search) holdBack() int {
	held := max(s.budget-s.budget/3-leastDetour, 0)
	s.budget -= held
	return held
}

// leastDetour is how many steps a detour gets while the budget lasts.
const leastDetour = 24

// condition derives exactly goal >= 0 without some sources, or a contradiction. Otherwise it returns 0.
func (s *search) condition(goal form, without ...source) fact {
	if s.conditions == maxConditions {
		return 0
	}
	s.barred, s.conditions = append(s.barred, without...), s.conditions+1
	held := s.holdBack()
	f := s.prove(goal)
	s.budget += held
	s.barred, s.conditions = s.barred[:len(s.barred)-len(without)], s.conditions-1
	return f
}

// justify derives the inequality of a source, and reports whether it has. A range and a definition take no fact.
func (s *search) justify(from source) (f fact, ok bool) {
	switch from.kind {
	case byRange, byDefinition:
		return 0, true
	case byFact:
		return from.fact, true
	case byLemma:
		var buffer [2]fact
		proofs := buffer[:0]
		for _, premise := range s.problem.Lemmas(from.v)[from.index].If {
			proofs = append(proofs, s.condition(premise, from))
			if proofs[len(proofs)-1] == 0 {
				return 0, false
			}
		}
		f = s.problem.Apply(from.v, int(from.index), proofs...)
		return f, f != 0
	case byInequation:
		f = s.Strict(s.condition(s.inequality(from).Plus(1), from), from.fact)
	case byWrapping:
		_, width := s.Bounds(from.v)
		f = s.Round(s.condition(withinWrap(s.inequality(from), width), from, source{kind: byDefinition, v: from.v}), width)
	case byCongruence:
		self := s.Term(from.v, 1)
		_, width := s.Bounds(from.v)
		f = s.Strict(s.Sum(self, 1), s.NonZero(self, from.fact, width))
	case byTest:
		f = s.byOtherArm(from)
	}
	s.remember(f)
	return f, f != 0
}

// remember lists a fact for later goals, unless it needs a case.
func (s *search) remember(f fact) {
	if _, given := s.Where(f); given == (logic.Given{}) {
		s.derive(f)
	}
}

// unwrapped derives that a sum of gaps is at least zero. It returns a fact and its weight, or 0.
func (s *search) unwrapped(gaps []linear.Term) (f fact, weight int64) {
	var sum form
	var buffer [8]source
	without, width := buffer[:0], uint(64)
	for _, t := range gaps {
		_, w := s.Bounds(t.Var)
		weight, width, without = gcdOf(weight, t.Coef), min(width, w), append(without, source{kind: byDefinition, v: t.Var})
	}
	for _, t := range gaps {
		sum = s.Add(sum, t.Coef/weight, s.gap(t.Var))
	}
	if len(gaps) == 1 && s.conditions > 0 {
		s.climb(s.Definition(gaps[0].Var).Variable().Var())
	}
	f = s.recalled(sum)
	if f != 0 {
		return f, weight
	}
	f = s.Round(s.condition(withinWrap(sum, width), without...), width)
	if f != 0 {
		s.proved[sum.Hash()] = f
	}
	return f, weight
}

// isUndecided reports whether the search may go into the cases of a literal.
func (s *search) isUndecided(l logic.Literal) bool {
	return s.given[len(s.given)-2] == 0 && !slices.Contains(s.given[:], l) && !slices.Contains(s.given[:], -l)
}

func (s *search) assume(facts [2]fact) {
	for _, f := range facts {
		if f != 0 {
			s.assumed = append(s.assumed, f)
		}
	}
}

// inCase returns what a search derives while a literal is assumed. It is given the facts that the literal means.
func (s *search) inCase(l logic.Literal, derive func(meaning [2]fact) fact) fact {
	given, assumed, meaning := s.given, len(s.assumed), s.Assume(l)
	s.given, _ = given.With(l)
	s.assume(meaning)
	held := s.holdBack()
	f := derive(meaning)
	s.budget += held
	s.given, s.assumed = given, s.assumed[:assumed]
	return f
}

// byCases derives goal >= 0 for each arm of a Choice, or returns 0.
func (s *search) byCases(goal form, v linear.Var) fact {
	var proofs [2]fact
	l := s.TestOf(v)
	for i, l := range [2]logic.Literal{l, -l} {
		proofs[i] = s.inCase(l, func(meaning [2]fact) fact {
			arm := s.Arm(v, l)
			s.assume(arm)
			if f := s.withArms(goal, l); f != 0 {
				return f
			}
			return s.refuteAny(meaning[0], meaning[1], arm[0], arm[1])
		})
		if _, given := s.Where(proofs[i]); !slices.Contains(given[:], l) {
			return proofs[i]
		}
	}
	return s.Cases(logic.Claim{Form: goal}, l, proofs[0], proofs[1])
}

// withArms derives goal >= 0 while a literal holds. The position and the size of a pointer that it chooses give way to their arms at once, as no test is about them.
func (s *search) withArms(goal form, l logic.Literal) fact {
	var buffer [4]logic.Part
	rest, parts := goal, buffer[:0]
	for i := range goal.Len() {
		t := goal.At(i)
		if _, _, part := s.problem.Origin(t.Var); (part == check.Size || part == check.Position) && max(s.TestOf(t.Var), -s.TestOf(t.Var)) == max(l, -l) {
			p := logic.Part{Fact: s.Arm(t.Var, l)[sideOf(t.Coef)], Weight: max(t.Coef, -t.Coef)}
			rest, parts = s.Add(rest, -p.Weight, s.Claim(p.Fact).Form), append(parts, p)
		}
	}
	if len(parts) == 0 {
		return s.atLeast(goal)
	}
	return s.sum(goal, append(parts, logic.Part{Fact: s.atLeast(rest), Weight: 1})...)
}

// byOtherArm derives what the test of a Choice says, as the variable cannot be the arm that its opposite would pick.
func (s *search) byOtherArm(from source) fact {
	l := s.TestOf(from.v) * logic.Literal(from.side.sign())
	if !s.isUndecided(l) {
		return 0
	}
	s.barred = append(s.barred, from)
	absurd := s.inCase(-l, func([2]fact) fact {
		arm := s.Arm(from.v, -l)
		return s.refuteAny(arm[:]...)
	})
	s.barred = s.barred[:len(s.barred)-1]
	meant := s.Assume(l)[from.index]
	return s.Cases(s.Claim(meant), l, meant, absurd)
}

// refuteAny derives a contradiction from one of some facts, by proving its opposite. Otherwise it returns 0.
func (s *search) refuteAny(facts ...fact) (absurd fact) {
	for _, f := range facts {
		if f == 0 || absurd != 0 {
			continue
		}
		claim := s.Claim(f)
		if claim.NonZero {
			f = s.Strict(s.condition(claim.Form), f)
			claim = s.Claim(f)
		}
		if f != 0 {
			opposite := s.condition(s.Scale(claim.Form, -1).Plus(-1))
			absurd = s.Sum(linear.Const(-1), 0, logic.Part{Fact: f, Weight: 1}, logic.Part{Fact: opposite, Weight: 1})
		}
	}
	return absurd
}
