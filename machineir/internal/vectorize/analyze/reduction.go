package analyze

import (
	"math"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// The term of a reduction is its next value with the op's identity in the place
// of the parameter, which is valid if only that op and choices lie between them:
//
//	next = Choice(x > 0, (sum + x) + 1, sum)   has the op Add and
//	term = Choice(x > 0, x + 1, 0)

// findReduction finds the op and the term of a parameter that is no counter, given its next value.
func findReduction(l *limiter, r *plan.Param, next expr.ID) {
	g, float := l.g, l.g.At(r.Node).Type.IsFloat()
	if isFlag(g, r, next) {
		setFlag(l.plan, r, next)
		return
	}
	r.Op = reducer(g, r.Node, next)
	switch {
	case r.Op == mir.Nop, picksFloat(r.Op) && len(l.plan.Stores) > 0:
		g.Refuse(refusal.Recurrence)
	case float && (r.Op == mir.Add || r.Op == mir.Mul):
		g.Refuse(refusal.FloatOrder)
	case float && !picksFloat(r.Op) && r.Op != expr.Minimum && r.Op != expr.Maximum:
		g.Refuse(refusal.Recurrence)
	}
	if g.Refused() {
		return
	}
	m := matcher{g: g, r: r, terms: make([]term, next+1)}
	r.After, r.Term = next, m.term(next, false)
	findBit(l.plan, r)
	if r.Wrap != mir.Nop {
		if expr.IsMinMax(r.Op) || m.unwrapped {
			g.Refuse(refusal.Recurrence)
		}
		l.assumeWithin(g.At(r.Node).Args[0], r.Wrap)
	}
}

// findBit notes a reduction that gathers a bit from each iteration, as word |= bit << i does.
// The bits of a vector iteration are distinct, so they can be combined before they are applied.
func findBit(p *plan.Plan, r *plan.Param) {
	g, x := p.Graph, p.Graph.At(r.Term).Key
	if x.Op != expr.Choice || r.Op != mir.Or && r.Op != mir.Xor && r.Op != mir.Add || r.Wrap != mir.Nop || p.Direction < 0 {
		return
	}
	holds, power, zero := x.Args[0], x.Args[1], x.Args[2]
	if g.Is(power, 0) {
		holds, power, zero = g.Not(holds), zero, power
	}
	if at := g.At(g.At(power).Args[1]); g.IsPower(power) && g.Is(zero, 0) && at.Op == expr.Affine && at.Imm == 1 && at.Segment == 0 && g.At(holds).Varying {
		r.Term, r.Bit, p.MaxStep = holds, at.Args[0], min(p.MaxStep, int64(x.Type.Bits()))
	}
}

// isFlag reports whether a parameter is set, on some condition, to a counter or to an integer from before the loop.
// Such a pointer may have a length beside it, and the proof of safety would not see that both are set on one condition.
func isFlag(g *expr.Graph, r *plan.Param, next expr.ID) bool {
	x := g.At(next)
	if x.Op != expr.Choice || x.Type.IsFloat() || x.Args[1] != r.Node && x.Args[2] != r.Node {
		return false
	}
	flag := x.Args[1] + x.Args[2] - r.Node
	_, _, affine := g.Parts(flag)
	return affine && g.At(flag).Segment == 0 && (x.Type.IsInt() || g.At(flag).Varying)
}

func setFlag(p *plan.Plan, r *plan.Param, next expr.ID) {
	g, x := p.Graph, p.Graph.At(next).Key
	r.Op, r.Term, r.Flag = mir.Or, x.Args[0], x.Args[1]
	if r.Flag == r.Node {
		r.Term, r.Flag = g.Not(r.Term), x.Args[2]
	}
	if g.At(r.Flag).Varying { // the last iteration to set it counts
		r.Op, r.Term = mir.MaxS, g.Choose(r.Term, g.Affine(g.Const(mir.I32, 1), 1), g.Const(mir.I32, 0))
		p.Count = g.BinaryImm(mir.MinU, p.Count, math.MaxInt32)
	}
}

// picksFloat reports whether an op picks one of two floats by a comparison, so that the order of its operands matters.
func picksFloat(o mir.Op) bool { return o == mir.FMin || o == mir.FMax }

// reducer returns the first associative op on the way from a node to a parameter, or Nop.
func reducer(g *expr.Graph, param, n expr.ID) mir.Op {
	switch x := g.At(n); x.Op {
	case mir.Sub:
		return mir.Add
	case mir.Add, mir.Mul, mir.And, mir.Or, mir.Xor, mir.MinS, mir.MinU, mir.MaxS, mir.MaxU, mir.FMin, mir.FMax, expr.Minimum, expr.Maximum:
		return x.Op
	case expr.Choice:
		if x.Args[1] == param {
			return reducer(g, param, x.Args[2])
		}
		return reducer(g, param, x.Args[1])
	default:
		if x.Op.IsExtension() {
			return reducer(g, param, x.Args[0])
		}
		return mir.Nop
	}
}

// A matcher finds the term of one reduction.
type matcher struct {
	g         *expr.Graph
	r         *plan.Param
	terms     []term // by node
	unwrapped bool   // whether some path changes the parameter without an extension after it
}

type term struct {
	node    expr.ID
	wrapped bool // whether it was worked out only under an extension
}

func (m *matcher) depends(n expr.ID) bool { return m.g.At(n).Params&m.g.At(m.r.Node).Params != 0 }

// term returns what a node combines the parameter with. wrapped is whether an extension follows.
func (m *matcher) term(n expr.ID, wrapped bool) expr.ID {
	g, r, x, t := m.g, m.r, m.g.At(n).Key, m.g.At(m.r.Node).Type
	combines := x.Op == r.Op || x.Op == mir.Sub && r.Op == mir.Add
	m.unwrapped = m.unwrapped || combines && !wrapped
	var result expr.ID
	switch a, b, known := x.Args[0], x.Args[1], m.terms[n]; {
	case g.Refused() || known.node != expr.None && (wrapped || !known.wrapped):
		return known.node
	case n == r.Node:
		result = g.Const(t, expr.Identity(r.Op, t))
	case !m.depends(n) || x.Type != t:
		return g.Refuse(refusal.Recurrence)
	case x.Op == expr.Choice && !m.depends(a):
		result = g.Choose(a, m.term(b, wrapped), m.term(x.Args[2], wrapped))
	case x.Op.IsExtension() && (r.Wrap == mir.Nop || r.Wrap == x.Op):
		r.Wrap = x.Op
		result = m.term(a, true)
	case combines && !m.depends(b) && !picksFloat(x.Op):
		result = combine(g, x.Op, m.term(a, wrapped), b)
	case combines && !m.depends(a) && x.Op != mir.Sub:
		result = combine(g, x.Op, m.term(b, wrapped), a)
	default:
		return g.Refuse(refusal.Recurrence)
	}
	m.terms[n] = term{result, wrapped}
	return result
}

func combine(g *expr.Graph, o mir.Op, term, y expr.ID) expr.ID {
	if picksFloat(o) {
		return g.Binary(o, y, term) // which is never a NaN
	}
	if o != mir.Sub && g.Is(term, expr.Identity(o, g.At(y).Type)) {
		return y
	}
	return g.Binary(o, term, y)
}
