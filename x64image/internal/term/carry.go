package term

// This file spells out carries, overflows and wide divisions in terms. A carry is a byte that is 0 or 1.

import ir "github.com/residua/residua/machineir"

// Nonzero returns the relation that the scalar x is not zero, in the form that NEG leaves in the carry flag.
func (t *Table) Nonzero(x Term) Relation {
	if x == Poison {
		return Relation{}
	}
	return t.Relate(ir.ULt, Int(t.Size(x)), t.Const(t.Size(x), 0), x)
}

// carryOf returns the carry whose extension a relation finds to be nonzero, or else Poison.
func (t *Table) carryOf(r Relation) Term {
	if r.Cond == ir.UGt {
		r.Cond, r.X, r.Y = ir.ULt, r.Y, r.X
	}
	switch {
	case r.Cond != ir.ULt || !t.isZero(r.X):
	case r.X == r.Y:
		return t.Const(1, 0)
	case t.isCarry(r.Y):
		return t.nodes[r.Y].A
	}
	return Poison
}

// isCarry reports whether x is the extension of a carry.
func (t *Table) isCarry(x Term) bool {
	n := &t.nodes[x]
	return n.Op == ZeroExt && (t.nodes[n.A].Op == Bit || t.nodes[n.A].Op == Either)
}

func (t *Table) isZero(x Term) bool { return t.nodes[x].Op == ir.Const && t.nodes[x].Imm == 0 }

// WithCarry returns x + y + carry if op is Add, and x - y - carry if it is Sub.
func (t *Table) WithCarry(op ir.Op, lane ir.Type, x, y, carry Term) Term {
	return t.Binary(op, lane, t.Binary(op, lane, x, y), t.Extend(false, carry, lane.Size()))
}

// CarryOut returns the carry or borrow of that. At most one of its two steps can wrap.
func (t *Table) CarryOut(op ir.Op, lane ir.Type, x, y, carry Term) Term {
	partial := t.Binary(op, lane, x, y)
	first := t.Relate(ir.ULt, lane, x, y)
	if op == ir.Add {
		first = t.Relate(ir.ULt, lane, partial, max(x, y))
	}
	if t.isZero(carry) {
		return t.Bit(first)
	}
	second := t.Relate(ir.ULt, lane, partial, t.Extend(false, carry, lane.Size()))
	if op == ir.Add {
		second = t.Relate(ir.ULt, lane, t.WithCarry(op, lane, x, y, carry), partial)
	}
	if !first.Known() || !second.Known() {
		return Poison
	}
	return t.intern(Node{Head{Op: Either, Size: 1}, Args{A: t.Bit(first), B: t.Bit(second)}, 0})
}

// Overflows returns the relation that the signed sum, difference or product of x and y does not fit.
func (t *Table) Overflows(op ir.Op, lane ir.Type, x, y Term) Relation {
	result := t.Binary(op, lane, x, y)
	if op == ir.Mul {
		return t.Relate(ir.Ne, lane, t.Binary(ir.MulHighS, lane, x, y), t.Shift(ir.ShrS, lane, result, t.Const(1, -1)))
	}
	// A sum's sign differs from both operands'. A difference's differs from that of x, and so does that of y.
	other := result
	if op == ir.Sub {
		other = x
	}
	differs := t.Binary(ir.And, lane, t.Binary(ir.Xor, lane, x, result), t.Binary(ir.Xor, lane, y, other))
	return t.Relate(ir.Lt, lane, differs, t.Const(lane.Size(), 0))
}

// DivideWide returns the quotient or the remainder, as op says, of the words high and low by y.
func (t *Table) DivideWide(op ir.Op, high, low, y Term) Term {
	switch {
	case !t.alike(high, low) || !t.alike(high, y):
		return Poison
	case t.isZero(high) && op == ir.DivWide:
		return t.Binary(ir.DivU, ir.I64, low, y)
	case t.isZero(high):
		return t.Binary(ir.RemU, ir.I64, low, y)
	}
	return t.intern(Node{Head{Op: op, Lane: ir.I64, Size: 8}, Args{A: high, B: low, C: y}, 0})
}
