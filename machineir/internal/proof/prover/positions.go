package prover

// An access is at an offset modulo 2^64, and the prover picks the number that is to lie in the region. For a[p+j], where p is a product
// that may wrap and a guard has tested p+1, that is u(p+1) + j - 1. The reading that was tested is the anchor.

import (
	"cmp"
	"iter"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// within finds a number that is congruent to a position, and lies within its limits.
func (s *search) within(g *check.Goal) (e check.Evidence) {
	if absurd := s.absurdity(s.context); absurd != 0 {
		return check.Evidence{Position: g.Form, Facts: [2]fact{absurd, absurd}}
	}
	if g.Form.Len() == 0 {
		return s.withinAs(g, g.Form)
	}
	position := s.invariants.withDefinitions(g.Form)
	s.invariants.followTwins(position)
	e = s.withinAt(g, position)
	if e.Facts[1] == 0 && !position.Equal(g.Form) {
		e = s.withinAt(g, g.Form)
	}
	return e
}

func (s *search) withinAt(g *check.Goal, position form) (e check.Evidence) {
	start, index := s.partsOf(position)
	if index.Len() == 0 || !s.thorough && s.Range(s.Sub(position, start)).Within(linear.OfWidth(62, true)) {
		return s.withinAs(g, position)
	}
	unit := gcd(index)
	whole, rest := s.Split(index, unit)
	reading := s.Read(whole, 64, false)
	read := s.Add(s.Add(start, 1, rest), unit, reading)
	if s.isTestedAbove(reading.Var()) {
		e = s.withinAs(g, read)
	}
	if e.Facts[1] != 0 {
		return e
	}
	e = s.withinByStride(g, position)
	if e.Facts[1] != 0 {
		return e
	}
	var buffer [2 + maxAnchors]form
	for _, number := range s.congruents(buffer[:0], position, read, g.Limit) {
		if number.Equal(read) && s.isTestedAbove(reading.Var()) {
			continue
		}
		e = s.withinAs(g, number)
		if e.Facts[1] != 0 {
			break
		}
	}
	return e
}

func (s *search) withinAs(g *check.Goal, number form) check.Evidence {
	s.renew()
	e := check.Evidence{Position: number, Facts: [2]fact{s.atLeast(number)}}
	if e.Facts[0] != 0 {
		e.Facts[1] = s.atLeast(s.Sub(g.Limit, number))
	}
	return e
}

// partsOf splits a position into where its pointer's merge left it, and the bytes since. Their sum is congruent to it.
func (s *search) partsOf(position form) (start, index form) {
	unread := s.unread(position)
	index = unread
	for i := range position.Len() {
		if _, _, part := s.problem.Origin(position.At(i).Var); part == check.Position {
			index = s.Replace(index, position.At(i), form{})
		}
	}
	return s.Sub(unread, index), index
}

// isTestedAbove reports whether a variable is a reading that some test has bounded from above by now.
func (s *search) isTestedAbove(v linear.Var) bool {
	var buffer [4]fact
	return s.Kind(v) == logic.Reading && len(s.findAmongAxioms(s.findAmongAxioms(buffer[:0], v, upper, s.at, 1), v, ceiling, s.at, 1)) > 0
}

// congruents appends numbers that are congruent to a position, the likeliest to be in range first. In one of them the whole index is read at once.
func (s *search) congruents(all []form, position, read, limit form) []form {
	start, index := s.partsOf(position)
	add := func(f form) {
		if !slices.ContainsFunc(all, f.Equal) {
			all = append(all, f)
		}
	}
	anchors := s.anchors(index, limit)
	for _, a := range anchors {
		if a.wide == 0 || s.isWild(position) {
			add(s.Add(a.number, 1, start))
		}
	}
	if !s.isWild(position) {
		add(position)
	}
	for _, a := range anchors {
		add(s.Add(a.number, 1, start))
	}
	add(read)
	add(position)
	return all
}

// An anchor is an index in terms of a reading that a test has bounded.
type anchor struct {
	number    form
	wide      int         // how many of its other terms are large enough to wrap
	unrelated int         // 1 if the test was against something other than the length of the access's own view
	since     logic.Point // where the test holds
}

// So many anchors are tried, and a counter is followed back through so many loops and merges to its start.
const maxAnchors, maxStarts = 3, 6

// anchors returns the best few of an index.
func (s *search) anchors(index, limit form) (all []anchor) {
	for i := range index.Len() {
		t := index.At(i)
		if !s.isWide(t.Var) && index.Len() > 1 {
			continue
		}
		for range maxStarts {
			all = s.anchorsOf(all, index, t, index.At(i).Var, limit)
			t = s.startOf(t)
			if t.Var == 0 || !s.thorough && slices.ContainsFunc(all, func(a anchor) bool { return a.unrelated == 0 }) {
				break
			}
		}
	}
	if !slices.ContainsFunc(all, func(a anchor) bool { return a.wide == 0 }) {
		all = s.congruentAnchors(all, index, limit)
	}
	slices.SortStableFunc(all, func(a, b anchor) int {
		return cmp.Or(a.wide-b.wide, a.unrelated-b.unrelated, a.number.Len()-b.number.Len(), cmp.Compare(b.since, a.since))
	})
	all = slices.CompactFunc(all, func(a, b anchor) bool { return a.number.Equal(b.number) })
	if !s.thorough {
		return all[:min(len(all), 1)]
	}
	return all[:min(len(all), maxAnchors)]
}

// congruentAnchors appends the anchors among the numbers that have been tested against the view's length, or lately against anything.
// That finds one which is tied to the index only through a loop's counter, or by coefficients that have wrapped as those of a hash do.
func (s *search) congruentAnchors(all []anchor, index, limit form) []anchor {
	tests, size, word := s.findAmongAxioms(nil, 0, anyAxiom, s.at, maxNearest), s.top(limit), s.Wrapped(index, 64)
	if size != 0 {
		tests = s.find(tests, cmp.Or(s.lengthOf(size), size), lower, s.context)
	}
	for _, f := range tests {
		for claim, k := s.Claim(f).Form, 0; k < claim.Len(); k++ {
			tested := claim.At(k)
			if _, width := s.Bounds(tested.Var); tested.Coef > 0 || width != 64 {
				continue
			}
			for _, scale := range [2]int64{likeness(word, s.Wrapped(s.Term(tested.Var, 1), 64)), limit.Coef(size)} {
				rest := s.Wrapped(s.Sub(word, s.Term(tested.Var, scale)), 64)
				if scale > 0 && s.Range(rest).Within(linear.OfWidth(56, true)) {
					all = append(all, anchor{number: s.Add(rest, scale, s.Term(tested.Var, 1)), since: s.From(f)})
				}
			}
		}
	}
	return all
}

// startOf returns the wide term that one of a counter's is at first, if there is just one.
func (s *search) startOf(t linear.Term) (start linear.Term) {
	if s.Kind(t.Var) != logic.Joined || s.Inputs(s.Info(t.Var).Join) == 0 {
		return start
	}
	first := s.unread(s.Argument(t.Var, 0))
	for i := range first.Len() {
		if u := first.At(i); s.isWide(u.Var) && start.Var != 0 {
			return linear.Term{}
		} else if s.isWide(u.Var) {
			start = linear.Term{Var: u.Var, Coef: u.Coef * t.Coef}
		}
	}
	if !s.Scope(first).Has(s.at) {
		return linear.Term{}
	}
	return start
}

// anchorsOf appends the anchors whose readings take the place of a term, which is that of a counter or of its start.
func (s *search) anchorsOf(all []anchor, index form, t linear.Term, counter linear.Var, limit form) []anchor {
	for claim, since := range s.upperBounds(s.top(s.flat(s.Term(t.Var, 1)))) {
		for k := range claim.Len() {
			r := claim.At(k).Var
			if _, width := s.Bounds(r); s.Kind(r) != logic.Reading || width != 64 || claim.At(k).Coef > 0 || !s.isUnsigned(r) && index.Coef(t.Var) == 0 {
				continue
			}
			c := s.Definition(r).Coef(t.Var)
			if c == 0 || t.Coef%c != 0 || t.Coef/c < 0 {
				continue
			}
			a := anchor{number: s.Add(index, t.Coef/c, s.gap(r)), unrelated: 1, since: since}
			a.number = a.number.Variable().Plus(a.number.Constant().Low())
			if !s.isUnsigned(r) {
				a.wide++
			}
			for i := range a.number.Len() {
				if v := a.number.At(i).Var; v != r && v != t.Var && v != counter && s.isWide(v) { // A counter is near its start.
					a.wide++
				}
			}
			if length := s.top(s.Add(claim, -claim.At(k).Coef, s.Term(r, 1))); limit.Coef(length) > 0 || length != 0 && length == s.lengthOf(s.top(limit)) {
				a.unrelated = 0
			}
			if !s.isWild(a.number) && s.Least(a.number).Valid() {
				all = append(all, a)
			}
		}
	}
	return all
}

// upperBounds yields the facts that bound a variable from above, and the lemmas of what is computed from it, with where each starts.
func (s *search) upperBounds(v linear.Var) iter.Seq2[form, logic.Point] {
	return func(yield func(form, logic.Point) bool) {
		for _, f := range s.find(s.find(nil, v, ceiling, s.context), v, upper, s.context) {
			if !yield(s.Claim(f).Form, s.From(f)) {
				return
			}
		}
		for user := range s.usersOf(v, s.at) {
			for _, l := range s.problem.Lemmas(user) {
				if s.isExtreme(user, below) && !yield(l.Then, s.Home(user)) {
					return
				}
			}
		}
	}
}

// isWide reports whether a variable is so large that a sum with it may wrap.
func (a *algebra) isWide(v linear.Var) bool {
	values, _ := a.Bounds(v)
	return !values.Within(linear.OfWidth(56, true))
}
