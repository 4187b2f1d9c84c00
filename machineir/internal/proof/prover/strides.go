package prover

// An index such as k + i*w in a loop without checks is in bounds because guards have tested its least and its greatest value, and that the stride is small.
// Any of those may have wrapped, so the proof is made of the numbers that were tested. With least, greatest and stride for them, and n for the number of repeats:
//
//	least + stride*(i-start)    is congruent to the index
//	least + stride*n            is congruent to greatest, and too small to wrap, so it is greatest
//
// and the index lies between the two, as 0 <= i-start <= n.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// An access in an unrolled loop is up to so many strides ahead of the counter, and no guard allows a greater stride or more repeats than these.
const maxAhead, maxStride, maxRepeats = 8, 1 << 20, 1 << 41

// maxEnds is how many tested numbers are tried as the greatest value of an index.
const maxEnds = 6

// A strided is an index that moves by a stride with a loop's counter.
type strided struct {
	*search
	word    form // the index, wrapped
	counter linear.Var
	sign    int64 // 1 if the counter rises
	web     []linear.Var
	start   form
	slope   form // what the index gains as the counter moves on by one
}

// An end is a tested number, or 0, such that unit*tested + rest is congruent to the index when the counter has some value.
type end struct {
	tested, counter form
	unit, rest      int64
}

// withinByStride derives a goal about a position that has such an index.
func (s *search) withinByStride(g *check.Goal, position form) (e check.Evidence) {
	base, index := s.partsOf(position)
	x := strided{search: s, word: s.Wrapped(index, 64)}
	if !x.findCounter() {
		return e
	}
	low, high := x.ends(nil, x.start, -1), []end(nil)
	for _, final := range x.finalValues() {
		high = x.ends(high, final, 1)
	}
	if slope, constant := x.slope.Int64(); constant && slope < 0 {
		low, high = high, low
	}
	slices.SortStableFunc(low, func(a, b end) int { return cmp.Compare(b.rest, a.rest) })
	slices.SortStableFunc(high, func(a, b end) int { return cmp.Compare(a.rest, b.rest) })
	for _, greatest := range high[:min(len(high), maxEnds)] {
		i := slices.IndexFunc(low, func(least end) bool { return least.unit == greatest.unit || least.unit == 0 || greatest.unit == 0 })
		if i >= 0 && e.Facts[1] == 0 {
			e = x.between(low[i], greatest, base, g.Limit)
		}
	}
	return e
}

// findCounter finds the counter that is the index's last variable or a factor of that, and reports whether there is one.
func (x *strided) findCounter() bool {
	loops := loops{x.index}
	x.counter = x.top(x.word)
	for x.Kind(x.counter) == logic.Product {
		x.counter = x.top(x.Add(x.Info(x.counter).Def, 1, x.Info(x.counter).Else))
	}
	if x.Kind(x.counter) != logic.Joined || loops.loopAt(x.Info(x.counter).Join).back < 0 {
		return false
	}
	x.sign = loops.drift(x.counter)
	x.web, x.start = loops.webOf(x.counter, 1)
	x.slope = x.Sub(x.indexAt(x.Term(x.counter, 1).Plus(x.sign)), x.word)
	return x.sign != 0 && x.web != nil && x.slope.Valid() && x.Home(x.top(x.slope)) < x.Home(x.counter)
}

// indexAt returns the index, wrapped, for a value of the counter.
func (x *strided) indexAt(value form) form {
	return x.Wrapped(x.Substitute(x.word, x.Info(x.counter).Join, func(v linear.Var) form {
		if v == x.counter {
			return value
		}
		return x.Term(v, 1)
	}), 64)
}

// finalValues returns what the counter may be in its last iteration, by the limits of its own loop and of those that lead to it.
func (x *strided) finalValues() (all []form) {
	loops := loops{x.index}
	for _, v := range x.web {
		l := loops.loopAt(x.Info(v).Join)
		if l.back < 0 {
			continue
		}
		for _, limit := range loops.limits(v, l) {
			if limit = x.open(limit, need{v, sideOf(-x.sign)}, nil); limit.Coef(v) == -x.sign {
				all = append(all, x.Add(x.Term(v, 1), x.sign, limit))
			}
		}
	}
	return all
}

