package logic

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
)

// A Claim says that a form is at least zero, or that it is not zero.
type Claim struct {
	Form    form
	NonZero bool
}

// A Fact is a claim that is true at every point of a span, whenever some literals hold.
// There is no fact 0: a rule gives that if it does not apply, or is given it.
type Fact int32

// A Literal is a condition, or if negative its opposite. The literal 0 always holds.
type Literal int32

// Given is a set of literals.
type Given [8]Literal

// With returns the set with one more literal, if there is room.
func (g Given) With(l Literal) (Given, bool) {
	for i, other := range g {
		if other == l || other == 0 {
			g[i] = l
			return g, true
		}
	}
	return g, l == 0
}

// Without returns the set less a literal.
func (g Given) Without(l Literal) (rest Given) {
	for _, other := range g {
		if other != l {
			rest, _ = rest.With(other)
		}
	}
	return rest
}

// Implies reports whether every literal of h is in g.
func (g Given) Implies(h Given) bool {
	for _, l := range h {
		if l != 0 && !slices.Contains(g[:], l) {
			return false
		}
	}
	return true
}

type fact struct {
	Claim
	span  Span
	given Given
	needs Fact // the latest hypothesis that it may depend on
	dead  bool // whether a hypothesis that it may depend on has been abandoned
}

// A condition is a claim that may be true or false.
type condition struct {
	Claim
	span Span
}

func (r *Rules) add(f fact) Fact {
	if f.dead || !f.Form.Valid() {
		return 0
	}
	r.facts = append(r.facts, f)
	return Fact(len(r.facts) - 1)
}

// State adds a fact on the checker's word. It needs a literal, unless that is 0.
func (t *Theory) State(c Claim, span Span, given Literal) Fact {
	return t.add(fact{Claim: c, span: span, given: Given{given}})
}

// Claim returns what a fact says.
func (r *Rules) Claim(f Fact) Claim { return r.facts[f].Claim }

// Where returns the span of a fact, and the literals that it needs.
func (r *Rules) Where(f Fact) (Span, Given) { return r.facts[f].span, r.facts[f].given }

// From returns where the span of a fact starts.
func (r *Rules) From(f Fact) Point { return r.facts[f].span.From }

// Alive reports whether f is a fact, and has not been abandoned.
func (r *Rules) Alive(f Fact) bool { return !r.facts[f].dead }

// Holds reports whether a fact may be used at a point, given some literals.
func (r *Rules) Holds(f Fact, at Point, given Given) bool {
	x := &r.facts[f]
	return !x.dead && x.span.Has(at) && (x.given[0] == 0 || given.Implies(x.given))
}

// Shows reports whether a fact holds at a point, given some literals, and implies a claim on its face.
func (r *Rules) Shows(f Fact, c Claim, at Point, given Given) bool {
	return r.Holds(f, at, given) && r.facts[f].implies(c)
}

func (f *fact) implies(c Claim) bool {
	switch {
	case !f.NonZero && f.Form.Len() == 0 && !f.Form.Constant().NonNegative():
		return true // It is a contradiction.
	case f.NonZero || c.NonZero:
		return f.NonZero == c.NonZero && f.Form.Equal(c.Form)
	}
	return f.Form.Parallel(c.Form) && f.Form.Constant().AtMost(c.Form.Constant())
}

// rest makes f depend on a premise as well.
func (f *fact) rest(on *fact) {
	f.span, f.needs, f.dead = f.span.Meet(on.span), max(f.needs, on.needs), f.dead || on.dead
	for i := 0; i < len(on.given) && on.given[i] != 0; i++ {
		var fits bool
		f.given, fits = f.given.With(on.given[i])
		f.dead = f.dead || !fits
	}
}

// A Part is a fact with a weight.
type Part struct {
	Fact   Fact
	Weight int64
}

// Sum derives goal >= 0 if scale*goal, less a weighted sum of inequalities, is above -scale for all
// values in the ranges of its variables. With the scale 0 that is a contradiction.
func (r *Rules) Sum(goal form, scale int64, parts ...Part) Fact {
	f, left := fact{Claim: Claim{Form: goal}, span: Everywhere(), dead: scale < 0}, r.Scale(goal, scale)
	for _, p := range parts {
		premise := &r.facts[p.Fact]
		f.rest(premise)
		f.dead = f.dead || premise.NonZero || p.Weight < 0
		left = r.Add(left, -p.Weight, premise.Form)
	}
	f.dead = f.dead || !r.Least(left).Plus(scale-1).NonNegative()
	return r.add(f)
}

// Round lowers the form of an inequality to a multiple of 2^n, if the definitions show its remainder.
func (r *Rules) Round(premise Fact, n uint) Fact {
	f := r.facts[premise]
	if f.NonZero || n < 1 || n > 64 {
		return 0
	}
	wrapped := r.Wrapped(f.Form, n)
	if !wrapped.Valid() || r.Zeros(wrapped) < n {
		return 0
	}
	remainder := uint64(wrapped.Constant().Low()) & (1<<n - 1)
	f.Form, f.span = f.Form.Shifted(linear.Unsigned(remainder).Neg()), f.span.Meet(r.Scope(f.Form))
	return r.add(f)
}

