// Package pack turns the expressions of one iteration into expressions on vectors.
//
// It works back from the stores and reductions, asking each node for only as many
// low bytes as its user needs. An op is done in the lanes that its operands arrive
// in, or in wider ones if the user needs more and the node's range does not fit. In
//
//	out[i] = byte((int(a[i]) + int(b[i])) >> 1)
//
// the store asks for one byte of the shift, which needs nine bits of the sum. The
// sum lies in [0, 510], so it is done in 16-bit lanes, not 64, and then narrowed.
package pack

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

type packer struct {
	g    *expr.Graph
	plan *plan.Plan
	done [][4]expr.ID // for each node, its packed forms by the logarithm of their width
}

// Plan gives the stores, reductions and masks of a plan their packed nodes, and counts the uses of all nodes.
func Plan(p *plan.Plan) refusal.Reason {
	g := p.Graph
	k := packer{g: g, plan: p, done: make([][4]expr.ID, g.Len())}
	for i := range p.Stores {
		s := &p.Stores[i]
		if s.Stride == 0 { // A counter stays a scalar.
			continue
		}
		if s.Interleaved() {
			k.rows(s)
			continue
		}
		s.Node = k.lanes(s.Node, s.Lane())
		if s.Mask != expr.Always {
			s.Mask = k.lanes(s.Mask, s.Lane())
		}
	}
	p.Filter.Busy = k.maskIfVarying(p.Filter.Busy)
	for _, r := range p.Reductions {
		if !p.Sparse && !r.Scans {
			k.term(r)
		}
	}
	for i := range p.Segments {
		s := &p.Segments[i]
		s.Fails, s.Stays = k.maskIfVarying(s.Fails), k.maskIfVarying(s.Stays)
	}
	for i := range p.Loops {
		if l := &p.Loops[i]; l.Skipped {
			l.Entered = k.maskIfVarying(l.Entered)
		}
	}
	// A parameter of an inner loop needs its next value, which may need further parameters.
	for n := expr.None; n < g.Len(); n++ {
		if x := g.At(n); x.Packed && x.Op == expr.Carried {
			next := k.lanes(x.Next, x.Type.Size())
			g.At(n).Next = next
		}
	}
	countUses(p)
	return g.Reason()
}

func countUses(p *plan.Plan) {
	p.Uses = ssa.Zeroed(p.Uses, int(p.Graph.Len()))
	for _, s := range p.Stores {
		use(p, s.Node, s.Mask, s.Base)
		use(p, s.Vectors[:]...)
	}
	for _, r := range p.Params {
		use(p, r.Packed, r.Flag, r.Bit)
	}
	for _, s := range p.Segments {
		use(p, s.Fails, s.Stays)
		use(p, s.Tests...)
	}
	for _, l := range p.Loops {
		if l.Skipped {
			use(p, l.Entered)
		}
	}
	for _, o := range p.Overlaps {
		use(p, o.Other.Base)
	}
	for _, out := range p.LiveOut {
		use(p, out.Node)
	}
	for _, watch := range p.Filter.Watches {
		use(p, p.Loads[watch.Load].Base)
	}
	use(p, p.Latch, p.Filter.Busy)
}

// use counts a use of each node, and on the first also those of its operands.
func use(p *plan.Plan, nodes ...expr.ID) {
	for _, n := range nodes {
		useNode(p, n)
	}
}

func useNode(p *plan.Plan, n expr.ID) {
	p.Uses[n] = min(p.Uses[n]+1, 2)
	if x := p.Graph.At(n); p.Uses[n] == 1 {
		for _, operand := range [...]expr.ID{x.Args[0], x.Args[1], x.Args[2], x.Next} {
			useNode(p, operand)
		}
	}
}

func (k *packer) vector(o mir.Op, lane mir.Type, args ...expr.ID) expr.ID {
	key := expr.Key{Op: o, Type: lane, Packed: true}
	copy(key.Args[:], args)
	return k.g.Intern(key)
}

func (k *packer) filled(lane mir.Type, x int64) expr.ID {
	return k.g.Intern(expr.Key{Op: mir.Const, Type: lane, Packed: true, Imm: lane.Wrap(x)})
}

func (k *packer) vectorImm(o mir.Op, x expr.ID, y int64) expr.ID {
	lane := k.g.At(x).Type
	return k.vector(o, lane, x, k.filled(lane, y))
}

