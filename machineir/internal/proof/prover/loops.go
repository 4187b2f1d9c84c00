package prover

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// loops reads off how the parameters of a loop move, and what they are tested against.
type loops struct{ *index }

// A loop is a join that has back edges.
type loop struct {
	join  logic.JoinID
	enter int // its one other input, or -1
	back  int // its first back edge, or -1 if it is no loop
}

func (x *loops) loopAt(j logic.JoinID) loop {
	l, entries := loop{j, -1, -1}, 0
	for i := range x.Inputs(j) {
		if _, back := x.Input(j, i); !back {
			l.enter, entries = i, entries+1
		} else if l.back < 0 {
			l.back = i
		}
	}
	if entries != 1 {
		l.enter = -1
	}
	return l
}

// isMerged reports whether a variable is an integer that is passed to a block which starts no loop.
func (x *index) isMerged(v linear.Var) bool {
	if _, _, part := x.problem.Origin(v); x.Kind(v) != logic.Joined || part != check.Itself {
		return false
	}
	_, remote := x.JoinSpan(x.Info(v).Join)
	return !remote && (&loops{x}).loopAt(x.Info(v).Join).back < 0
}

// stride returns what a back edge adds to a variable, flat. It overflows unless that is the same in each iteration.
func (x *loops) stride(v linear.Var, l loop) form {
	stride := x.Sub(x.flat(x.Argument(v, l.back)), x.Term(v, 1))
	if top := x.top(stride); top != 0 && x.Home(top) >= x.Home(v) {
		return linear.Number(linear.Overflow())
	}
	return stride
}

// maxCarriers is how many parameters a variable is followed through on its way round a loop.
const maxCarriers = 12

// drift returns 1 if each way round a loop adds a constant of at least zero to a variable, -1 if each takes one away, and otherwise 0.
func (x *loops) drift(v linear.Var) (sign int64) {
	var buffer [maxCarriers]linear.Var
	carriers := append(buffer[:0], v)
	for i := 0; i < len(carriers); i++ {
		j := x.Info(carriers[i]).Join
		for input := range x.Inputs(j) {
			if _, back := x.Input(j, input); i == 0 && !back {
				continue
			}
			next := x.flat(x.Argument(carriers[i], input))
			u, k := next.Variable().Var(), next.Constant().Low()
			if x.Kind(u) != logic.Joined || x.Home(u) <= x.Home(v) && u != v || k*sign < 0 || len(carriers) == maxCarriers {
				return 0
			}
			if sign == 0 {
				sign = max(min(k, 1), -1)
			}
			if !slices.Contains(carriers, u) {
				carriers = append(carriers, u)
			}
		}
	}
	return sign
}

// webOf returns a counter and the parameters that flow into it, as far out as all are one start plus multiples of a step.
func (x *loops) webOf(v linear.Var, step int64) (web []linear.Var, start form) {
	for outermost := logic.Point(0); outermost <= x.Home(v); {
		var ok bool
		web, start, ok = x.webFrom(v, step, outermost)
		if ok {
			return web, start
		}
		outermost = 1 + x.Home(slices.MinFunc(web, func(a, b linear.Var) int { return cmp.Compare(x.Home(a), x.Home(b)) }))
	}
	return nil, start
}

func (x *loops) webFrom(v linear.Var, step int64, outermost logic.Point) (web []linear.Var, start form, ok bool) {
	web, started := []linear.Var{v}, false
	for i := 0; i < len(web); i++ {
		for input := range x.Inputs(x.Info(web[i]).Join) {
			next := x.flat(x.Argument(web[i], input))
			if u := next.Variable().Var(); x.Kind(u) == logic.Joined && x.Home(u) >= outermost && next.Constant().Low()%step == 0 {
				if !slices.Contains(web, u) {
					web = append(web, u)
				}
				continue
			}
			if !started {
				start, started = x.Argument(web[i], input), true
			}
			if k, constant := x.Sub(next, x.flat(start)).Int64(); !constant || k%step != 0 {
				return web, start, false
			}
		}
		if len(web) > maxCarriers {
			return web, start, false
		}
	}
	return web, start, !slices.ContainsFunc(web, func(u linear.Var) bool { return !x.Scope(start).Has(x.Home(u)) })
}

// leastStep returns what the steps of a counter, and of those that flow into it, are multiples of. It has the sign of its own step.
func (x *loops) leastStep(v linear.Var, step int64) int64 {
	web, _ := x.webOf(v, 1)
	least := step
	for _, u := range web {
		for input := range x.Inputs(x.Info(u).Join) {
			if next := x.flat(x.Argument(u, input)); slices.Contains(web, next.Variable().Var()) {
				least = gcdOf(least, next.Constant().Low())
			}
		}
	}
	return max(least, -least) * sideOf(step).sign()
}

// encloses reports whether one parameter is of a loop that has another's join inside it.
func (x *loops) encloses(outer, inner linear.Var) bool {
	return x.loopAt(x.Info(outer).Join).back >= 0 && x.Home(outer) < x.Home(inner)
}

