package prover

// The search takes the variable of the goal that got its value last, and cancels it with a fact or replaces it
// by an end of its range, until the ranges show what is left. For 8*cap - 8*j - 64 in a vector loop that goes
//
//	8*cap - 8*end   by the invariant  end - j - 8 >= 0
//	8*cap - 8*len   by the lemma of end = len & -8
//	0               by  cap - len >= 0
//
// If that fails, it tries again with dearer means: induction, cases, products and inequations.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

const (
	maxSteps = 600 // in one search
	maxPath  = 28
)

// A step is a fact, or a guess that a variable equals its definition, in a sum.
type step struct {
	fact   fact
	flat   form
	weight int64
	scale  int64 // what all before it is multiplied by
}

// An option is a step that the search may take, and what would be left.
type option struct {
	step
	rest form
	cost int
}

// An effort says which means a search uses.
type effort uint8

const (
	knownFacts effort = iota
	usualInvariants
	allMeans
)

// A search is the state of one attempt at a goal.
type search struct {
	*Prover
	goal     form
	first    int // where its steps begin in path
	firstVar int // and its variables in used
	steps    int
	effort   effort
	firstEnd int // and its dead ends
	finishes int
	missed   bool // whether it has passed a parameter without seeking its invariants
	// accept, if not nil, lets the goal be replaced by a congruent one, and says whether that will do.
	accept func(fact) bool
}

func (p *Prover) search(goal form, accept func(fact) bool) (f fact) {
	flat := p.flat(goal)
	if !flat.Valid() {
		return 0
	}
	p.depth++
	s := search{Prover: p, goal: goal, first: len(p.path), firstVar: len(p.used), firstEnd: len(p.deadEnds), accept: accept}
	f = s.from(flat, goal, 1)
	if f == 0 && s.missed {
		s.steps, s.effort, p.deadEnds = 0, usualInvariants, p.deadEnds[:s.firstEnd]
		f = s.from(flat, goal, 1)
	}
	if f == 0 && !p.spent() {
		p.addAllLemmas()
		s.steps, s.effort, p.deadEnds = 0, allMeans, p.deadEnds[:s.firstEnd]
		f = s.from(flat, goal, 1)
	}
	p.depth, p.deadEnds = p.depth-1, p.deadEnds[:s.firstEnd]
	return f
}

// top returns the variable of a form that got its value last. If there is none, it returns none.
func (p *Prover) top(f form, none linear.Var) linear.Var {
	top, home := none, logic.Point(-1)
	for i := range f.Len() {
		v := f.At(i).Var
		if at := p.Home(v); at > home || at == home && p.Kind(top) != logic.Product {
			top, home = v, at
		}
	}
	return top
}

// from goes on with what is left of scale times the goal, both flat and as it really is.
func (s *search) from(rest, real form, scale int64) fact {
	for _, end := range s.deadEnds[s.firstEnd:] {
		if rest.Parallel(end) && rest.Constant().AtMost(end.Constant()) {
			return 0
		}
	}
	s.steps++
	s.fuel--
	s.budget--
	if s.Least(real).Plus(scale-1).NonNegative() || s.Least(rest).Plus(scale-1).NonNegative() {
		s.finishes++
		if f := s.finish(real, scale); f != 0 {
			return f
		}
	}
	x := s.top(rest, 0)
	if x == 0 || s.steps > maxSteps || s.spent() || len(s.path)-s.first > maxPath {
		return 0
	}
	c, finishes := rest.Coef(x), s.finishes
	s.used = append(s.used, x)
	f := s.cancel(x, c, rest, real, scale)
	s.used = s.used[:len(s.used)-1]
	if f == 0 && s.finishes == finishes && len(s.path) > s.first {
		s.deadEnds = append(s.deadEnds, rest)
	}
	return f
}

func (s *search) cancel(x linear.Var, c int64, rest, real form, scale int64) fact {
	s.addLemmas(x)
	if s.Kind(x) == logic.Joined && s.effort == knownFacts {
		s.missed = true
	} else if s.Kind(x) == logic.Joined {
		for i := range rest.Len() {
			if t := rest.At(i); s.Kind(t.Var) == logic.Joined && s.Home(t.Var) == s.Home(x) {
				s.explore(t.Var, t.Coef)
			}
		}
	}
	early := s.effort == allMeans && s.Kind(x) == logic.Choice && len(s.path) == s.first
	if early {
		if f := s.splitRest(x, rest, real, scale); f != 0 {
			return f
		}
	}
	if s.effort == allMeans {
		s.sharpen(x, c)
	}
	if s.conclusive[x] {
		s.applyLemmas(x, c)
	}
	if f := s.tryFacts(x, c, rest, real, scale); f != 0 {
		return f
	}
	// The far end of a word's range helps only a goal that is about wrapping.
	bound := s.Least(s.Term(x, c))
	worthwhile := linear.Of(-1<<62).AtMost(bound) || linear.Of(1<<56).AtMost(rest.Constant())
	if left := s.Add(rest, -c, s.Term(x, 1)).Shifted(bound); worthwhile && !s.isHopeless(left, scale) && left.Valid() {
		if f := s.from(left, real, scale); f != 0 {
			return f
		}
	}
	if s.effort != allMeans || s.spent() || early {
		return 0
	}
	return s.splitRest(x, rest, real, scale)
}

