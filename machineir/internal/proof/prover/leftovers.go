package prover

// A run of the eliminator that fails leaves goals, any of which would do. Some may be proved by cases, and some by induction.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// leftovers returns the best few nodes of some kind.
func (e *eliminator) leftovers(all []int32, suits func(n int32) bool, rank func(*node) int) []int32 {
	for n := range int32(len(e.nodes)) {
		if len(all) < cap(all) && e.nodes[n].expanded && e.isAlive(n) && suits(n) {
			all = append(all, n)
		}
	}
	slices.SortStableFunc(all, func(a, b int32) int { return rank(&e.nodes[a]) - rank(&e.nodes[b]) })
	return all[:min(len(all), max(e.tries, 1))]
}

// splitLeftovers derives the first goal by the cases of a variable in one that is left over, or returns 0.
func (e *eliminator) splitLeftovers() fact {
	var buffer [32]int32
	splits := func(n int32) bool {
		v := e.splitter(e.nodes[n].goal)
		return v != 0 && (e.thorough || !slices.Contains(e.split, v))
	}
	for _, n := range e.leftovers(buffer[:0], splits, func(x *node) int { return int(x.cost) }) {
		if goal := e.nodes[n].goal; e.result == 0 && e.isAlive(n) && splits(n) {
			e.split = append(e.split, e.splitter(goal))
			e.finish(n, e.byCases(goal, e.splitter(goal)))
		}
	}
	return e.result
}

// splitter returns the last variable of a goal if its cases may tell more than its lemmas do, and otherwise 0.
func (s *search) splitter(goal form) linear.Var {
	goal = s.flat(goal)
	v := s.top(goal)
	test := s.TestOf(v)
	if test == 0 || !s.isUndecided(test) || s.record(v).decided.Has(s.at) || !s.thorough && s.isExtreme(v, sideOf(goal.Coef(v))) {
		return 0
	}
	if !s.thorough && s.given[1] != 0 && s.isExtreme(v, 1-sideOf(goal.Coef(v))) { // A tree of minima is seldom bounded from below leaf by leaf.
		return 0
	}
	return v
}

// isExtreme reports whether lemmas bound a Choice on one side by each of its arms, as they do a minimum from above.
func (x *index) isExtreme(v linear.Var, s side) bool {
	lemmas := x.problem.Lemmas(v)
	return len(lemmas) == 2 && x.flat(lemmas[0].Then).Coef(v)*s.sign() > 0
}

// guessLeftovers derives the first goal from one that is left over and that holds at a join, or returns 0.
func (e *eliminator) guessLeftovers() fact {
	var buffer [32]int32
	if e.nesting == 1 {
		e.patience = max(e.patience, e.guess)
	}
	for _, n := range e.leftovers(buffer[:0], e.isGuess, func(x *node) int { return x.goal.Len() - 4*int(min(x.recency, 1)) }) {
		if goal := e.nodes[n].goal; e.result == 0 && e.isAlive(n) {
			e.finish(n, e.conjecture(logic.Claim{Form: goal}, e.Info(e.top(e.flat(goal))).Join))
		}
	}
	return e.result
}

// guessLengths derives the first goal, if that is about the room of a merged pointer, from a length that is no parameter of its join.
// Such a length is the same on every input, and has been tested since.
func (e *eliminator) guessLengths() fact {
	goal := e.nodes[0].goal
	v := e.pivot(goal)
	fn, value, part := e.problem.Origin(v)
	if part != check.Size || e.Kind(v) != logic.Joined {
		return 0
	}
	j := e.Info(v).Join
	p, unit := e.problem.Parameter(j, e.problem.ParameterOf(v)), max(e.invariants.views.types.units[place{fn, value}], 1)
	for _, f := range e.findAmongAxioms(nil, 0, anyAxiom, e.at, maxNearest) {
		for test, i := e.flat(e.Claim(f).Form), 0; i < test.Len() && e.From(f) > e.Home(v) && e.result == 0; i++ {
			length := test.At(i)
			room := e.Add(e.Sub(p.Size, p.Position), -unit, e.Term(length.Var, 1))
			if length.Coef > 0 && e.Home(length.Var) < e.Home(v) && e.conjecture(logic.Claim{Form: room}, j) != 0 {
				e.schedule(0, expand)
				e.resume()
			}
		}
	}
	return e.result
}

// A guess whose constant has more bits than this comes of a sum that wraps.
const maxGuessBits = 30

func isModest(guess form) bool {
	return linear.Range{Low: guess.Constant(), High: guess.Constant()}.Within(linear.OfWidth(maxGuessBits, true))
}

// isGuess reports whether a node's goal is about a join, and is no harder than it need be: its last move could not have been made at the join.
func (e *eliminator) isGuess(n int32) bool {
	x := &e.nodes[n]
	v := e.top(e.flat(x.goal))
	if e.Kind(v) != logic.Joined || !e.Speaks(x.goal, e.Info(v).Join) || !isModest(x.goal) && n > hopeful {
		return false
	}
	switch {
	case x.forgotten <= e.Home(v):
		return false
	case n <= hopeful:
		return true
	case x.move.kind == byDefinition && e.isGuess(x.parent):
		return true
	case x.move.fact != 0 && e.From(x.move.fact) > e.Home(v):
		return true
	}
	return e.Home(e.top(e.nodes[x.parent].goal)) > e.Home(v)
}

// boundLeftovers derives bounds of the products in goals that are left over, and goes on from those goals.
func (e *eliminator) boundLeftovers() fact {
	var buffer [32]int32
	needOf := func(n int32) need {
		v := e.top(e.nodes[n].goal)
		return need{v, sideOf(e.nodes[n].goal.Coef(v))}
	}
	for round := 0; round < maxProductRounds && e.result == 0; round++ {
		all := e.leftovers(buffer[:0], func(n int32) bool { return e.Kind(needOf(n).v) == logic.Product && e.isOpen(needOf(n)) }, e.priority)
		if len(all) == 0 {
			break
		}
		e.meet(needOf(all[0]))
		e.schedule(all[0], expand)
		e.resume()
	}
	return e.result
}

const maxProductRounds = 3
