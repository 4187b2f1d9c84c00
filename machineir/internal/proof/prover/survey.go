package prover

// The search guesses an invariant only where a goal leads to it, and a goal about sums that may wrap can hide the way. Before it tries
// harder it surveys the counters that are in scope: each stays on one side of where it started, and within its limits.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A survey looks at so many joins above a point, and at so many counters.
const maxSurveyedJoins, maxSurveyedCounters = 24, 16

// survey derives the usual invariants of the counters whose loops dominate the point in hand, and what those make of the readings in a goal.
func (c *counters) survey(goal form) {
	var found []linear.Var
	for i, limit := 0, c.at+1; i < maxSurveyedJoins; i++ {
		j, span := c.joins.before(c.at, limit)
		if span.From == 0 {
			break
		}
		limit = span.From
		for k := range min(c.problem.Parameters(j), maxClocks) {
			v := c.problem.Parameter(j, k).Word.Var()
			if c.Kind(v) == logic.Joined && len(found) < maxSurveyedCounters && c.loops.direction(v) != 0 && c.marks.begin(v, surveyed) {
				found = append(found, v)
			}
		}
	}
	for _, v := range slices.Backward(found) {
		c.renew()
		c.sift(c.boundsOfWeb(v))
	}
	for _, v := range found {
		c.follow(v)
	}
	c.surveyReadings(goal)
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
	return s.Round(s.restate(s.Sub(number, self).Shifted(linear.Power(width)).Plus(-1), room, 1), width)
}

// boundsOfWeb returns the likely bounds of a counter and of the parameters that flow into it.
func (c *counters) boundsOfWeb(v linear.Var) (all []candidate) {
	web, start := c.loops.webOf(v, 1)
	if web == nil {
		web, start = []linear.Var{v}, linear.Number(linear.Overflow())
	}
	sign, own := c.loops.direction(v), c.loops.loopAt(c.Info(v).Join)
	var limits []form
	if own.back >= 0 {
		limits = c.loops.limits(v, own)
	}
	add := func(j logic.JoinID, f form) {
		if !slices.ContainsFunc(all, func(x candidate) bool { return x.join == j && x.Form.Equal(f) }) {
			all = c.candidate(all, j, f, true)
		}
	}
	for _, u := range slices.Backward(web) {
		l, self := c.loops.loopAt(c.Info(u).Join), c.Term(u, 1)
		add(l.join, c.Scale(c.Sub(self, start), sign))
		if l.back < 0 {
			for _, limit := range limits {
				add(l.join, c.Substitute(limit, own.join, func(linear.Var) form { return self }))
			}
			continue
		}
		if l.enter >= 0 {
			add(l.join, c.Scale(c.Sub(self, c.Argument(u, l.enter)), sign))
		}
		for _, limit := range c.loops.limits(u, l) {
			add(l.join, limit)
			add(l.join, c.loops.outerLimit(limit, u))
		}
	}
	return all
}

// direction returns 1 or -1 if an integer is a counter that rises or falls, or merges the results of one. Otherwise it returns 0.
func (x *loops) direction(v linear.Var) int64 {
	if _, _, part := x.problem.Origin(v); part != check.Itself {
		return 0
	}
	if x.loopAt(x.Info(v).Join).back >= 0 {
		return x.drift(v)
	}
	web, _ := x.webOf(v, 1)
	for _, u := range web {
		if x.loopAt(x.Info(u).Join).back >= 0 && x.drift(u) != 0 {
			return x.drift(u)
		}
	}
	return 0
}
