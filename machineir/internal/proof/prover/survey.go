package prover

// The search guesses an invariant only where a goal leads to it, and a goal about sums that may wrap can hide the way. Before it tries
// harder it surveys the counters that are in scope: each stays on one side of where it started, and within its limits.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A survey looks at so many joins above a point, at so many tests of a variable on each edge, and at so many parameters.
const maxSurveyedJoins, maxEdgeTests, maxSurveyed = 24, 2, 16

// survey derives what the joins above the point in hand say of a goal, the usual invariants of the parameters that it comes of, and what those make of its readings.
func (c *counters) survey(goal form) {
	var joins []logic.JoinID
	for j, span := c.joins.before(c.at, c.at+1); span.From != 0 && len(joins) < maxSurveyedJoins; j, span = c.joins.before(c.at, span.From) {
		joins = append(joins, j)
	}
	for _, j := range slices.Backward(joins) {
		if c.loops.loopAt(j).back < 0 && c.Inputs(j) <= maxCarriedInputs {
			c.renew()
			c.sift(c.testsOnEdges(j, c.flat(goal)))
		}
	}
	for _, v := range c.sourcesOf(nil, c.invariants.withDefinitions(goal), nil) {
		if c.marks.begin(v, surveyed) {
			c.renew()
			c.sift(c.hullOf(c.boundsOf(v, c.loops.loopAt(c.Info(v).Join)), v))
			c.follow(v)
		}
	}
	c.surveyReadings(goal)
}

// sourcesOf appends the integers that are parameters of blocks and that flow into a form, each after those that flow into it.
func (x *index) sourcesOf(all []linear.Var, f form, open []linear.Var) []linear.Var {
	for i := range f.Len() {
		v := f.At(i).Var
		info := x.Info(v)
		_, _, part := x.problem.Origin(v)
		if _, remote := x.JoinSpan(info.Join); info.Kind == logic.Reading || info.Kind == logic.Product {
			all = x.sourcesOf(x.sourcesOf(all, info.Def, open), info.Else, open)
		} else if info.Kind == logic.Joined && !info.Ghost && part == check.Itself && !remote && !slices.Contains(all, v) && !slices.Contains(open, v) && len(all)+len(open) < maxSurveyed {
			for input := range min(x.Inputs(info.Join), maxCarriedInputs) {
				all = x.sourcesOf(all, x.Argument(v, input), append(open, v))
			}
			all = append(all, v)
		}
	}
	return all
}

// testsOnEdges returns as candidates the latest tests of a goal's variables on each way to a join. Each copy of a loop has its own.
func (s *search) testsOnEdges(j logic.JoinID, goal form) (all []candidate) {
	span, _ := s.JoinSpan(j)
	for i := range goal.Len() {
		v, side := goal.At(i).Var, role(sideOf(goal.At(i).Coef))
		v = cmp.Or(s.lengthOf(v), v)
		for input := range s.Inputs(j) {
			at, _ := s.Input(j, input)
			for _, f := range s.findAmongAxioms(s.findAmongAxioms(nil, v, floor+side, at, maxEdgeTests), v, lower+side, at, maxEdgeTests) {
				if !s.Holds(f, span.From, logic.Given{}) {
					all = s.candidate(all, j, s.Claim(f).Form, true)
				}
			}
		}
	}
	return all
}

// surveyReadings shows, of each narrow reading of a counter in a form, that it has moved as far as the counter has since it was tested.
// After a guard on i32(start-k), that is i32(i-k) = i32(start-k) + i - start, however start-k wraps.
func (c *counters) surveyReadings(f form) {
	for i := range f.Len() {
		reading := f.At(i).Var
		if c.Kind(reading) != logic.Reading {
			continue
		}
		info := c.Info(reading)
		c.surveyReadings(info.Def)
		counter := c.top(info.Def)
		moved := linear.Term{Var: counter, Coef: info.Def.Coef(counter)}
		for start, n := c.Term(counter, 1), 0; info.Width < 64 && c.Kind(start.Var()) == logic.Joined && n < maxStarts; n++ {
			start = c.Argument(start.Var(), 0)
			first := c.Read(c.Replace(info.Def, moved, start), uint(info.Width), info.Signed)
			if c.Scope(start).Has(c.at) && c.isMentioned(c.top(first)) && c.equateReading(reading, c.Add(first, moved.Coef, c.Sub(c.Term(counter, 1), start))) {
				break
			}
		}
	}
}

// isMentioned reports whether some axiom is about a variable.
func (x *index) isMentioned(v linear.Var) bool {
	first, _ := x.axiomsOf(v, floor)
	_, end := x.axiomsOf(v, unequal)
	return first < end
}

// equateReading lists that a reading is a number to which it is congruent, and reports whether it has.
func (s *search) equateReading(reading linear.Var, number form) bool {
	return s.learns(s.boundReading(reading, number, above)) && s.learns(s.boundReading(reading, number, below))
}