// placed returns a packed node that differs between vectors and belongs to a segment.
func (k *packer) placed(key expr.Key, segment int32) expr.ID {
	key.Packed = true
	n := k.g.Intern(key)
	if x := k.g.At(n); n != expr.None {
		x.Varying, x.Segment = true, segment
	}
	return n
}

// resize cuts or extends the lanes of a vector.
func (k *packer) resize(x expr.ID, width int, signed bool) expr.ID {
	from := k.g.At(x).Type.Size()
	switch {
	case from == width || x == expr.None:
		return x
	case from > width:
		return k.vector(mir.Narrow, expr.IntLane(width), x)
	}
	return k.vector(expr.Extension(from, signed), expr.IntLane(width), x)
}

func (k *packer) maskIfVarying(c expr.ID) expr.ID {
	if x := k.g.At(c); x.Varying {
		return k.lanes(c, int(x.Width))
	}
	return c
}

// term chooses the lanes in which the terms of a reduction are combined.
func (k *packer) term(r *plan.Param) {
	g, term := k.g, *k.g.At(r.Term)
	width, natural := term.Type.Size(), max(int(term.Width), expr.Fit(term.Range))
	r.LaneOp = r.Op
	if r.Flag != expr.None || r.Bit != expr.None || term.Type.IsFloat() {
		if term.Type == mir.Void {
			width = int(term.Width)
		}
		r.Packed = k.lanes(r.Term, width)
		return
	}
	if r.Wrap != mir.Nop {
		width = int(r.Wrap.Info().Width)
	}
	switch {
	case natural >= width:
	case r.Op == mir.Add && term.Range.Within(expr.LaneRange(1, false)):
		width, r.Bytewise = natural, true
	case expr.IsMinMax(r.Op) && !k.plan.BailsOut(): // so at least one term is seen, and the narrow identity never comes out
		width, r.LaneOp = natural, expr.MinMaxOp(expr.NarrowCond(r.Op.Order(), term.Range, natural))
	case r.Op == mir.Or || r.Op == mir.Xor:
		width = natural
	}
	r.Packed = k.lanes(r.Term, width)
	if x := g.At(r.Packed); r.Op == mir.Add && !r.Bytewise && x.Op == mir.Blend && g.Is(x.Args[1], 1) && g.Is(x.Args[2], 0) {
		r.Packed, r.LaneOp = x.Args[0], mir.Sub // a set lane of a mask is -1
	}
}

// lanes returns a vector of the low bytes of an integer or an address, of a float, or of the mask of a condition.
func (k *packer) lanes(n expr.ID, width int) expr.ID {
	g, slot := k.g, bits.TrailingZeros(uint(width))
	if g.Refused() {
		return expr.None
	}
	k.done = ssa.Extended(k.done, int(n)+1)
	if k.done[n][slot] == expr.None {
		x, packed, user := *g.At(n), expr.None, g.Pos
		g.Pos = x.Pos
		if x.Params != 0 {
			packed = k.running(n, width)
		}
		switch {
		case packed != expr.None:
		case x.Type == mir.Void:
			packed = k.condition(n, &x, width)
		case x.Type.IsFloat():
			packed = k.op(n, &x, x.Type)
		default:
			packed = k.integer(n, &x, width)
		}
		k.done[n][slot], g.Pos = packed, user
	}
	return k.done[n][slot]
}

// whole returns a node in lanes of its own type.
func (k *packer) whole(n expr.ID) expr.ID { return k.lanes(n, k.g.At(n).Type.Size()) }

// integer chooses the lanes in which the op of an integer is done.
func (k *packer) integer(n expr.ID, x *expr.Node, width int) expr.ID {
	natural := min(x.Type.Size(), max(int(x.Width), min(width, expr.Fit(x.Range))))
	switch {
	case !x.Varying || x.Op == expr.Affine:
		natural = width
	case x.Op == mir.Narrow || x.Op == mir.Address || x.Op.IsExtension() && width <= int(x.Op.Info().Width):
		return k.lanes(x.Args[0], width)
	case x.Op == mir.Mul && natural == 8 && width < 8:
		natural = 4
	}
	if natural != width {
		return k.resize(k.lanes(n, natural), width, x.Range.Low < 0)
	}
	return k.op(n, x, expr.IntLane(width))
}