// Times derives that the product of two forms that are at least zero is so too.
func (r *Rules) Times(x, y Fact) Fact {
	f := r.facts[x]
	if f.NonZero || r.facts[y].NonZero {
		return 0
	}
	f.rest(&r.facts[y])
	f.Form = r.Multiply(f.Form, r.facts[y].Form)
	return r.add(f)
}

// Strict derives x >= 1 from x >= 0, and from x != 0 or -x != 0.
func (r *Rules) Strict(atLeast, nonZero Fact) Fact {
	f, other := r.facts[atLeast], &r.facts[nonZero]
	if f.NonZero || !other.NonZero || !f.Form.Equal(other.Form) && !f.Form.Equal(r.Scale(other.Form, -1)) {
		return 0
	}
	f.rest(other)
	f.Form = f.Form.Plus(-1)
	return r.add(f)
}

// NonZero derives x != 0 from x >= 1 or x <= -1, or from y != 0 where y is too small to be a multiple of 2^n, and is congruent to x or -x.
func (r *Rules) NonZero(x form, premise Fact, n uint) Fact {
	f := r.facts[premise]
	follows := f.implies(Claim{Form: x.Plus(-1)}) || f.implies(Claim{Form: r.Scale(x, -1).Plus(-1)})
	if f.NonZero && 1 <= n && n <= 64 {
		most := linear.Power(n).Plus(-1)
		follows = r.Range(f.Form).Within(linear.Range{Low: most.Neg(), High: most}) && (r.IsMultiple(r.Sub(x, f.Form), n) || r.IsMultiple(r.Add(x, 1, f.Form), n))
		f.span = f.span.Meet(r.Scope(x)).Meet(r.Scope(f.Form))
	}
	f.Claim, f.dead = Claim{x, true}, f.dead || !follows
	return r.add(f)
}

// Condition returns a literal that holds when a claim is true.
func (r *Rules) Condition(c Claim) Literal {
	r.conditions = append(r.conditions, condition{c, r.Scope(c.Form)})
	return Literal(len(r.conditions) - 1)
}

// Meant returns the claim of a literal or of its opposite, whichever is positive.
func (r *Rules) Meant(l Literal) Claim { return r.conditions[max(l, -l)].Claim }

// Meaning returns the claims that are true just when a claim is, or is not. The second may be an empty one.
func (r *Rules) Meaning(c Claim, holds bool) [2]Claim {
	switch {
	case c.NonZero && !holds:
		return [2]Claim{{Form: c.Form}, {Form: r.Scale(c.Form, -1)}}
	case !holds:
		c.Form = r.Scale(c.Form, -1).Plus(-1)
	case c.NonZero && r.Least(c.Form).NonNegative():
		c = Claim{Form: c.Form.Plus(-1)}
	}
	return [2]Claim{c}
}

// Assume returns what a literal says, as facts that need it. The second may be 0.
func (r *Rules) Assume(l Literal) (facts [2]Fact) {
	c := r.conditions[max(l, -l)]
	for i, claim := range r.Meaning(c.Claim, l >= 0) {
		if i == 0 || !claim.Form.IsZero() {
			facts[i] = r.add(fact{Claim: claim, span: c.span, given: Given{l}})
		}
	}
	return facts
}

// Arm returns two inequalities that equate a Choice with one of its arms, and need its test or the opposite.
func (r *Rules) Arm(v linear.Var, l Literal) (facts [2]Fact) {
	info := &r.vars[v]
	if info.Kind != Choice || l != info.Test && l != -info.Test {
		return facts
	}
	arm := info.Def
	if l != info.Test {
		arm = info.Else
	}
	for i, claim := range r.Meaning(Claim{r.Sub(r.Term(v, 1), arm), true}, false) {
		facts[i] = r.add(fact{Claim: claim, span: info.Span, given: Given{l}})
	}
	return facts
}

// Cases derives a claim from one fact that shows it if a literal holds, and one that does if it does not.
func (r *Rules) Cases(c Claim, l Literal, yes, no Fact) Fact {
	f, other := r.facts[yes], r.facts[no]
	if l == 0 || !f.implies(c) || !other.implies(c) {
		return 0
	}
	f.Claim, f.given, other.given = c, f.given.Without(l), other.given.Without(-l)
	f.rest(&other)
	return r.add(f)
}

// Conclude adds a fact on the checker's word that it is true in a span wherever some forms are at least zero, which the proofs must show.
func (t *Theory) Conclude(c Claim, span Span, premises []form, proofs []Fact) Fact {
	f := fact{Claim: c, span: span, dead: len(proofs) != len(premises)}
	for i, proof := range proofs {
		f.rest(&t.facts[proof])
		f.dead = f.dead || !t.facts[proof].implies(Claim{Form: premises[i]})
	}
	return t.add(f)
}
