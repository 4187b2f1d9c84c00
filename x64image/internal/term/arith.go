package term

// This file makes arithmetic terms.
//
// A scalar integer is kept as core*scale + offset, where the core is neither a
// Scale nor an Offset nor a constant. Sums of two cores are ordered but never
// regrouped. That is just enough to give an address one form however its base,
// scaled index and displacement were added up, and it costs a constant for each operation.
//
// For example, the IR's (p + 8) + (i << 3) and the operand [p + i*8 + 8] both become
// Offset(Add(p, Scale(i, 8)), 8).

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/meaning"
)

// Split returns the parts of x + offset. The first is Poison if x is a constant.
func (t *Table) Split(x Term) (Term, int64) {
	switch n := &t.nodes[x]; n.Op {
	case ir.Const:
		return Poison, n.Imm
	case Offset:
		return n.A, n.Imm
	}
	return x, 0
}

// factor returns the parts of x * scale.
func (t *Table) factor(x Term) (Term, int64) {
	if n := &t.nodes[x]; n.Op == Scale {
		return n.A, n.Imm
	}
	return x, 1
}

// affine returns core*scale + offset. A Poison core stands for zero.
func (t *Table) affine(size int, core Term, scale, offset int64) Term {
	scale, offset = wrap(size, scale), wrap(size, offset)
	if core == Poison || scale == 0 {
		return t.Const(size, offset)
	}
	if scale != 1 {
		core = t.intern(Node{Head{Op: Scale, Size: uint8(size)}, Args{A: core}, scale})
	}
	if offset != 0 {
		core = t.intern(Node{Head{Op: Offset, Size: uint8(size)}, Args{A: core}, offset})
	}
	return core
}

// Plus returns the scalar x + c.
func (t *Table) Plus(x Term, c int64) Term {
	if c == 0 || x == Poison {
		return x
	}
	rest, offset := t.Split(x)
	return t.affine(t.Size(x), rest, 1, offset+c)
}

// Times returns the scalar x * c.
func (t *Table) Times(x Term, c int64) Term {
	if c == 1 || x == Poison {
		return x
	}
	rest, offset := t.Split(x)
	core, scale := t.factor(rest)
	return t.affine(t.Size(x), core, scale*c, offset*c)
}

// Sum returns the scalar x + y.
func (t *Table) Sum(x, y Term) Term {
	if !t.alike(x, y) {
		return Poison
	}
	size := t.Size(x)
	x, xOffset := t.Split(x)
	y, yOffset := t.Split(y)
	x, y = max(x, y), min(x, y)
	if y == Poison {
		return t.affine(size, x, 1, xOffset+yOffset)
	}
	xCore, xScale := t.factor(x)
	if yCore, yScale := t.factor(y); xCore == yCore {
		return t.affine(size, xCore, xScale+yScale, xOffset+yOffset)
	}
	sum := t.intern(Node{Head{Op: ir.Add, Lane: Int(size), Size: uint8(size)}, Args{A: x, B: y}, 0})
	return t.affine(size, sum, 1, xOffset+yOffset)
}

// Unary returns an operation of one operand, on each lane.
func (t *Table) Unary(op ir.Op, lane ir.Type, x Term) Term {
	size := t.Size(x)
	switch {
	case x == Poison:
		return Poison
	case op == ir.Not:
		return t.bitwise(ir.Xor, x, t.Const(size, -1))
	case op == ir.Neg && size <= 8:
		return t.Times(x, -1)
	}
	return t.intern(Node{Head{Op: op, Lane: lane, Size: uint8(size)}, Args{A: x}, 0})
}

