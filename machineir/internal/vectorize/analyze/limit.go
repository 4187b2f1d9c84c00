package analyze

import (
	"math"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A limiter is told each condition that an iteration must meet, and finds the
// cheapest way to make sure of it. In
//
//	for i := lo; i < hi; i++ { out[i] = x[i] / d; if x[i] == 0 { break } }
//
// the check d != 0 is uniform, and becomes a guard. The bounds checks and the loop's
// test are on a counter, and make the count min(hi, len(x), len(out)) - lo, with guards
// that no term is negative. Only x[i] != 0 is tested in the vector loop.
type limiter struct {
	g       *expr.Graph
	plan    *plan.Plan
	path    *path
	bounds  []bound   // those that are held back
	assumed []expr.ID // conditions on counters that hold throughout the vector loops
	peels   bool      // whether one of those needs a scalar iteration first

	reachesLength bool // whether the count is at most the limit of an unsigned test, as a length is

	aligns, couldAlign bool // whether counters are aligned to the step; whether that would change a node
}

// require notes that an iteration goes on only if a condition holds here.
// A condition on counters limits the count whether or not it is reached.
func (l *limiter) require(c expr.ID) {
	g, n := l.g, *l.g.At(c)
	switch {
	case c == expr.Always || g.Refused():
	case c == expr.Never:
		g.Refuse(refusal.TooShort)
	case !n.Varying && n.Segment == 0:
		l.plan.Guards = append(l.plan.Guards, plan.Guard{Holds: c})
	case n.Op == expr.Both:
		l.require(n.Args[0])
		l.require(n.Args[1])
	case n.Segment == 0 && (boundsCounter(g, c) || ordersCounters(g, c)):
		l.limitLater(n.Cond, n.Args[0], n.Args[1])
	case slices.ContainsFunc(l.plan.Loops, func(inner plan.Loop) bool { return inner.Diverges && inner.After != 0 }):
		g.Refuse(refusal.LateExit) // a later lane might never get here, though an earlier one was to leave
	case !n.Varying || boundsCounter(g, c) && n.Cond != mir.Ne:
		here := l.path.here()
		here.Tests = append(here.Tests, c)
	default:
		l.path.bailUnless(l.cheaper(c))
	}
}

// cheaper returns a condition that implies another, and that lanes can test in fewer steps.
func (l *limiter) cheaper(c expr.ID) expr.ID {
	if high := *l.g.At(l.g.ProductTest(c)); high.Varying && l.plan.Target >= plan.AVX2 {
		_, c = l.g.SplitProduct(high.Args[0], high.Args[1], high.Op == mir.MulHighS)
	}
	return c
}

// boundsCounter reports whether a condition relates a counter to a uniform bound.
func boundsCounter(g *expr.Graph, c expr.ID) bool {
	n := g.At(c)
	return n.Op == expr.Compare && g.At(n.Args[0]).Op == expr.Affine && !g.At(n.Args[1]).Varying && n.Cond != mir.Eq
}

// ordersCounters reports whether a condition orders two counters.
func ordersCounters(g *expr.Graph, c expr.ID) bool {
	n := g.At(c)
	return n.Op == expr.Compare && n.Cond > mir.Ne && g.At(n.Args[0]).Op == expr.Affine && g.At(n.Args[1]).Op == expr.Affine
}

// closes reports whether a condition on counters will come to an end, other than by one of them wrapping.
func closes(g *expr.Graph, cond mir.Cond, x, y expr.ID) bool {
	_, stride, _ := g.Parts(x)
	_, other, _ := g.Parts(y)
	return stride != other && plan.Approaches(cond, stride-other)
}

// untilWrap limits the iterations to those before an affine node wraps.
func (l *limiter) untilWrap(x expr.ID, unsigned bool) {
	t, cond, edge := l.g.At(x).Type, mir.Le, mir.MinS
	switch up := l.g.At(x).Imm > 0; {
	case up && unsigned:
		cond, edge = mir.ULe, mir.MinU
	case unsigned:
		cond, edge = mir.UGe, mir.MaxU
	case !up:
		cond, edge = mir.Ge, mir.MaxS
	}
	if t == mir.I64 && cond == mir.ULe {
		cond = mir.ULt // or the count itself could wrap
	}
	l.require(l.g.Relate(cond, x, l.g.Const(t, expr.Identity(edge, t))))
}

// maxCount is the most iterations that the vector loops run. So many records cannot wrap an address, or the extent in a test for overlap.
const maxCount = 1 << 48

// clamp keeps the count to maxCount, unless the length of an array that each iteration reaches does. It also shows the proof of safety at once that no counter wraps.
func (l *limiter) clamp() {
	l.flush()
	g, p := l.g, l.plan
	unmasked := func(a plan.Access) bool { return a.Stride != 0 && a.Mask == expr.Always }
	inArray := l.reachesLength && (slices.ContainsFunc(p.Stores, unmasked) || slices.ContainsFunc(p.Loads, unmasked))
	if !g.Refused() && !inArray && !g.At(p.Count).Range.Within(facts.Between(0, maxCount)) {
		p.Count = g.BinaryImm(mir.MinU, p.Count, maxCount)
	}
}

// leaveLast leaves the last iteration to the scalar loop.
func (l *limiter) leaveLast() {
	g, p := l.g, l.plan
	l.reachesLength = false
	if some := g.Relate(mir.UGt, p.Count, g.Const(mir.I64, 0)); some != expr.Always {
		p.Guards = append(p.Guards, plan.Guard{Holds: some})
	}
	p.Count = g.BinaryImm(mir.Sub, p.Count, 1)
}

// hoist notes that a load or a division comes before the vector loops, where it relies on the tests so far.
func (l *limiter) hoist() {
	l.flush()
	l.plan.Hoists, l.plan.Relied = true, len(l.plan.Guards)
}

// limit lowers the count to the iterations in which cond holds of the counter x and
// the bound y. It returns their number, if the condition closes.
func (l *limiter) limit(cond mir.Cond, x, y expr.ID) expr.ID {
	g, p := l.g, l.plan
	if g.Refused() {
		return expr.None
	}
	ends := closes(g, cond, x, y)
	from, stride, _ := g.Parts(x)
	to, other, _ := g.Parts(y)
	mayWrap := !ends || stride*other > 0 // the bound keeps a counter from wrapping only if it does not move away
	stride -= other
	switch first := g.Relate(cond, from, to); first {
	case expr.Never:
		g.Refuse(refusal.TooShort)
	case expr.Always:
	default:
		implied := expr.Abs(stride) == 1 && (cond == mir.Ne || cond == mir.ULt && stride == 1 && g.Is(from, 0))
		p.Guards = append(p.Guards, plan.Guard{Holds: first, Implied: implied})
	}
	for _, counter := range [...]expr.ID{x, y} {
		if mayWrap && g.At(counter).Op == expr.Affine {
			l.untilWrap(counter, cond.IsUnsigned())
		}
	}
	if !ends {
		return expr.None
	}
	if stride < 0 {
		from, to = to, from
	}
	n := g.Binary(mir.Sub, to, from)
	if g.At(n).Type == mir.I32 {
		n = g.Convert(mir.Ext32U, mir.I64, n)
	}
	if !cond.Holds(mir.I64, 0, 0) {
		n = g.BinaryImm(mir.Sub, n, 1)
	}
	n = g.BinaryImm(mir.Add, quotient(g, n, expr.Abs(stride)), 1)
	if p.Count == expr.None {
		p.Count = n
	} else if !hasOperand(g, mir.MinU, p.Count, n) {
		p.Count = g.Binary(mir.MinU, p.Count, n)
	}
	return n
}

// hasOperand reports whether a chain of minima or maxima already has an operand.
func hasOperand(g *expr.Graph, op mir.Op, chain, x expr.ID) bool {
	n := g.At(chain)
	return chain == x || n.Op == op && (hasOperand(g, op, n.Args[0], x) || hasOperand(g, op, n.Args[1], x))
}

// quotient divides a uniform unsigned node by a positive constant.
func quotient(g *expr.Graph, x expr.ID, by int64) expr.ID {
	if shift, ok := expr.Log2(by); ok {
		return g.BinaryImm(mir.ShrU, x, shift)
	}
	return g.BinaryImm(mir.DivU, x, by)
}

// The remaining methods make cheaper nodes than the graph's own constructors can, by requiring what they assume.

// assumeWithin returns the extension of a node from before the loop, and a guard sees to it that this changes nothing.
func (l *limiter) assumeWithin(x expr.ID, extend mir.Op) expr.ID {
	extended := l.g.Convert(extend, l.g.At(x).Type, x)
	l.require(l.g.Relate(mir.Eq, x, extended))
	return extended
}

// relate keeps a comparison of narrow data in narrow lanes. A bound that
// such data cannot reach is so unusual that the scalar loop may have it.
func (l *limiter) relate(cond mir.Cond, x, y expr.ID) expr.ID {
	cond, x, y = l.g.Orient(cond, x, y)
	a, b := l.g.At(x), l.g.At(y)
	if fit := expr.Fit(a.Range); a.Varying && !b.Varying && b.Segment == 0 && b.Op != mir.Const && !cond.IsFloat() && fit < expr.Fit(b.Range) {
		y = l.assumeWithin(y, expr.Extension(fit, a.Range.Low < 0))
	}
	c := l.g.Relate(cond, x, y)
	switch {
	case slices.Contains(l.assumed, c):
		return expr.Always
	case len(l.assumed) > 0 && slices.Contains(l.assumed, l.g.Not(c)):
		return expr.Never
	}
	return c
}

// convert keeps the extension of a 32-bit counter affine, and converts a counter to floats from 32 bits where the target must.
func (l *limiter) convert(o mir.Op, t mir.Type, x expr.ID) expr.ID {
	g := l.g
	switch n, extended := g.Follow(o, t, x, expr.None); {
	case extended:
		l.untilWrap(x, !o.Is(mir.Signed))
		return n
	case g.At(x).Op == expr.Affine && g.At(x).Type == mir.I64 && o == mir.IntToFloat && l.plan.Target < plan.AVX512:
		l.require(g.Relate(mir.Ge, x, g.Const(mir.I64, math.MinInt32)))
		l.require(g.Relate(mir.Le, x, g.Const(mir.I64, math.MaxInt32)))
		x = g.Convert(mir.Narrow, mir.I32, x)
	}
	return g.Convert(o, t, x)
}

// divide keeps a uniform division scalar, after making sure that it is defined.
func (l *limiter) divide(o mir.Op, x, y expr.ID) expr.ID {
	g, t := l.g, l.g.At(x).Type
	if g.At(x).Varying || g.At(y).Varying {
		return g.Divide(o, x, y)
	}
	l.require(g.Relate(mir.Ne, y, g.Const(t, 0)))
	if o.Is(mir.Signed) {
		l.require(g.Relate(mir.Ne, y, g.Const(t, -1)))
	}
	if g.At(y).Segment == 0 {
		l.hoist()
		return g.Make(o, t, x, y)
	}
	n := g.Intern(expr.Key{Op: o, Type: t, Args: [3]expr.ID{x, y}, Imm: int64(l.path.segment())})
	g.At(n).Segment = l.path.segment()
	return n
}
