package gen

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// multiword makes arithmetic that has two results: a word with its overflow or carry, or two words.
func (b *body) multiword() {
	switch b.IntN(4) {
	case 0:
		b.overflow()
	case 1:
		b.carries()
	case 2:
		x := b.pickIn(op.Ints)
		y := b.pick(b.typeOf(x), inner)
		b.both([2]op.Op{op.MulHigh, op.Mul}, x, y)
	default:
		high, low, y := b.pick(core.U64, inner), b.pick(core.U64, inner), b.pick(core.U64, inner)
		if !b.risky() {
			y = b.with(op.Or, y, 1)
			high = b.binary(op.Rem, high, y)
		}
		b.both([2]op.Op{op.DivWide, op.RemWide}, high, low, y)
	}
}

// both applies two ops to the same operands, in either order, and returns the result of the second op.
func (b *body) both(ops [2]op.Op, args ...core.Value) core.Value {
	var results [2]core.Value
	first := b.IntN(4) / 3
	for _, i := range [2]int{first, 1 - first} {
		results[i] = b.emit(ops[i], 0, b.typeOf(args[0]), append([]core.Value(nil), args...)...)
	}
	return results[1]
}

// overflow makes something depend on whether an operation overflows, which it mostly also computes.
func (b *body) overflow() {
	x, which := b.pickIn(op.Ints), op.Op(b.IntN(3))
	if b.chance(2) {
		x = b.pick(core.I64, inner)
	}
	y := b.pick(b.typeOf(x), inner)
	if !b.chance(4) {
		b.binary(op.Add+which, x, y)
	}
	b.choose(b.binary(op.AddOverflows+which, x, y))
}

// carries makes a chain of carries or borrows, with other work among its steps.
func (b *body) carries() {
	word := func() core.Value {
		if b.chance(4) {
			return b.constant(core.U64, 0)
		}
		return b.pick(core.U64, inner)
	}
	carry := word()
	for range 1 + b.IntN(4) {
		carry = b.both(oneOf(b.generator, [][2]op.Op{{op.AddCarry, op.Carry}, {op.SubBorrow, op.Borrow}}), word(), word(), carry)
		if b.chance(4) {
			b.arithmetic()
		}
	}
	switch b.IntN(4) {
	case 0:
		b.blend(carry)
	case 1:
		b.choose(b.with(op.Eq+op.Op(b.IntN(2)), carry, 0))
	default:
		b.binary(op.Add+op.Op(b.IntN(2)), word(), b.with(op.Add, carry, b.IntN(4)/3))
	}
}

// blend chooses between pairs of words by a mask, as code that must take constant time does.
func (b *body) blend(bit core.Value) {
	if b.chance(6) {
		bit = b.masked(b.pick(core.U64, inner), uint64(1+b.IntN(3)))
	}
	mask := b.emit(op.Neg, 0, core.U64, bit)
	var chosen []core.Value
	for range 1 + b.IntN(16) {
		kept := b.binary(op.And, b.pick(core.U64, inner), b.emit(op.Not, 0, core.U64, mask))
		chosen = append(chosen, b.binary(op.Or, b.binary(op.And, mask, b.pick(core.U64, inner)), kept))
	}
	b.digest(chosen)
}
