package prover

import "github.com/residua/residua/machineir/internal/proof/logic"

// maxRounds is how often the solver is run for one claim.
const maxRounds = 64

// unknownsPerStep is how many unknowns make a step of the solver cost as much as another.
const unknownsPerStep = 8

// solve runs the solver until it derives a goal, or nothing more can be got for it.
func (s *search) solve(goal form) fact {
	solver := s.solvers[s.active-1]
	solver.index, solver.explains, solver.thorough, solver.curious = s.index, s.explains && s.nesting == 1, s.thorough, s.surveys
	for round := 0; round < maxRounds && !s.isSpent() && s.budget > 0; round++ {
		f := solver.solve(goal, s.context, s.assumed, s.budget)
		n := len(solver.unknowns) / unknownsPerStep
		s.fuel, s.budget = s.fuel-(solver.steps+1)*(1+n), s.budget-solver.steps-1
		if f != 0 {
			s.reasons = append(s.reasons, solver.reasons...)
			return f
		}
		if s.local || !s.learnFrom(goal, solver.setback) {
			break
		}
	}
	return 0
}

// learnFrom tries to learn something after a setback, and reports whether the solver should try again.
func (s *search) learnFrom(goal form, back setback) bool {
	v := s.top(s.flat(goal))
	if s.onEveryPath(goal, s.Home(v), 1) != 0 {
		return true
	}
	if s.Kind(v) == logic.Joined {
		back.guesses = append(back.guesses, guess{s.flat(goal), s.Info(v).Join})
	}
	for _, g := range back.guesses {
		if s.conjecture(logic.Claim{Form: g.form}, g.join) != 0 {
			return true
		}
	}
	return s.thorough && (s.provesAny(back.subgoals) || s.onEveryPath(goal, 0, maxMerges) != 0 || s.learns(s.carryBack(goal)))
}

func (s *search) provesAny(subgoals []form) (proved bool) {
	if s.inSubgoal {
		return false
	}
	s.inSubgoal = true
	for i := 0; i < len(subgoals) && !proved; i++ {
		if s.known(subgoals[i]) == 0 {
			proved = s.learns(s.atLeast(subgoals[i]))
		}
	}
	s.inSubgoal = false
	return proved
}

// learns lists a fact for the solver, and reports whether there is one.
func (s *search) learns(f fact) bool {
	s.derive(f)
	return f != 0
}