// boundReading derives that a number bounds a congruent reading on one side, as it does not pass the other end of the reading's range. Otherwise it returns 0.
func (s *search) boundReading(reading linear.Var, number form, on side) fact {
	s.renew()
	_, width := s.Bounds(reading)
	self, number := s.Term(reading, -on.sign()), s.Scale(number, -on.sign())
	room := s.atLeast(number.Shifted(s.Least(self).Neg()))
	return s.Round(s.restate(withinWrap(s.Sub(number, self), width), room, 1), width)
}

// boundsOf returns the likely bounds of a parameter. Those of a counter are also tried on the parameters that flow into it.
func (c *counters) boundsOf(v linear.Var, own loop) (all []candidate) {
	if own.back < 0 {
		all = c.candidate(all, own.join, c.Term(v, 1), true)
		for i := range min(c.Inputs(own.join), maxCarriedInputs) {
			if gap := c.Sub(c.Term(v, 1), c.Argument(v, i)); gap.Len() > 1 {
				all = c.candidate(c.candidate(all, own.join, gap, true), own.join, c.Scale(gap, -1), true)
			}
		}
		return all
	}
	sign, limits := cmp.Or(c.loops.drift(v), 1), append(c.loops.limits(v, own), c.loops.earlyLimit(v, own))
	_, start := c.loops.webOf(v, 1)
	for _, limit := range limits {
		if !c.Substitute(limit, own.join, func(linear.Var) form { return c.Term(v, 1) }).Equal(limit) { // It is another counter, as in i <= j.
			all = c.candidate(all, own.join, limit, false)
		}
	}
	carriers := c.loops.carriersOf(v)
	if len(limits) == 1 { // The loop is entered again from several places, each with a test of its own.
		limits = c.limitsOnEdges(limits, carriers, sign)
	}
	for _, u := range slices.Backward(carriers) {
		l, self := c.loops.loopAt(c.Info(u).Join), c.Term(u, 1)
		add := func(f form) { all = c.candidate(all, l.join, f, true) }
		add(self)
		add(c.Scale(c.Sub(self, start), sign))
		for _, limit := range limits {
			add(c.Substitute(limit, own.join, func(linear.Var) form { return self }))
			add(c.Substitute(c.loops.outerLimit(limit, v), own.join, func(linear.Var) form { return self }))
		}
		if l.back >= 0 && l.enter >= 0 {
			add(c.Scale(c.Sub(self, c.Argument(u, l.enter)), sign))
		}
	}
	return all
}

// limitsOnEdges appends what the edges to a counter's carriers have tested of what they pass, as limits of the counter.
// For a limit that changes in the loop, that is the furthest it can be.
func (c *counters) limitsOnEdges(all []form, carriers []linear.Var, sign int64) []form {
	v := carriers[0]
	for _, u := range carriers[1:] {
		for i := range min(c.Inputs(c.Info(u).Join), maxCarriedInputs) {
			at, _ := c.Input(c.Info(u).Join, i)
			passed := c.flat(c.Argument(u, i))
			for _, f := range c.findAmongAxioms(nil, c.top(passed), lower+role(sideOf(-sign)), at, maxEdgeTests) {
				end := c.Add(c.open(c.Claim(f).Form, need{c.top(passed), sideOf(-sign)}, nil), sign, passed)
				if c.Home(c.top(end)) >= c.Home(v) {
					end = linear.Number(c.Range(end).High)
				}
				all = append(all, c.Add(end, -sign, c.Term(v, 1)))
			}
		}
	}
	return all
}

// hullOf appends that a parameter, and those that flow into it, stay within the ranges of what else does.
func (c *counters) hullOf(all []candidate, v linear.Var) []candidate {
	carriers, values := c.loops.carriersOf(v), linear.Between(0, 0)
	for _, u := range carriers {
		for i := range c.Inputs(c.Info(u).Join) {
			if input := c.Argument(u, i); !slices.Contains(carriers, input.Var()) {
				values = values.Hull(c.Range(input))
			}
		}
	}
	if !values.Within(linear.OfWidth(56, true)) {
		return all
	}
	for _, u := range slices.Backward(carriers) {
		j, self := c.Info(u).Join, c.Term(u, 1)
		all = c.candidate(c.candidate(all, j, self.Shifted(values.Low.Neg()), true), j, c.Sub(linear.Number(values.High), self), true)
	}
	return all
}

// carriersOf returns a parameter, and those that flow into it but for a constant.
func (x *loops) carriersOf(v linear.Var) []linear.Var {
	all := []linear.Var{v}
	for i := 0; i < len(all); i++ {
		for input := range x.Inputs(x.Info(all[i]).Join) {
			u := x.flat(x.Argument(all[i], input)).Variable().Var()
			if _, remote := x.JoinSpan(x.Info(u).Join); x.Kind(u) == logic.Joined && !remote && !slices.Contains(all, u) && len(all) < maxCarriers {
				all = append(all, u)
			}
		}
	}
	return all
}
