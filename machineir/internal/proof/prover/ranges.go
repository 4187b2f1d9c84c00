package prover

// Most of the work in a proof would go into showing that sums do not wrap. A parameter that has a narrow range from the start
// spares that: for i from 0 to 2^48, the checker takes i+8 for a number at once. It then asks for a proof that each input lies in the range.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
)

// A ranger reads the ranges of parameters off the tests that guard their inputs.
type ranger struct {
	*index
	nesting int
	// A length is guessed to have the range of one. These stay when the checker is run again.
	refuted map[place]int
}

// The search for a range gives up after so many steps, or where so many others wait for it.
const maxRangeSteps, maxRangeNesting = 200, 24

// maxRefuted is how many ranges may be wrong before no more are given.
const maxRefuted = 4

// Range implements check.Prover.
func (r *ranger) Range(fn int, v mir.Value) linear.Range {
	f := r.program.Funcs[fn]
	q := rangeQuery{ranger: r, fn: fn, f: f, block: f.Instrs[v].Block, all: linear.OfWidth(f.Type(v).Bits(), true)}
	refuted := r.refuted[place{fn, v}]
	if len(r.refuted) >= maxRefuted || refuted > 1 {
		return q.all
	}
	values := q.all
	q.of = r.guards.of(r.problem, fn)
	if refuted == 0 && r.nesting < maxRangeNesting && f.Instrs[v].Op == mir.Param {
		r.nesting++
		values = linear.Range{Low: q.ofParameter(v, below), High: q.ofParameter(v, above)}
		r.nesting--
	}
	switch {
	case !values.Low.AtMost(values.High):
		return q.all
	case q.of.flows.lengths[v] && !values.Within(linear.Between(0, check.MaxBytes)):
		return linear.Between(0, check.MaxBytes)
	case !values.Low.NonNegative() && f.Instrs[v].Op == mir.Param && q.countsUnsigned(v):
		return linear.OfWidth(f.Type(v).Bits(), false)
	}
	return values
}

// refute notes that a parameter's range was not proved. If that was narrower than a length's, it may still have that of one.
func (r *ranger) refute(at place, values linear.Range) {
	if r.refuted == nil {
		r.refuted = map[place]int{}
	}
	r.refuted[at]++
	if values == linear.Between(0, check.MaxBytes) {
		r.refuted[at]++
	}
}

// A rangeQuery is the search for the range of one parameter.
type rangeQuery struct {
	*ranger
	fn    int
	f     *mir.Func
	of    *guardTable
	block mir.BlockID
	all   linear.Range
	steps int
	path  [8]bound // the parameters whose bounds are being sought
	depth int
}

type bound struct {
	param mir.Value
	side  side
}

func endOn(r linear.Range, s side) linear.Int { return [2]linear.Int{r.Low, r.High}[s] }

// tighter returns the better of two bounds on a side.
func tighter(s side, x, y linear.Int) linear.Int {
	if x.AtMost(y) == (s == below) {
		return y
	}
	return x
}

// ofParameter returns a bound on a parameter. For one that is on the path it returns the far end, which is to suppose the result.
func (q *rangeQuery) ofParameter(v mir.Value, s side) linear.Int {
	result, worst := endOn(q.all, 1-s), endOn(q.all, s)
	for _, b := range q.path[:q.depth] {
		if b == (bound{v, s}) {
			return result
		}
	}
	b := q.f.Instrs[v].Block
	if q.depth == len(q.path) || b == 0 {
		return worst
	}
	q.path[q.depth] = bound{v, s}
	q.depth++
	flow, index := q.problem.Flow(q.fn), q.of.positions[v]
	for _, e := range q.of.entering(b) {
		walked := b == q.block && flow.Rank(e.from) < flow.Rank(b)
		result = tighter(1-s, result, q.onEdge(q.f.Blocks[e.from].End.Edges[e.index].Args[index], e, s, walked))
		if result == worst {
			break
		}
	}
	q.depth--
	return result
}

// countsUnsigned reports whether the ways to a parameter test it or the counter that they pass to it, and only as an unsigned number.
func (q *rangeQuery) countsUnsigned(v mir.Value) (unsigned bool) {
	flow := q.problem.Flow(q.fn)
	for _, e := range q.of.entering(q.block) {
		arg := q.f.Blocks[e.from].End.Edges[e.index].Args[q.of.positions[v]]
		counter, _ := baseOf(q.f, arg)
		if in := &q.f.Instrs[counter]; in.Op != mir.Param {
			counter = v
		}
		for g := range q.of.holding(counter, e, flow) {
			if !g.cond.IsUnsigned() {
				return false
			}
			unsigned = unsigned || g.index >= 0
		}
	}
	return unsigned
}

// isKnown reports whether a value is made before the parameter in question, and so does not depend on it.
func (q *rangeQuery) isKnown(v mir.Value) bool {
	in := &q.f.Instrs[v]
	return in.Op == mir.Const || in.Block != q.block && q.problem.Flow(q.fn).Dominates(in.Block, q.block)
}

func (q *rangeQuery) rangeOf(v mir.Value, known bool) linear.Range {
	if known {
		return q.index.Range(q.problem.Signed(q.fn, v))
	}
	return q.all
}

// onEdge returns a bound on a value where an edge is taken. If walked is set, the checker has passed the edge.
func (q *rangeQuery) onEdge(v mir.Value, e edge, s side, walked bool) linear.Int {
	known := walked || q.isKnown(v)
	best := endOn(q.rangeOf(v, known), s)
	base, offset := baseOf(q.f, v)
	q.steps++
	if q.f.Instrs[v].Op == mir.Const || q.steps > maxRangeSteps && !walked {
		return best
	}
	for g := range q.of.holding(base, e, q.problem.Flow(q.fn)) {
		values := q.allowedBy(g.cond, q.rangeOf(g.other, walked || q.isKnown(g.other)))
		values = linear.Range{Low: values.Low.Plus(offset - g.offset), High: values.High.Plus(offset - g.offset)}
		if values.Within(q.all) {
			best = tighter(s, best, endOn(values, s))
		}
	}
	if known || q.f.Instrs[base].Op != mir.Param || offset != 0 && sideOf(offset) != s {
		return best
	}
	// The value moves away from the bound on its base, unless it wraps.
	if offset != 0 {
		if far := q.onEdge(base, e, 1-s, false).Plus(offset); !(linear.Range{Low: far, High: far}).Within(q.all) {
			return best
		}
	}
	return tighter(s, best, q.ofParameter(base, s))
}

// allowedBy returns the signed values that stand in a relation to some number in a range.
func (q *rangeQuery) allowedBy(cond mir.Cond, other linear.Range) linear.Range {
	values := q.all
	switch cond {
	case mir.Eq:
		values = other
	case mir.Lt:
		values.High = other.High.Plus(-1)
	case mir.Le:
		values.High = other.High
	case mir.Gt:
		values.Low = other.Low.Plus(1)
	case mir.Ge:
		values.Low = other.Low
	case mir.ULt, mir.ULe:
		if other.Low.NonNegative() {
			values = linear.Range{High: other.High}
		}
		if other.Low.NonNegative() && cond == mir.ULt {
			values.High = values.High.Plus(-1)
		}
	}
	return values
}
