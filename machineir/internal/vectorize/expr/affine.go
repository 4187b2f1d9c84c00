package expr

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
)

// An integer or a pointer that changes by a constant from one iteration to the next is kept
// as one Affine node, and a constant term is kept outermost in its start. So
// addresses that differ by a constant have the same base. With i = Affine(i0, 1),
//
//	x + 4*(i+1)   becomes   Affine((x + 4*i0) + 4, 4)
//
// Package ssa finds the counters that this starts from, and package affine says which ops keep a stride.

// Affine returns start + stride*j.
func (g *Graph) Affine(start ID, stride int64) ID {
	if stride == 0 {
		return start
	}
	n := g.Intern(Key{Op: Affine, Type: g.At(start).Type, Args: [3]ID{start}, Imm: stride})
	if n != None {
		g.At(n).Varying, g.At(n).Indexed = true, true
	}
	return n
}

// Parts returns the start and stride of a node that is affine or uniform.
func (g *Graph) Parts(n ID) (start ID, stride int64, ok bool) {
	if x := g.At(n); x.Op == Affine {
		return x.Args[0], x.Imm, true
	}
	return n, 0, !g.At(n).Varying
}

// Split separates the constant term of a node from the rest, which may be None for an integer.
func (g *Graph) Split(n ID) (base ID, offset int64) {
	x := g.At(n)
	if x.Op == mir.Const && x.Type != mir.Ptr {
		return None, x.Imm
	}
	if k, ok := g.Known(x.Args[1]); ok && x.Op.IsAdd() {
		return x.Args[0], k
	}
	return n, 0
}

// join undoes Split.
func (g *Graph) join(t mir.Type, base ID, offset int64) ID {
	switch {
	case base == None:
		return g.Const(t, offset)
	case t.Wrap(offset) == 0:
		return base
	}
	return g.Make(t.Adder(), t, base, g.Const(t.Offset(), offset))
}

// stride describes a node to package affine.
func (g *Graph) stride(n ID) affine.Stride {
	switch x := g.At(n); {
	case x.Op == Affine:
		return affine.Stepping(x.Type, x.Imm)
	case x.Op == mir.Const:
		return affine.Stride{Kind: affine.Literal, Value: x.Imm}
	case !x.Varying:
		return affine.Stride{Kind: affine.Invariant}
	}
	return affine.Stride{}
}

// Follow returns an op of an affine node as another, or None if it has no constant stride. An op with
// one operand has None for y. If the result is extended, it holds only while x does not wrap.
func (g *Graph) Follow(o mir.Op, t mir.Type, x, y ID) (n ID, extended bool) {
	if g.At(x).Op != Affine && g.At(y).Op != Affine {
		return None, false
	}
	s := affine.OfOp(o, t, g.At(x).Type, g.stride(x), g.stride(y))
	if s.Kind < affine.Constant {
		return None, false
	}
	x, _, _ = g.Parts(x)
	y, _, _ = g.Parts(y)
	if y == None {
		return g.Affine(g.Convert(o, t, x), s.By), s.Extended
	}
	return g.Affine(g.uniformBinary(o, x, y), s.By), false
}

// uniformBinary returns an op of two uniform integers, with any constant term outermost.
func (g *Graph) uniformBinary(o mir.Op, x, y ID) ID {
	t := g.At(x).Type
	k, known := g.Known(y)
	switch factor := affine.Factor(o, t, k); {
	case o.IsAdd() || o == mir.Sub:
		return g.sum(o, x, y)
	case known && (o == mir.Mul || o == mir.Shl) && affine.Small(factor):
		base, offset := g.Split(x)
		if base != None {
			base = g.Make(o, t, base, y)
		}
		return g.join(t, base, offset*factor)
	}
	return g.Make(o, t, x, y)
}

// sum adds or subtracts two uniform nodes.
func (g *Graph) sum(o mir.Op, x, y ID) ID {
	t := g.At(x).Type
	a, j := g.Split(x)
	b, k := g.Split(y)
	if o == mir.Sub {
		k = -k
	}
	switch {
	case b == None:
	case o == mir.Sub && a == b:
		a = None
	case o == mir.Sub && a == None:
		return g.Make(o, t, g.Const(t, j+k), b)
	case a == None:
		a = b
	default:
		a = g.Make(o, t, a, b)
	}
	return g.join(t, a, j+k)
}

// Schedule returns Current or Step, as an integer of type t.
func (g *Graph) Schedule(o mir.Op, t mir.Type) ID {
	n := g.Intern(Key{Op: o, Type: t})
	if n != None {
		g.At(n).Segment, g.At(n).Bounded = 1, true
	}
	return n
}