// testedMultiples returns the numbers that guards have bounded from above, and of which a word is a multiple but for a small constant.
func (x *strided) testedMultiples(word form) (all []end) {
	v := x.top(word)
	if v == 0 {
		return nil
	}
	tests := x.findAmongAxioms(x.findAmongAxioms(nil, v, upper, x.at, maxWidened*maxAxioms), v, ceiling, x.at, maxAxioms)
	for _, f := range tests {
		for claim, i := x.Claim(f).Form, 0; i < claim.Len() && x.From(f) < x.Home(x.counter); i++ {
			if t := claim.At(i); t.Coef > 0 || slices.ContainsFunc(all, func(e end) bool { return e.tested.Var() == t.Var }) {
				continue
			}
			number := x.wordOf(claim.At(i).Var)
			if number.Len() != word.Len() || number.Coef(v) == 0 {
				continue
			}
			unit := word.Coef(v) / number.Coef(v)
			if rest := x.AddWrapped(word, -unit, number, 64); unit > 0 && rest.Len() == 0 && isModest(rest) {
				all = append(all, end{tested: x.Term(claim.At(i).Var, 1), unit: unit, rest: rest.Constant().Low()})
			}
		}
	}
	return all
}

// ends appends what has been tested of the index at a value of the counter and, if the stride is a variable, at a few beyond that.
func (x *strided) ends(all []end, counter form, direction int64) []end {
	for n := 0; n < maxAhead && (n == 0 || x.slope.Len() > 0); n++ {
		value := counter.Plus(int64(n) * direction * x.sign)
		word := x.indexAt(value)
		if rest, constant := word.Int64(); constant && rest >= 0 {
			return append(all, end{counter: value, rest: rest})
		}
		for _, e := range x.testedMultiples(word) {
			e.counter = value
			all = append(all, e)
		}
	}
	return all
}

// between derives that the index, added to a base, lies from 0 to a limit, as it lies between two tested ends that do.
func (x *strided) between(least, greatest end, base, limit form) (e check.Evidence) {
	unit := cmp.Or(greatest.unit, least.unit)
	stride, toward := x.strideIn(unit)
	if !stride.Valid() {
		return e
	}
	steps := func(counter form) form { return x.Scale(x.Sub(counter, least.counter), toward) }
	taken, repeats := steps(x.Term(x.counter, 1)), steps(greatest.counter)
	start := x.Add(base, unit, least.tested).Plus(least.rest)
	x.renew()
	room := x.atLeast(x.Sub(limit, x.Add(base, unit, greatest.tested).Plus(greatest.rest)))
	if room == 0 {
		return e
	}
	e.Position = x.Add(start, unit, x.Multiply(stride, taken))
	e.Facts[0] = x.sum(e.Position, logic.Part{Fact: x.multiply(stride, taken), Weight: unit}, logic.Part{Fact: x.atLeast(start), Weight: 1})
	if ahead := x.multiply(stride, x.Sub(repeats, taken)); e.Facts[0] != 0 && ahead != 0 {
		reached := x.reaches(greatest.tested, x.Add(least.tested, 1, x.Multiply(stride, repeats)).Plus((least.rest-greatest.rest)/unit), stride, repeats)
		e.Facts[1] = x.sum(x.Sub(limit, e.Position), logic.Part{Fact: room, Weight: 1}, logic.Part{Fact: reached, Weight: unit}, logic.Part{Fact: ahead, Weight: unit})
	}
	return e
}

// reaches derives that a tested number is at least a congruent one, which ends in the product of a stride and a number of repeats. Otherwise it returns 0.
func (x *strided) reaches(tested, number, stride, repeats form) fact {
	if x.Kind(tested.Var()) != logic.Reading {
		return x.atLeast(x.Sub(tested, number))
	}
	if stride.Len() > 0 {
		x.derive(x.atLeast(x.Scale(repeats, -1).Plus(maxRepeats)))
		x.derive(x.multiply(x.Scale(stride, -1).Plus(maxStride), repeats))
	}
	return x.boundReading(tested.Var(), number, below)
}

// strideIn returns the stride in elements of some size, which is not negative, and which way the counter moves as the index rises.
func (x *strided) strideIn(unit int64) (stride form, toward int64) {
	if slope, constant := x.slope.Int64(); constant && unit != 0 && slope%unit == 0 {
		return linear.Const(max(slope, -slope) / unit), x.sign * sideOf(slope).sign()
	}
	if x.slope.Len() == 0 || unit == 0 {
		return linear.Number(linear.Overflow()), 0
	}
	for _, e := range x.testedMultiples(x.slope) {
		if e.unit == unit && e.rest == 0 {
			return e.tested, x.sign
		}
	}
	stride, rest := x.Split(x.slope, unit)
	if !rest.IsZero() {
		return linear.Number(linear.Overflow()), 0
	}
	return stride, x.sign
}

// multiply derives that the product of two forms is at least zero, as each is. Otherwise it returns 0.
func (s *search) multiply(x, y form) fact {
	s.renew()
	return s.Times(s.prove(x), s.prove(y))
}
