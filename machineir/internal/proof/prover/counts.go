package prover

// The count of a vector loop is the least of many numbers, one for each test in the scalar loop, and an access needs just one of them.
// Searching the tree of minima for each access is slow, so it is taken apart once. For a[k+4*j] the code has
//
//	n = min(..., (len-k-1)>>2 + 1, ...)    and the guard k <u len
//
// from which comes the one fact len - u(k) + 3 - 4*n >= 0.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// maxCountNodes bounds the size of such a tree.
const maxCountNodes = 256

// A countTree lists the bounds of one count.
type countTree struct {
	*index
	count  linear.Var
	at     logic.Point // where the count has been tested
	guards []fact      // what has been derived from that
	nodes  int
}

// descend takes a bound on the count, and lists those that come of replacing its last variable by what that cannot exceed.
func (t *countTree) descend(bound fact) {
	claim := t.Claim(bound).Form
	v := t.top(t.Add(claim, -claim.Coef(t.count), t.Term(t.count, 1)))
	t.nodes++
	if bound == 0 || claim.Coef(v) != 1 || t.nodes > maxCountNodes || !t.replace(bound, v) {
		t.spread(bound)
	}
}

// spread lists a bound or, if it is from the greatest of several starts, one from each of those.
func (t *countTree) spread(bound fact) {
	claim, spread := t.Claim(bound).Form, false
	t.nodes++
	for i := 0; i < claim.Len() && !spread && t.nodes <= maxCountNodes; i++ {
		v := claim.At(i).Var
		source := t.sourceOf(v)
		if claim.At(i).Coef != -1 || v == t.count || source == 0 || !t.isExtreme(source, below) {
			continue
		}
		for k, l := range t.problem.Lemmas(source) {
			if l.Then.Coef(v) == 1 && len(l.If) == 0 {
				t.spread(t.plus(bound, t.problem.Apply(source, k)))
				spread = true
			}
		}
	}
	if !spread {
		t.derive(bound)
	}
}

// sourceOf returns the variable that one is, or is a reading of. If it is a reading of a sum, that is 0.
func (a *algebra) sourceOf(v linear.Var) linear.Var {
	if a.Kind(v) == logic.Reading {
		return a.Definition(v).Var()
	}
	return v
}

// replace descends from a bound through each of some facts that bound a variable from above. It reports whether those say all there is to say.
func (t *countTree) replace(bound fact, v linear.Var) (replaced bool) {
	source := t.sourceOf(v)
	if source == 0 || !t.isComputed(source) {
		guarded, tested := t.byGuard(v, t.at, t.guards), t.byGuard(v, t.at, nil) // An iteration before the vector loop may have made its own test.
		if guarded != 0 {
			t.descend(t.plus(bound, guarded))
		}
		if tested != 0 && !t.Claim(tested).Form.Equal(t.Claim(guarded).Form) {
			t.descend(t.plus(bound, tested))
		}
		return guarded != 0
	}
	for i, l := range t.problem.Lemmas(source) {
		divisor := -l.Then.Coef(v)
		if divisor < 2 && (divisor < 1 || !t.isExtreme(source, above)) || replaced && divisor > 1 {
			continue
		}
		var proofs []fact
		for _, premise := range l.If {
			proofs = append(proofs, t.Sum(premise, 1))
		}
		if lemma := t.problem.Apply(source, i, proofs...); lemma != 0 {
			sum := t.Add(l.Then, divisor, t.Claim(bound).Form)
			t.descend(t.Sum(sum, 1, logic.Part{Fact: bound, Weight: divisor}, logic.Part{Fact: lemma, Weight: 1}))
			replaced = true
		}
	}
	return replaced
}

// byGuard derives that a reading is at most a congruent number which is not negative, by one of some guards or else by a test. Otherwise it returns 0.
func (x *index) byGuard(v linear.Var, at logic.Point, guards []fact) fact {
	if x.Kind(v) != logic.Reading {
		return 0
	}
	_, width := x.Bounds(v)
	self, top := x.Term(v, 1), v
	for x.Kind(top) == logic.Reading {
		top = x.top(x.Definition(top))
	}
	word := x.Wrapped(self, width)
	var buffer [4 * (maxAxioms + 1)]fact
	tests := buffer[:0]
	for r := floor; r < unequal; r++ {
		tests = x.findAmongAxioms(tests, top, r, at, maxAxioms)
	}
	var best fact
	var excess int64
	for i, guard := range slices.Concat(guards, tests) {
		if i == len(guards) && best != 0 {
			break
		}
		claim := x.Claim(guard)
		other := x.Wrapped(claim.Form, width)
		k := word.Constant().Low() - other.Constant().Low()
		if !claim.NonZero && other.Parallel(word) && claim.Form.Coef(v) == 0 && 0 <= k && k <= maxSpare && (best == 0 || k < excess) {
			best, excess = guard, k
		}
	}
	return x.roundGap(x.Sub(x.Claim(best).Form.Plus(excess), self), width, best)
}

// plainPremises appends the facts about an enabled lane. That of a masked tail, lane < i8(n-j), becomes lane < n-j by the test j < n.
func (x *index) plainPremises(all []fact, g *check.Goal) []fact {
	for _, f := range g.Premises {
		if c := x.Claim(f); !c.NonZero && c.Form.Len() == 2 {
			for _, t := range [2]linear.Term{c.Form.At(0), c.Form.At(1)} {
				if _, width := x.Bounds(t.Var); t.Coef == 1 && width < 64 {
					f = cmp.Or(x.plus(f, x.byGuard(t.Var, g.At, nil)), f)
				}
			}
		}
		all = append(all, f)
	}
	return all
}