// splitRest derives what is left by induction or by cases.
func (s *search) splitRest(x linear.Var, rest, real form, scale int64) fact {
	divisor := gcd(rest)
	goal, _ := s.Split(rest.Plus(scale-1), divisor)
	if !goal.Parallel(s.divided(rest, divisor)) {
		goal, divisor = rest.Plus(scale-1), 1
	}
	if f := s.split(logic.Claim{Form: goal}, x); f != 0 {
		return s.take(option{step: step{f, goal, divisor, 1}, rest: s.Add(rest, -divisor, goal)}, real, scale)
	}
	return 0
}

// isHopeless reports whether what is left of a goal is below zero.
func (p *Prover) isHopeless(rest form, scale int64) bool {
	return p.Range(rest).High.AtMost(linear.Of(-scale))
}

func (p *Prover) divided(f form, d int64) form {
	q, _ := p.Split(f.Variable(), d)
	return q
}

func hasPositive(f form) bool {
	for i := range f.Len() {
		if f.At(i).Coef > 0 {
			return true
		}
	}
	return false
}

func (p *Prover) isLength(v linear.Var) bool {
	_, _, part := p.problem.Origin(v)
	return part == check.Length || part == check.Capacity
}

// isStuck reports whether nothing bounds a length from above but other lengths of which the same is true, and that are not in what is left of a goal.
func (p *Prover) isStuck(v linear.Var, rest form, depth int) bool {
	stuck := depth > 0 && rest.Coef(v) <= 0
	visit := func(e *entry) bool {
		leadsOn := true
		for i := range e.flat.Len() {
			if t := e.flat.At(i); t.Coef > 0 && p.isLength(t.Var) && e.flat.Len() == 2 && p.isStuck(t.Var, rest, depth-1) {
				leadsOn = false
			}
		}
		stuck = stuck && !leadsOn
		return stuck
	}
	if stuck {
		p.each(v, upper, visit)
		p.each(v, ceiling, visit)
	}
	return stuck
}

func gcd2(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}

// gcd returns the greatest common divisor of a form's coefficients, or 1.
func gcd(f form) (d int64) {
	for i := range f.Len() {
		d = gcd2(d, f.At(i).Coef)
	}
	return max(d, 1)
}

// tryFacts cancels a variable with each fact that can, the most promising first.
func (s *search) tryFacts(x linear.Var, c int64, rest, real form, scale int64) (found fact) {
	first, home := len(s.options), s.Home(x)
	consider := func(e *entry) bool {
		d := gcd2(c, e.flat.Coef(x))
		o := option{step: step{e.fact, e.flat, max(c, -c) / d, max(e.flat.Coef(x), -e.flat.Coef(x)) / d}}
		if o.scale <= 0 || o.scale > 1<<40/scale {
			return true
		}
		o.rest = s.Add(s.Scale(rest, o.scale), -o.weight, e.flat)
		o.cost = 2 * o.rest.Len()
		for i := range o.rest.Len() {
			v := o.rest.At(i).Var
			if slices.Contains(s.used[s.firstVar:], v) {
				return true
			}
			if s.Home(v) > home {
				o.cost += 5
			}
			if rest.Coef(v) == 0 && o.rest.At(i).Coef < 0 && s.isLength(v) {
				o.cost += 3
				if o.rest.Constant().AtMost(linear.Of(1<<20)) && s.isStuck(v, o.rest, 2) {
					return true
				}
			}
		}
		if !hasPositive(o.rest) && hasPositive(rest) {
			o.cost += 6
		}
		if s.Least(o.rest).Plus(scale*o.scale - 1).NonNegative() {
			o.cost = -8
		}
		for claim, i := s.Claim(e.fact).Form, 0; i < claim.Len(); i++ {
			if v := claim.At(i).Var; s.Kind(v) == logic.Reading && real.Coef(v) == 0 {
				o.cost++
			} else if s.Kind(v) == logic.Reading {
				o.cost -= 3
			}
		}
		repeats := func(other option) bool { return other.fact == o.fact && other.rest.Equal(o.rest) }
		if o.rest.Valid() && !s.isHopeless(o.rest, scale*o.scale) && !slices.ContainsFunc(s.options[first:], repeats) {
			s.options = append(s.options, o)
		}
		return true
	}
	if c > 0 {
		s.each(x, lower, consider)
		s.each(x, floor, consider)
	} else {
		s.each(x, upper, consider)
		s.each(x, ceiling, consider)
	}
	end := len(s.options)
	slices.SortStableFunc(s.options[first:], func(x, y option) int { return x.cost - y.cost })
	for i := first; i < end && found == 0 && s.steps <= maxSteps; i++ {
		found = s.take(s.options[i], real, scale)
	}
	s.options = s.options[:first]
	return found
}

