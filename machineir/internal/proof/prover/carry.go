package prover

// A goal may follow from the tests after a join together with those on each edge to it, where no one inequality holds on all the edges:
//
//	if i < m || m == n { if m <= len(a) { a[i] } }     given that i < n
//
// Such a goal is carried back over the join with the later tests as literals, and is proved at each input.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// So many tests are carried back with a goal, over a join of at most so many inputs, and over so many joins in turn.
const maxCarriedTests, maxCarriedInputs, maxCarries = 4, 6, 4

// carryLeftovers derives the first goal by carrying back one that is left over, or returns 0.
func (e *eliminator) carryLeftovers() fact {
	var buffer [32]int32
	carriable := func(n int32) bool {
		_, found := e.joinFor(e.nodes[n].goal)
		return found && (n <= hopeful || isModest(e.nodes[n].goal))
	}
	if e.nesting == 1 {
		e.patience = max(e.patience, e.waste)
	}
	for _, n := range e.leftovers(buffer[:0], carriable, func(x *node) int { return int(x.cost) }) {
		if e.result == 0 && e.isAlive(n) {
			e.finish(n, e.carryBack(e.nodes[n].goal))
		}
	}
	return e.result
}

// joinFor returns the nearest join above the point in hand that tells of a goal by its parameters, or by the tests on its edges.
func (s *search) joinFor(goal form) (j logic.JoinID, found bool) {
	flat := s.flat(goal)
	for i, limit := 0, s.at+1; i < maxJoinsAbove && s.carries < maxCarries; i++ {
		j, span := s.joins.before(s.at, limit)
		if span.From == 0 || !s.Speaks(goal, j) {
			break
		}
		limit = span.From
		if s.Inputs(j) > maxCarriedInputs || (&loops{s.index}).loopAt(j).back >= 0 {
			continue
		}
		for k := range flat.Len() {
			if t := flat.At(k); s.Home(t.Var) == span.From || s.isTestedOnEdge(j, need{t.Var, sideOf(t.Coef)}) {
				return j, true
			}
		}
	}
	return 0, false
}

// testsSince returns the facts that hold here and not at a join, and that can be read at its inputs. Those that share a variable with a goal come first.
func (s *search) testsSince(j logic.JoinID, goal form) []fact {
	span, _ := s.JoinSpan(j)
	all := slices.DeleteFunc(s.findAmongAxioms(slices.Clone(s.assumed), 0, anyAxiom, s.at, maxAxioms), func(f fact) bool {
		return s.Holds(f, span.From, logic.Given{}) || !s.Speaks(s.Claim(f).Form, j) || s.Claim(f).Form.Len() == 0
	})
	remoteness := func(f fact) int {
		if test := s.flat(s.Claim(f).Form); sharesVariable(test, s.flat(goal)) || s.Home(s.top(test)) == span.From {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(f, g fact) int { return remoteness(f) - remoteness(g) })
	return all[:min(len(all), maxCarriedTests)]
}

func sharesVariable(f, g form) bool {
	for i := range f.Len() {
		if g.Coef(f.At(i).Var) != 0 {
			return true
		}
	}
	return false
}

// carryBack derives goal >= 0 from the same at each input of a join, or returns 0.
func (s *search) carryBack(goal form) fact {
	j, found := s.joinFor(goal)
	if !found || !s.mayInduct() || !s.isNew(attempting(goal, carried, s.context)) {
		return 0
	}
	tests := s.testsSince(j, goal)
	var given logic.Given
	for i, test := range tests {
		given[i] = s.Condition(s.Claim(test))
	}
	proofs := make([]fact, s.Inputs(j))
	e, proved := s.leave(len(proofs)), true
	s.carries++
	for i := 0; i < len(proofs) && proved; i++ {
		proofs[i] = s.showInputGiven(goal, j, i, tests)
		proved = proofs[i] != 0
	}
	s.carries--
	s.comeBack(e, proved)
	if !proved {
		return 0
	}
	claim := logic.Claim{Form: goal}
	f := s.Paths(claim, j, given, proofs)
	for i, test := range tests {
		f = s.Cases(claim, given[i], f, s.against(test, given[i]))
	}
	return f
}

// showInputGiven derives a goal about a join at one of its inputs, or a contradiction, with some tests assumed as they read there.
func (s *search) showInputGiven(goal form, j logic.JoinID, i int, tests []fact) fact {
	s.context, s.assumed = context{}, nil
	s.at, _ = s.Input(j, i)
	for _, test := range tests {
		claim := s.Claim(test)
		claim.Form = s.Before(claim.Form, j, i)
		if !claim.Form.Valid() {
			continue
		}
		l := s.Condition(claim)
		s.given, _ = s.given.With(l)
		meaning := s.Assume(l)
		if absurd := s.contradiction(meaning[0]); absurd != 0 {
			return absurd
		}
		s.assume(meaning)
	}
	if f := s.atLeast(s.Before(goal, j, i)); f != 0 {
		return f
	}
	return s.refuteAny(slices.Clone(s.assumed)...)
}

// against returns a contradiction from a fact and the opposite of the literal that has its claim.
func (a *algebra) against(f fact, l logic.Literal) fact {
	opposite := a.Assume(-l)
	if a.Claim(f).NonZero {
		f, opposite[0] = a.Strict(opposite[0], f), opposite[1]
	}
	return a.Sum(linear.Const(-1), 0, logic.Part{Fact: f, Weight: 1}, logic.Part{Fact: opposite[0], Weight: 1})
}