// Binary returns an operation of two operands of one size, whose result has lanes of the given type.
func (t *Table) Binary(op ir.Op, lane ir.Type, x, y Term) Term {
	if !t.alike(x, y) {
		return Poison
	}
	size := t.Size(x)
	integer := size <= 8 && !lane.IsFloat()
	switch op {
	case ir.And, ir.Or, ir.Xor:
		return t.bitwise(op, x, y)
	case ir.AndNot:
		return t.bitwise(ir.And, x, t.Unary(ir.Not, lane, y))
	case ir.Shl, ir.ShrU, ir.ShrS, ir.RotL, ir.RotR:
		return t.Shift(op, lane, x, y)
	case ir.Add:
		if integer {
			return t.Sum(x, y)
		}
	case ir.Sub:
		if integer {
			return t.Sum(x, t.Times(y, -1))
		}
	case ir.Mul:
		if c, ok := t.IsConst(y); ok && integer {
			return t.Times(x, c)
		}
		if c, ok := t.IsConst(x); ok && integer {
			return t.Times(y, c)
		}
	}
	if meaning.Commutes(op) && x < y {
		x, y = y, x
	}
	return t.intern(Node{Head{Op: op, Lane: lane, Size: uint8(size)}, Args{A: x, B: y}, 0})
}

func (t *Table) bitwise(op ir.Op, x, y Term) Term {
	size := t.Size(x)
	cx, xConst := t.IsConst(x)
	cy, yConst := t.IsConst(y)
	switch {
	case x == y && op == ir.Xor:
		return t.Const(size, 0)
	case x == y:
		return x
	case xConst && !yConst:
		return t.bitwise(op, y, x)
	case op == ir.And && !xConst && yConst && (size == 4 || size == 8) && (cy == 0xff || cy == 0xffff):
		return t.Extend(false, t.Low(x, 1+int(cy>>15)), size)
	case !xConst || !yConst:
	case op == ir.And:
		return t.Const(size, cx&cy)
	case op == ir.Or:
		return t.Const(size, cx|cy)
	case op == ir.Xor:
		return t.Const(size, cx^cy)
	}
	return t.intern(Node{Head{Op: op, Size: uint8(size)}, Args{A: max(x, y), B: min(x, y)}, 0})
}

// Shift shifts or rotates each lane of x by a count that is taken modulo the
// lane's width. The count of a scalar may have any size.
func (t *Table) Shift(op ir.Op, lane ir.Type, x, count Term) Term {
	size, modulo := t.Size(x), int64(lane.Bits()-1)
	if x == Poison || count == Poison {
		return Poison
	}
	c, known := t.IsConst(count)
	switch {
	case size > 8 && known:
		count = t.Const(size, c&repeat(lane.Size(), modulo))
	case size > 8:
	case !known:
		count = t.Low(count, 1)
	case c&modulo == 0:
		return x
	case op == ir.Shl:
		return t.Times(x, 1<<(c&modulo))
	case op == ir.RotL:
		op, count = ir.RotR, t.Const(1, -c&modulo)
	default:
		count = t.Const(1, c&modulo)
	}
	if count == Poison {
		return Poison
	}
	return t.intern(Node{Head{Op: op, Lane: lane, Size: uint8(size)}, Args{A: x, B: count}, 0})
}

// BelowWidth reports whether each lane of count is plainly less than the lane's width in bits.
func (t *Table) BelowWidth(lane ir.Type, count Term) bool {
	small := func(x Term) bool {
		c, ok := t.IsConst(x)
		return ok && c&^repeat(lane.Size(), int64(lane.Bits()-1)) == 0
	}
	n := t.nodes[count]
	return small(count) || n.Op == ir.And && (small(n.A) || small(n.B))
}

// Convert converts all the lanes of x, which have the type from, and fills the rest
// of size bytes with zeros. The op is a conversion of Machine IR other than Bitcast.
func (t *Table) Convert(op ir.Op, from, to ir.Type, x Term, size int) Term {
	if width := meaning.Width(op); width != 0 {
		if width != from.Size() {
			return Poison
		}
		if meaning.CopiesSign(op) {
			op = SignExt
		} else {
			op = ZeroExt
		}
	}
	if x == Poison {
		return Poison
	}
	return t.intern(Node{Head{Op: op, Lane: to, Size: uint8(size), Detail: uint8(from)}, Args{A: x}, 0})
}

// MulAdd returns x*y + z of three F64s, rounded once.
func (t *Table) MulAdd(x, y, z Term) Term {
	if !t.alike(x, y) || !t.alike(x, z) {
		return Poison
	}
	return t.intern(Node{Head{Op: ir.MulAdd, Lane: ir.F64, Size: uint8(t.Size(x))}, Args{A: min(x, y), B: max(x, y), C: z}, 0})
}