func (s *search) take(o option, real form, scale int64) fact {
	real = s.Scale(real, o.scale)
	if o.fact != 0 {
		real = s.Add(real, -o.weight, s.Claim(o.fact).Form)
	}
	s.path = append(s.path, o.step)
	f := s.from(o.rest, real, scale*o.scale)
	s.path = s.path[:len(s.path)-1]
	return f
}

// finish derives the goal from the steps so far, if it can show that nothing in them wraps.
func (s *search) finish(real form, scale int64) fact {
	var buffer [8]logic.Part
	parts, flat, factor := buffer[:0], s.flat(real), int64(1)
	for _, st := range slices.Backward(s.path[s.first:]) {
		if st.fact != 0 {
			parts = append(parts, logic.Part{Fact: st.fact, Weight: st.weight * factor})
		} else {
			flat = s.Add(flat, -st.weight*factor, st.flat)
		}
		factor *= st.scale
	}
	goal, gap, facts := s.goal, s.Sub(real, flat), len(parts)
	switch {
	case s.accept != nil:
		if s.Least(real).Plus(scale - 1).NonNegative() {
			break
		}
		if scale != 1 || !s.Least(flat).NonNegative() {
			return 0
		}
		wide, narrow := s.separate(gap)
		goal, gap = s.Sub(goal, wide), narrow
		fallthrough
	case !s.Least(real).Plus(scale - 1).NonNegative():
		var exact bool
		parts, exact = s.exact(gap, parts)
		if !exact {
			return 0
		}
	}
	f := s.Sum(goal, scale, parts...)
	if f != 0 && s.accept != nil && !s.accept(f) {
		return 0
	}
	for i := 0; f != 0 && s.depth == 1 && s.Proved != nil && i < facts; i++ {
		s.reasons = append(s.reasons, parts[i].Fact)
	}
	return f
}

// applyLemmas derives those lemmas of a variable whose premises hold here.
func (p *Prover) applyLemmas(v linear.Var, c int64) {
	key := p.attempting(p.Term(v, c/max(c, -c)), 2)
	if p.failed[key] == p.goal {
		return
	}
	p.failed[key] = p.goal
	for i, l := range p.problem.Lemmas(v) {
		if len(l.If) == 0 || p.flat(l.Then).Coef(v) > 0 != (c > 0) {
			continue
		}
		var proofs []fact
		for _, premise := range l.If {
			proofs = append(proofs, p.prove(premise))
		}
		p.derive(p.problem.Apply(v, i, proofs...))
	}
}

// sharpen derives facts about a variable that take work: from inequations, and for a product from its factors.
func (p *Prover) sharpen(v linear.Var, c int64) {
	sign := c / max(c, -c)
	key := p.attempting(p.Term(v, sign), 3)
	if p.failed[key] == p.goal {
		return
	}
	p.failed[key] = p.goal
	var unequals []entry
	p.each(v, unequal, func(e *entry) bool {
		unequals = append(unequals, *e)
		return true
	})
	for _, e := range slices.Backward(unequals) {
		x := p.Claim(e.fact).Form
		if e.flat.Coef(v) > 0 != (c > 0) {
			x = p.Scale(x, -1)
		}
		p.derive(p.Strict(p.prove(x), e.fact))
		if u := p.Claim(e.fact).Form; u.Var() != 0 && sign > 0 {
			width := p.widthOf(u)
			u = p.Read(u, width, false)
			p.derive(p.Strict(p.Sum(u, 1), p.NonZero(u, e.fact, width)))
		}
	}
	if p.Kind(v) == logic.Product {
		info := p.Info(v)
		p.boundProduct(info.Def.Var(), info.Else, sign)
		p.boundProduct(info.Else.Var(), info.Def, sign)
	}
}

// widthOf returns the likely width of the word that a number was read from.
func (p *Prover) widthOf(f form) uint {
	if p.Range(f).Within(linear.OfWidth(32, true)) {
		return 32
	}
	return 64
}

// boundProduct multiplies the bounds of one factor by another whose sign is known.
func (p *Prover) boundProduct(x linear.Var, y form, sign int64) {
	factor := p.prove(y)
	if factor == 0 {
		factor, sign = p.prove(p.Scale(y, -1)), -sign
	}
	if factor == 0 {
		return
	}
	p.addLemmas(x)
	if p.Kind(x) == logic.Joined {
		p.explore(x, sign)
	}
	bounds := []form{p.Term(x, sign).Shifted(p.Least(p.Term(x, sign)).Neg())}
	if sign > 0 {
		bounds = append(bounds, p.Term(x, 1))
	}
	note := func(e *entry) bool {
		bounds = append(bounds, e.flat)
		return len(bounds) < 8
	}
	direction := role(max(-sign, 0))
	p.each(x, floor+direction, note)
	p.each(x, lower+direction, note)
	for _, bound := range bounds {
		if bound.Len() <= 3 {
			p.derive(p.Times(p.prove(bound), factor))
		}
	}
}