// endsBy reports whether a loop tests a counter against a limit.
func (x *loops) endsBy(counter linear.Var, l loop) bool {
	return len(x.limits(counter, l)) > 0
}

// next returns the variable by which the next value of a parameter goes.
func (x *loops) next(v linear.Var, l loop) linear.Var {
	if x.stride(v, l).Valid() {
		return v
	}
	return x.top(x.flat(x.Argument(v, l.back)))
}

// maxTests is how many of the tests before a back edge are looked at.
const maxTests = 4

// tests returns the facts about a variable's next value that have been learnt within an iteration, by its end, latest first.
func (x *loops) tests(v linear.Var, l loop) (all []fact) {
	at, _ := x.Input(l.join, l.back)
	next := x.next(v, l)
	for r := floor; r < roles && next != 0; r++ {
		all = x.findAxioms(all, next, r, at)
	}
	all = slices.DeleteFunc(all, func(f fact) bool { return x.From(f) <= x.Home(v) })
	slices.SortFunc(all, func(f, g fact) int { return cmp.Or(cmp.Compare(x.From(g), x.From(f)), cmp.Compare(f, g)) })
	all = slices.Compact(all)
	return all[:min(len(all), maxTests)]
}

// limits returns what the tests before a back edge would say of a variable at the start of the next iteration.
func (x *loops) limits(v linear.Var, l loop) (all []form) {
	stride := x.drift(v)
	constant := stride != 0
	for _, test := range x.tests(v, l) {
		claim := x.Claim(test)
		limit := claim.Form
		towards := x.flat(limit).Coef(x.next(v, l)) > 0 != (stride > 0)
		switch {
		case claim.NonZero && !constant:
			continue
		case claim.NonZero && towards:
			limit = limit.Plus(-1)
		case claim.NonZero:
			limit = x.Scale(limit, -1).Plus(-1)
		case constant && !towards:
			continue
		}
		limit = x.rewound(limit, v, l)
		if limit.Valid() && len(all) < 3 {
			all = append(all, limit)
		}
	}
	return all
}

// outerLimit returns the limit of the whole loop, given that of a strip, which is the nearer of it and another. Otherwise it overflows.
func (x *loops) outerLimit(limit form, counter linear.Var) form {
	for i := range limit.Len() {
		t := limit.At(i)
		end := x.flat(x.Term(t.Var, 1)).Var()
		if x.Kind(end) != logic.Choice || !x.isExtreme(end, 1-sideOf(t.Coef)) {
			continue
		}
		var outer form
		least := x.Home(counter)
		for _, l := range x.problem.Lemmas(end) {
			arm := x.Scale(x.Add(l.Then, sideOf(t.Coef).sign(), x.Term(t.Var, 1)), sideOf(t.Coef).sign())
			if home := x.Home(x.top(arm)); home < least && arm.Coef(t.Var) == 0 {
				outer, least = arm, home
			}
		}
		start := x.top(x.flat(x.Argument(counter, 0)))
		if x.Kind(start) == logic.Joined && x.encloses(start, counter) && least < x.Home(start) && x.Home(start) < x.Home(end) {
			return x.Replace(limit, t, outer)
		}
	}
	return linear.Number(linear.Overflow())
}

// earlyLimit returns what a test of a variable plus a constant, on the way round, would say of the variable itself.
// That is the invariant of a loop that may skip ahead after its test. It overflows if there is no such test.
func (x *loops) earlyLimit(v linear.Var, l loop) form {
	fn, value, _ := x.problem.Origin(v)
	table, flow := x.guards.of(x.problem, fn), x.problem.Flow(fn)
	header := table.f.Instrs[value].Block
	for _, e := range table.entering(header) {
		for g := range table.holding(value, e, flow) {
			if g.offset > 0 && (g.cond == mir.Lt || g.cond == mir.ULt) && flow.Dominates(header, g.from) {
				return x.Sub(x.problem.Signed(fn, g.other), x.Term(v, 1)).Plus(-1)
			}
		}
	}
	return linear.Number(linear.Overflow())
}

// rewound returns what a form at a back edge is in terms of the next iteration's parameters. It overflows if that is unknown.
func (x *loops) rewound(f form, v linear.Var, l loop) form {
	if x.stride(v, l).Valid() {
		return x.Substitute(f, l.join, func(u linear.Var) form { return x.Sub(x.Term(u, 1), x.stride(u, l)) })
	}
	next, self := x.Argument(v, l.back), x.Term(v, 1)
	width := x.bitsOf(v)
	for _, signed := range [2]bool{true, false} {
		from, to := x.Read(next, width, signed), x.Read(self, width, signed)
		if top := x.top(from); top != 0 && f.Coef(top) != 0 && f.Coef(top)%from.Coef(top) == 0 {
			return x.Add(f, f.Coef(top)/from.Coef(top), x.Sub(to, from))
		}
	}
	return linear.Number(linear.Overflow())
}
