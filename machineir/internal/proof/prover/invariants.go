package prover

import (
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// settled marks a search for invariants that rests on no hypothesis.
const settled fact = -1

// induct derives a claim at a join from the same claim at each input.
func (p *Prover) induct(c logic.Claim, j logic.JoinID) fact {
	for _, h := range p.open { // A claim that needs ever stronger ones is false.
		if other := p.Claim(h); other.NonZero == c.NonZero && other.Form.Parallel(c.Form) && p.merging == 0 {
			if c.NonZero && other.Form.Equal(c.Form) {
				return h
			}
			return 0
		}
	}
	key := p.attempting(c.Form, 6)
	key.at, key.given = logic.Point(j), logic.Given{}
	if p.failed[key] == p.goal || p.spent() {
		return 0
	}
	facts := p.inductAll(j, c)
	if facts == nil {
		p.failed[key] = p.goal
		return 0
	}
	return facts[0]
}

// inductAll derives several claims at a join, each with the help of all. It returns nil if one fails.
func (p *Prover) inductAll(j logic.JoinID, claims ...logic.Claim) (facts []fact) {
	at, given, first, ok := p.at, p.given, len(p.open), true
	for _, c := range claims {
		h := p.Suppose(c, j)
		ok = ok && h != 0
		if h != 0 {
			facts, p.open = append(facts, h), append(p.open, h)
			p.derive(h)
		}
	}
	budget, allowed := p.budget, guessBudget+inputBudget*p.Inputs(j)*len(claims)
	wraps, bounds := p.wrapDepth, p.boundDepth
	p.budget, p.wrapDepth, p.boundDepth = allowed, 0, 0
	p.depth++
	proofs := make([]fact, p.Inputs(j))
	for len(p.open) > first {
		c := p.Claim(p.open[len(p.open)-1])
		for i := 0; i < len(proofs) && ok; i++ {
			p.at, _ = p.Input(j, i)
			p.given = logic.Given{}
			proofs[i] = p.show(logic.Claim{Form: p.Before(c.Form, j, i), NonZero: c.NonZero})
			ok = proofs[i] != 0
			p.fuel--
		}
		if ok {
			ok = p.Establish(proofs)
		} else {
			p.Abandon()
		}
		p.open = p.open[:len(p.open)-1]
	}
	p.at, p.given, p.depth, p.wrapDepth, p.boundDepth = at, given, p.depth-1, wraps, bounds
	if !ok {
		p.budget += budget - allowed
		return nil
	}
	p.budget = budget
	return facts
}

func (p *Prover) invariant(f form, j logic.JoinID) bool {
	return p.Least(f).NonNegative() || f.Valid() && p.induct(logic.Claim{Form: f}, j) != 0
}

// explored reports whether invariants that bound a variable in a direction have been sought, and notes that they now have.
func (p *Prover) explored(v linear.Var, direction int) bool {
	mark := &p.variable(v).explored[direction]
	if *mark == settled || *mark > 0 && p.Alive(*mark) {
		return true
	}
	*mark = settled
	if len(p.open) > 0 {
		*mark = p.open[len(p.open)-1]
	}
	return false
}

// A loop is a join that has back edges.
type loop struct {
	join  logic.JoinID
	enter int // its one other input, or -1
	back  int // its first back edge, or -1 if it is no loop
}

func (p *Prover) loopAt(j logic.JoinID) loop {
	l, entries := loop{j, -1, -1}, 0
	for i := range p.Inputs(j) {
		if _, back := p.Input(j, i); !back {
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

// stride returns what a back edge adds to a variable, flat. It overflows unless that is the same in each iteration.
func (p *Prover) stride(v linear.Var, l loop) form {
	stride := p.Sub(p.flat(p.Argument(v, l.back)), p.Term(v, 1))
	if top := p.top(stride, 0); top != 0 && p.Home(top) >= p.Home(v) {
		return linear.Number(linear.Overflow())
	}
	return stride
}

// explore seeks the usual invariants of a parameter, which is wanted with a coefficient.
func (p *Prover) explore(v linear.Var, c int64) {
	direction := 0
	if c < 0 {
		direction = 1
	}
	if mark := p.variable(v).explored[direction]; mark == settled || mark > 0 && p.Alive(mark) {
		return
	}
	l := p.loopAt(p.Info(v).Join)
	_, _, part := p.problem.Origin(v)
	if l.back >= 0 && l.enter >= 0 && part == check.Itself && !p.explored(v, 2) { // An outer loop's invariants come first, as ours start from them.
		for start, i := p.flat(p.Argument(v, l.enter)), 0; i < start.Len(); i++ {
			if u := start.At(i).Var; p.Kind(u) == logic.Joined && p.loopAt(p.Info(u).Join).back >= 0 {
				p.explore(u, 1)
			}
		}
	}
	if p.explored(v, direction) || p.program.AsLowered && p.exploreView(v, l) {
		return
	}
	self := p.Term(v, 1)
	switch {
	case l.back < 0:
	case part == check.Itself:
		p.exploreCounter(v, l, c)
	case part == check.Position && p.follow(v, l):
	case l.enter >= 0 && c > 0 && part != check.Position && p.staysPut(v, l):
		p.invariant(p.Sub(self, p.Argument(v, l.enter)), l.join)
	}
	switch {
	case c < 0 || p.Info(v).Width != 0:
	case part == check.Size:
		p.exploreSize(v, l)
	case part == check.Position, part == check.Itself && l.back < 0:
		p.invariant(self, l.join)
	case part == check.Extent:
		x := p.problem.Parameter(l.join, p.problem.ParameterOf(v))
		p.inductAll(l.join, logic.Claim{Form: p.Add(self, -x.Type.Layout.Size, x.Position).Plus(-1)}, logic.Claim{Form: p.Add(self, -x.Type.Layout.Size, x.Size)})
	}
}

// staysPut reports whether every back edge passes a variable on unchanged, perhaps through a loop inside.
func (p *Prover) staysPut(v linear.Var, l loop) bool {
	for i := range p.Inputs(l.join) {
		next := p.Argument(v, i).Var()
		if next != v && p.Kind(next) == logic.Joined && p.Home(next) > p.Home(v) {
			next = p.Argument(next, max(p.loopAt(p.Info(next).Join).enter, 0)).Var()
		}
		if i != l.enter && next != v {
			return false
		}
	}
	return true
}

func (p *Prover) exploreCounter(v linear.Var, l loop, c int64) {
	self := p.Term(v, 1)
	stride, constant := p.stride(v, l).Int64()
	if !p.explored(v, 3) {
		tested := false
		for _, limit := range p.limits(v, l) {
			tested = p.invariant(limit, l.join) || tested
		}
		if !tested && p.Inputs(l.join) == 2 {
			p.follow(v, l)
		}
	}
	if constant && stride != 0 && stride > 0 != (c > 0) {
		return
	}
	if l.enter >= 0 && (constant || c > 0) && p.invariant(p.Scale(p.Sub(self, p.Argument(v, l.enter)), c/max(c, -c)), l.join) {
		return
	}
	if c > 0 {
		p.invariant(self, l.join)
	}
}

// tests returns the facts about a variable's next value that have been learnt within an iteration, by its end.
func (p *Prover) tests(v linear.Var, l loop) (all []entry) {
	at := p.at
	p.at, _ = p.Input(l.join, l.back)
	next := p.top(p.flat(p.Argument(v, l.back)), 0)
	if p.stride(v, l).Valid() {
		next = v
	}
	for r := range roles {
		p.each(next, r, func(e *entry) bool {
			if e.span.From > p.Home(v) && e.fact != 0 && !p.Least(p.Claim(e.fact).Form).NonNegative() {
				all = append(all, *e)
			}
			return true
		})
	}
	p.at = at
	slices.SortStableFunc(all, func(x, y entry) int { return int(y.span.From - x.span.From) })
	return all[:min(len(all), 4)]
}

// limits returns what the tests before a back edge would say of a variable at the start of the next iteration.
func (p *Prover) limits(v linear.Var, l loop) (all []form) {
	stride, constant := p.stride(v, l).Int64()
	for _, e := range p.tests(v, l) {
		claim := p.Claim(e.fact)
		limit := claim.Form
		towards := e.flat.Coef(v) > 0 != (stride > 0)
		switch {
		case claim.NonZero && !constant:
			continue
		case claim.NonZero && towards:
			limit = limit.Plus(-1)
		case claim.NonZero:
			limit = p.Scale(limit, -1).Plus(-1)
		case constant && !towards:
			continue
		}
		limit = p.rewound(limit, v, l)
		if limit.Valid() && len(all) < 3 {
			all = append(all, limit)
		}
	}
	return all
}

// rewound returns what a form at a back edge is in terms of the next iteration's parameters. It overflows if that is unknown.
func (p *Prover) rewound(f form, v linear.Var, l loop) form {
	if p.stride(v, l).Valid() {
		return p.Substitute(f, l.join, func(u linear.Var) form { return p.Sub(p.Term(u, 1), p.stride(u, l)) })
	}
	next, self := p.Argument(v, l.back), p.Term(v, 1)
	width := p.widthOf(self)
	for _, signed := range [2]bool{true, false} {
		from, to := p.Read(next, width, signed), p.Read(self, width, signed)
		if top := p.top(from, 0); top != 0 && f.Coef(top) != 0 && f.Coef(top)%from.Coef(top) == 0 {
			return p.Add(f, f.Coef(top)/from.Coef(top), p.Sub(to, from))
		}
	}
	return linear.Number(linear.Overflow())
}

// A tie says that a variable moves by stride whenever a counter moves by step.
type tie struct {
	counter linear.Var
	stride  form
	step    int64
}

// follow ties a variable that moves by the same amount in each iteration to the counter that the loop tests.
func (p *Prover) follow(v linear.Var, l loop) bool {
	stride := p.stride(v, l)
	if l.enter < 0 || stride.IsZero() {
		return false
	}
	if !stride.Valid() { // It may be what a loop inside has made of it, as in a loop of strips.
		next := p.flat(p.Argument(v, l.back))
		for i := range next.Len() {
			inner := next.At(i).Var
			if p.Kind(inner) != logic.Joined || p.Home(inner) <= p.Home(v) {
				continue
			}
			p.explore(inner, 1)
			if t, tied := p.ties[inner]; tied {
				start := p.Argument(t.counter, p.loopAt(p.Info(inner).Join).enter)
				t.counter = start.Var()
				return t.counter != 0 && p.Home(t.counter) == p.Home(v) && p.tie(v, t, l)
			}
		}
		return false
	}
	for i := range min(p.problem.Parameters(l.join), 32) {
		counter := p.problem.Parameter(l.join, i).Word.Var()
		if counter == 0 || counter == v || p.Kind(counter) != logic.Joined || p.Info(counter).Width != 0 {
			continue
		}
		step, constant := p.stride(counter, l).Int64()
		if constant && step != 0 && -1<<31 < step && step < 1<<31 && len(p.limits(counter, l)) > 0 && p.tie(v, tie{counter, stride, step}, l) {
			return true
		}
	}
	return false
}

func (p *Prover) tie(v linear.Var, t tie, l loop) bool {
	if p.ties == nil {
		p.ties = map[linear.Var]tie{}
	}
	p.ties[v] = t
	moved, count := p.Sub(p.Term(v, 1), p.Argument(v, l.enter)), p.Sub(p.Term(t.counter, 1), p.Argument(t.counter, l.enter))
	if t.step < 0 {
		t.step, count = -t.step, p.Scale(count, -1)
	}
	if ratio, rest := p.Split(t.stride, t.step); rest.IsZero() && p.Define(v, p.Add(p.Argument(v, l.enter), 1, p.Multiply(ratio, p.flat(count)))) {
		difference, span := p.flat(p.Sub(p.Term(v, 1), p.Info(v).Def)), p.Info(v).Span
		p.addEntries(0, difference, false, span, p.addDerived)
		p.addEntries(0, p.Scale(difference, -1), false, span, p.addDerived)
		return true
	}
	difference := p.Sub(p.Scale(moved, t.step), p.Multiply(t.stride, count))
	return p.inductAll(l.join, logic.Claim{Form: difference}, logic.Claim{Form: p.Scale(difference, -1)}) != nil
}

// exploreView shows that a view whose words are parameters side by side is valid, as a hint says. It reports whether v is one of those.
func (p *Prover) exploreView(v linear.Var, l loop) bool {
	at := p.problem.ParameterOf(v)
	for i := max(at-2, 0); i <= at+1 && i < p.problem.Parameters(l.join) && at >= 0; i++ {
		if !p.problem.IsPointer(l.join, i) {
			continue
		}
		x := p.problem.Parameter(l.join, i)
		cell := p.hint(x.Func, x.Value)
		if cell == nil {
			continue
		}
		first, words := i, int(cell.Size()/8)
		if cell.Kind() == op.Interface {
			first--
		}
		if first < 0 || at < first || at >= first+words || first+words > p.problem.Parameters(l.join) {
			continue
		}
		if p.explored(x.Size.Var(), 2) {
			return true
		}
		word := func(k int) form { return p.problem.Parameter(l.join, first+k).Word }
		room, unit := p.Sub(x.Size, x.Position), p.problem.Layouts().Target(cell).Count
		var claims []form
		switch cell.Kind() {
		case op.Interface:
			claims = []form{p.Sub(x.Size, word(0)), p.Sub(word(0), x.Size)}
		case op.Ref, op.Opaque:
			claims = []form{x.Position, p.Add(room, -unit, x.NonNil)}
		default:
			claims = []form{x.Position, word(1), p.Sub(word(words-1), word(1)), p.Add(room, -unit, word(words-1))}
		}
		if p.problem.Program().Managed {
			claims = append(claims, p.Add(p.problem.ExtentOf(l.join, i), -x.Type.Layout.Size, x.Position).Plus(-1))
			claims = append(claims, p.Add(p.problem.ExtentOf(l.join, i), -x.Type.Layout.Size, x.Size))
		}
		var wanted []logic.Claim
		for _, claim := range claims {
			if !p.Least(claim).NonNegative() {
				wanted = append(wanted, logic.Claim{Form: claim})
			}
		}
		return p.inductAll(l.join, wanted...) != nil
	}
	return false
}

// maxCompanions is how many of a join's integers are tried as the length of one of its pointers.
const maxCompanions = 6

// exploreSize seeks the number that tells how far a merged pointer reaches, or which type it has.
func (p *Prover) exploreSize(v linear.Var, l loop) {
	at := p.problem.ParameterOf(v)
	if at < 0 || l.back >= 0 && p.Info(p.top(p.problem.Parameter(l.join, at).Position, 0)).Width != 0 {
		return
	}
	x := p.problem.Parameter(l.join, at)
	room, unit := p.Sub(x.Size, x.Position), p.units[place{x.Func, x.Value}]
	tried := 0
	for d := 1; d <= 64 && tried < maxCompanions; d++ {
		i := at + (d+1)/2*(d%2*2-1)
		if i < 0 || i >= p.problem.Parameters(l.join) || p.problem.IsPointer(l.join, i) {
			continue
		}
		word := p.problem.Parameter(l.join, i).Word
		tried++
		if x.Type.Layout.IsInterface() {
			if p.inductAll(l.join, logic.Claim{Form: p.Sub(x.Size, word)}, logic.Claim{Form: p.Sub(word, x.Size)}) != nil {
				return
			}
		} else if unit > 0 && p.isBounded(word.Var()) {
			if p.invariant(p.Add(room, -unit, word), l.join) {
				p.invariant(word, l.join)
				return
			}
		}
	}
	if unit > 0 && p.isBounded(x.NonNil.Var()) {
		p.invariant(p.Add(room, -unit, x.NonNil), l.join)
	}
}

// isBounded reports whether a test anywhere has bounded a variable from below, as a bounds check does a length.
func (p *Prover) isBounded(v linear.Var) bool {
	has := func(r role) bool {
		key := int(v)*int(roles) + int(r)
		return key+1 < len(p.starts) && p.starts[key] < p.starts[key+1]
	}
	return v != 0 && (has(floor) || has(lower) || has(unequal))
}
