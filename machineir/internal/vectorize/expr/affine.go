package expr

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// An integer or a pointer that changes by a constant from one iteration to the next is kept
// as one Affine node, and a constant term is kept outermost in its start. So
// addresses that differ by a constant have the same base. With i = Affine(i0, 1),
//
//	x + 4*(i+1)   becomes   Affine((x + 4*i0) + 4, 4)
//
// Package ssa finds the counters that this starts from, and has the rule for strides.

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

// affineBinary returns an integer op in the normal form, or None if it has none.
func (g *Graph) affineBinary(o mir.Op, x, y ID) ID {
	t := g.At(x).Type
	xStart, xStride, xOK := g.Parts(x)
	yStart, yStride, yOK := g.Parts(y)
	k, known := g.Known(y)
	switch factor := ssa.Factor(o, t, k); {
	case o.IsAdd() || o == mir.Sub:
		if known && k == 0 {
			return x
		}
		if stride, small := ssa.SumStride(o, t, xStride, yStride); small && xOK && yOK {
			return g.Affine(g.sum(o, xStart, yStart), stride)
		}
	case known && (o == mir.Mul || o == mir.Shl):
		if factor == 1 {
			return x
		}
		if stride, small := ssa.ProductStride(t, xStride, factor); small && xOK && ssa.SmallStride(factor) {
			base, offset := g.Split(xStart)
			if base != None {
				base = g.Make(o, t, base, y)
			}
			return g.Affine(g.join(t, base, offset*factor), stride)
		}
	}
	return None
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
