package term

// This file makes conditions, and the terms that depend on one.

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/meaning"
)

// Relation is a condition on two terms, in a form that does not depend on their
// order. The zero Relation is unknown, and like Poison it equals nothing.
type Relation struct {
	Cond ir.Cond
	Lane ir.Type
	X, Y Term
}

// Relate returns the relation cond between the lanes of x and y.
func (t *Table) Relate(cond ir.Cond, lane ir.Type, x, y Term) Relation {
	switch {
	case !t.alike(x, y):
		return Relation{}
	case cond <= ir.Ne && (t.isCarry(x) || x == y) && t.isZero(y): // A carry that cannot arise is the constant.
		return t.Relate([...]ir.Cond{ir.Eq: ir.ULe, ir.Ne: ir.UGt}[cond], lane, x, y)
	case cond <= ir.Ne && t.isCarry(y) && t.isZero(x):
		return t.Relate(cond, lane, y, x)
	case x < y || x == y && meaning.Swap(cond) < cond:
		return Relation{meaning.Swap(cond), lane, y, x}
	}
	return Relation{cond, lane, x, y}
}

// Known reports whether the relation has no Poison in it.
func (r Relation) Known() bool { return r.X != Poison }

// Not returns the relation that holds exactly when r does not.
func (r Relation) Not() Relation {
	r.Cond = meaning.Not(r.Cond)
	return r
}

// Mask returns lanes whose bits are all set where r holds, and clear elsewhere.
func (t *Table) Mask(r Relation) Term {
	if !r.Known() {
		return Poison
	}
	return t.intern(Node{Head{Op: ir.Mask, Lane: r.Lane, Size: t.nodes[r.X].Size, Detail: uint8(r.Cond)}, Args{A: r.X, B: r.Y}, 0})
}

// Bit returns a byte that is 1 if the scalar relation holds, and 0 if not.
func (t *Table) Bit(r Relation) Term {
	if !r.Known() {
		return Poison
	}
	if carry := t.carryOf(r); carry != Poison {
		return carry
	}
	return t.intern(Node{Head{Op: Bit, Size: 1}, Args{A: t.Mask(r)}, 0})
}

// Choose returns a if the scalar relation holds, and b if not.
func (t *Table) Choose(r Relation, a, b Term) Term {
	switch {
	case !t.alike(a, b):
		return Poison
	case a == b:
		return a
	case !r.Known():
		return Poison
	case r.Cond&1 != 0:
		r, a, b = r.Not(), b, a
	}
	return t.intern(Node{Head{Op: Choose, Size: t.nodes[a].Size}, Args{A: t.Mask(r), B: a, C: b}, 0})
}

// Blend returns the lanes of a where the top bit of mask's lane is set, and those of b elsewhere.
func (t *Table) Blend(lane ir.Type, mask, a, b Term) Term {
	n := t.nodes[mask]
	switch {
	case !t.alike(mask, a) || !t.alike(mask, b) || int(n.Size) < lane.Size():
		return Poison
	case n.Op == ir.Mask && n.Lane.Size() == int(n.Size) && lane.Size() == int(n.Size):
		return t.Choose(Relation{ir.Cond(n.Detail), n.Lane, n.A, n.B}, a, b)
	}
	return t.intern(Node{Head{Op: ir.Blend, Lane: lane.AsInt(), Size: n.Size}, Args{A: mask, B: a, C: b}, 0})
}

// Signs returns eight bytes whose bit i is the top bit of lane i of x.
func (t *Table) Signs(lane ir.Type, x Term) Term {
	if x == Poison {
		return Poison
	}
	if n := t.nodes[x]; n.Op == SignExt && n.Lane == lane.AsInt() && n.Size > 8 && t.Size(n.A)/ir.Type(n.Detail).Size() == int(n.Size)/lane.Size() {
		x, lane = n.A, ir.Type(n.Detail) // each lane keeps its sign
	}
	return t.intern(Node{Head{Op: ir.Signs, Lane: lane.AsInt(), Size: 8}, Args{A: x}, 0})
}

// Signed undoes Signs: it returns a vector of size bytes whose lanes have the low bits of eight bytes for their signs.
func (t *Table) Signed(bits Term, lane ir.Type, size int) Term {
	lane = lane.AsInt()
	if n := t.nodes[bits]; n.Op == ir.Signs && t.Size(n.A)/n.Lane.Size() == size/lane.Size() {
		switch {
		case n.Lane == lane:
			return n.A
		case n.Lane < lane:
			return t.Convert(SignExt, n.Lane, lane, n.A, size)
		}
	}
	return t.spread(bits, lane, size)
}

// Spread is Signed, for the one such vector that is a mask.
func (t *Table) Spread(bits Term, lane ir.Type, size int) Term {
	if x := t.Signed(bits, lane, size); t.IsMask(lane, x) {
		return x
	}
	return t.spread(bits, lane.AsInt(), size)
}

func (t *Table) spread(bits Term, lane ir.Type, size int) Term {
	if t.Size(bits) != 8 {
		return Poison
	}
	return t.intern(Node{Head{Op: ir.Spread, Lane: lane, Size: uint8(size)}, Args{A: bits}, 0})
}

// maskSearch is the most nodes that IsMask looks at.
const maskSearch = 256

// IsMask reports whether each lane of x plainly has all its bits set or none.
func (t *Table) IsMask(lane ir.Type, x Term) bool {
	pending := append(make([]Term, 0, 16), x)
	for range maskSearch {
		if len(pending) == 0 {
			return true
		}
		n := t.nodes[pending[len(pending)-1]]
		pending = pending[:len(pending)-1]
		switch {
		case n.Op == ir.And || n.Op == ir.Or || n.Op == ir.Xor:
			pending = append(pending, n.A, n.B)
		case (n.Op == ir.Mask || n.Op == ir.Spread) && n.Lane.Size() >= lane.Size():
		case n.Op == SignExt && n.Size > 8 && n.Lane.Size() >= lane.Size() && t.IsMask(ir.Type(n.Detail), n.A):
		case n.Op == ir.Const && (n.Imm == 0 || n.Imm == -1):
		default:
			return false
		}
	}
	return false
}
