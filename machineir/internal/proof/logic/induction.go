package logic

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
)

// A JoinID names a join: a point at which control arrives from several inputs, each of which passes values to its parameters.
// The start of a block or of a function is one, and so are the end of a function and the point after a call.
type JoinID int32

type join struct {
	span   Span
	inputs []Point
	remote bool // whether the inputs are in other activations, so that a claim may speak only of its parameters
}

// Join adds a join that has no inputs yet.
func (t *Theory) Join(span Span, remote bool) JoinID {
	t.joins = append(t.joins, join{span: span, remote: remote})
	return JoinID(len(t.joins) - 1)
}

// AddInput adds an input to a join.
func (t *Theory) AddInput(j JoinID, at Point) { t.joins[j].inputs = append(t.joins[j].inputs, at) }

// Seal says that every join has all its inputs. Until then no rule of induction applies.
func (t *Theory) Seal() { t.sealed = true }

// JoinSpan returns the points that a join dominates, and whether its inputs are in other activations.
func (r *Rules) JoinSpan(j JoinID) (span Span, remote bool) {
	return r.joins[j].span, r.joins[j].remote
}

// Inputs returns the number of a join's inputs.
func (r *Rules) Inputs(j JoinID) int { return len(r.joins[j].inputs) }

// Input returns the point of an input, and whether it is a back edge.
func (r *Rules) Input(j JoinID, i int) (at Point, back bool) {
	at = r.joins[j].inputs[i]
	return at, !r.joins[j].remote && r.joins[j].span.Has(at)
}

// Argument returns what an input passes to a Joined variable. It overflows if there is no such input, as at the end of a function that never returns.
func (r *Rules) Argument(v linear.Var, input int) form {
	if input >= r.Inputs(r.vars[v].Join) {
		return linear.Number(linear.Overflow())
	}
	if !r.vars[v].Ghost {
		return r.argument(v, input)
	}
	if passed := r.ghosts[v]; input < len(passed) {
		return passed[input]
	}
	return linear.Number(linear.Overflow())
}

// Ghost adds a parameter to a join that the program does not have. It may be any integer.
func (r *Rules) Ghost(j JoinID) linear.Var {
	return r.declare(Info{Kind: Joined, Ghost: true, Join: j, Span: r.joins[j].span, Range: linear.Open()}).Var()
}

// Pass says, once, what each input passes to a ghost. Each form must have a value at its input.
func (r *Rules) Pass(ghost linear.Var, arguments []form) {
	inputs := r.joins[r.vars[ghost].Join].inputs
	for i, f := range arguments {
		if i >= len(inputs) || !r.Scope(f).Has(inputs[i]) {
			return
		}
	}
	if r.ghosts[ghost] == nil {
		r.ghosts[ghost] = slices.Clone(arguments)
	}
}

// Substitute returns f with the parameters of a join replaced, in readings and products too.
// The result overflows if f has any other variable that gets its value at the join or after it.
func (r *Rules) Substitute(f form, j JoinID, by func(linear.Var) form) form {
	result, at := f, r.joins[j].span.From
	for i := range f.Len() {
		t := f.At(i)
		var value form
		switch info := &r.vars[t.Var]; {
		case info.Kind == Joined && info.Join == j:
			value = by(t.Var)
		case info.Span.From < at && info.Span.Has(at) && !r.joins[j].remote:
			continue
		case info.Kind == Reading:
			value = r.Read(r.Substitute(info.Def, j, by), uint(info.Width), info.Signed)
		case info.Kind == Product:
			value = r.Multiply(r.Substitute(info.Def, j, by), r.Substitute(info.Else, j, by))
		default:
			return linear.Number(linear.Overflow())
		}
		result = r.Replace(result, t, value)
	}
	return result
}

// Before returns what a form at a join is in terms of the values at one of its inputs.
func (r *Rules) Before(f form, j JoinID, input int) form {
	return r.Substitute(f, j, func(v linear.Var) form { return r.Argument(v, input) })
}

// Speaks reports whether a form has only parameters of a join, and variables that have their values before it.
func (r *Rules) Speaks(f form, j JoinID) bool {
	return r.Substitute(f, j, func(linear.Var) form { return form{} }).Valid()
}

// Paths derives a claim at a join, given some literals, from a fact for each input that shows the same of what that input passes.
// Such a fact may need the literals too, as they read at its input.
func (r *Rules) Paths(c Claim, j JoinID, given Given, proofs []Fact) Fact {
	inputs := r.joins[j].inputs
	if !r.sealed || len(proofs) != len(inputs) || !r.Speaks(c.Form, j) || slices.ContainsFunc(given[:], func(l Literal) bool { return !r.Speaks(r.Meant(l).Form, j) }) {
		return 0
	}
	proofs = slices.Clone(proofs)
	for i, at := range inputs {
		needed := r.facts[proofs[i]].given
		for _, m := range needed {
			readsSo := func(l Literal) bool {
				return l != 0 && l > 0 == (m > 0) && r.Meant(l).NonZero == r.Meant(m).NonZero && r.Before(r.Meant(l).Form, j, i).Equal(r.Meant(m).Form)
			}
			if m != 0 && !slices.ContainsFunc(given[:], readsSo) {
				return 0
			}
		}
		if !r.Shows(proofs[i], Claim{r.Before(c.Form, j, i), c.NonZero}, at, needed) {
			return 0
		}
	}
	f := fact{Claim: c, span: r.joins[j].span}
	for _, l := range given {
		f.given, _ = f.given.With(l)
	}
	for _, proof := range proofs { // The prover may have abandoned one while it was asked for a range.
		f.needs, f.dead = max(f.needs, r.facts[proof].needs), f.dead || r.facts[proof].dead
	}
	return r.add(f)
}

