package prover

// The count of a vector loop is the least of many numbers, one for each test in the scalar loop, and an access needs just one of them.
// Searching the tree of minima for each access is slow, so it is taken apart once. For a[k+4*j] the code has
//
//	n = min(..., (len-k-1)>>2 + 1, ...)    and the guard k <u len
//
// from which comes the one fact len - u(k) + 3 - 4*n >= 0.

import (
	"slices"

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
		t.derive(bound)
	}
}

// replace descends from a bound through each of some facts that bound a variable from above. It reports whether those say all there is to say.
func (t *countTree) replace(bound fact, v linear.Var) (replaced bool) {
	source := v
	if t.Kind(v) == logic.Reading {
		source = t.Definition(v).Var()
	}
	if source == 0 || !t.isComputed(source) {
		above := t.byGuard(v)
		if above != 0 {
			t.descend(t.plus(bound, above))
		}
		return above != 0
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

// byGuard derives that an unsigned reading is at most a congruent number which some test has shown not to be negative, or returns 0.
func (t *countTree) byGuard(v linear.Var) fact {
	if t.Kind(v) != logic.Reading || !t.isUnsigned(v) {
		return 0
	}
	_, width := t.Bounds(v)
	self := t.Term(v, 1)
	word, top := t.Wrapped(self, width), t.top(t.flat(t.Definition(v)))
	var buffer [4 * (maxAxioms + 1)]fact
	tests := buffer[:0]
	for r := floor; r < unequal; r++ {
		tests = t.findAmongAxioms(tests, top, r, t.at, maxAxioms)
	}
	var best fact
	var excess int64
	for _, guard := range slices.Concat(t.guards, tests) {
		claim := t.Claim(guard)
		other := t.Wrapped(claim.Form, width)
		k := word.Constant().Low() - other.Constant().Low()
		if !claim.NonZero && other.Parallel(word) && claim.Form.Coef(v) == 0 && 0 <= k && k <= maxSpare && (best == 0 || k < excess) {
			best, excess = guard, k
		}
	}
	gap := t.Sub(t.Claim(best).Form.Plus(excess), self).Shifted(linear.Power(width)).Plus(-1)
	return t.Round(t.Sum(gap, 1, logic.Part{Fact: best, Weight: 1}), width)
}