type hypothesis struct {
	fact Fact
	join JoinID
}

// Suppose returns a claim about a join as a fact. It stays pending until Establish or Abandon, which take the latest first.
func (r *Rules) Suppose(c Claim, j JoinID) Fact {
	if !r.sealed || !r.Speaks(c.Form, j) {
		return 0
	}
	f := r.add(fact{Claim: c, span: r.joins[j].span, needs: Fact(len(r.facts))})
	r.pending = append(r.pending, hypothesis{f, j})
	return f
}

// Establish settles the latest hypothesis by induction, given a fact that shows it for each input. If one does not, it abandons it.
func (r *Rules) Establish(proofs []Fact) bool {
	h := r.pending[len(r.pending)-1]
	claim, inputs := r.facts[h.fact].Claim, r.joins[h.join].inputs
	for i, at := range inputs {
		before := Claim{r.Before(claim.Form, h.join, i), claim.NonZero}
		if r.Settled() || r.pending[len(r.pending)-1] != h { // The prover has used the rules while it was asked for a range.
			return false
		}
		if i >= len(proofs) || !r.Shows(proofs[i], before, at, Given{}) {
			r.Abandon()
			return false
		}
	}
	r.pending = r.pending[:len(r.pending)-1]
	return true
}

// Abandon withdraws the latest hypothesis, and every fact that may depend on it.
func (r *Rules) Abandon() {
	h := r.pending[len(r.pending)-1].fact
	r.pending = r.pending[:len(r.pending)-1]
	for i := range r.facts[h:] {
		f := &r.facts[int(h)+i]
		f.dead = f.dead || f.needs >= h
	}
}

// Settled reports whether no hypothesis is pending, so that every fact that is alive is true.
func (r *Rules) Settled() bool { return len(r.pending) == 0 }

// Define records that a Joined variable is congruent to a form modulo 2^width, if every input keeps that true on its face.
// The form may have no variable that has a definition.
func (r *Rules) Define(v linear.Var, def form, width uint) bool {
	if !r.sealed || width < 1 || width > 64 {
		return false
	}
	def = r.Wrapped(def, width)
	info, difference := r.vars[v], r.Sub(r.Term(v, 1), def)
	if info.Kind != Joined || info.Width != 0 || def.Coef(v) != 0 || r.hasCycle(v, def, map[linear.Var]bool{}) {
		return false
	}
	for i := range r.joins[info.Join].inputs {
		before := r.Substitute(difference, info.Join, func(u linear.Var) form { return r.expand(r.Argument(u, i), width, Reading) })
		if _, back := r.Input(info.Join, i); !r.IsMultiple(before, width) && !(back && r.IsMultiple(r.Sub(before, difference), width)) {
			return false
		}
	}
	r.vars[v].Width, r.vars[v].Def = uint8(width), def
	return true
}

// hasCycle reports whether a definition of v leads back to v through a reading of fewer bits, or a product.
func (r *Rules) hasCycle(v linear.Var, def form, seen map[linear.Var]bool) bool {
	for i := range def.Len() {
		u := def.At(i).Var
		if u == v {
			return true
		}
		if info := &r.vars[u]; (info.Width != 0 || info.Kind == Product) && !seen[u] {
			seen[u] = true
			if r.hasCycle(v, info.Def, seen) || r.hasCycle(v, info.Else, seen) {
				return true
			}
		}
	}
	return false
}

// Align records that some Joined and Choice variables are multiples of 2^n, if each one's inputs are then so on their face.
func (r *Rules) Align(vars []linear.Var, n uint) bool {
	if !r.sealed || n < 1 || n > 64 {
		return false
	}
	// The inputs are fetched first, as the prover must not run while the claim is only supposed.
	vars = slices.Clone(vars)
	var inputs []form
	for _, v := range vars {
		switch info := &r.vars[v]; info.Kind {
		case Choice:
			inputs = append(inputs, info.Def, info.Else)
		case Joined:
			for i := range r.joins[info.Join].inputs {
				inputs = append(inputs, r.Argument(v, i))
			}
		default:
			return false
		}
	}
	old := make([]uint8, len(vars))
	for i, v := range vars {
		old[i], r.vars[v].Zeros = r.vars[v].Zeros, max(r.vars[v].Zeros, uint8(n))
	}
	aligned := !slices.ContainsFunc(inputs, func(f form) bool { return !r.IsMultiple(f, n) })
	for i := len(vars) - 1; i >= 0 && !aligned; i-- {
		r.vars[vars[i]].Zeros = old[i]
	}
	return aligned
}
