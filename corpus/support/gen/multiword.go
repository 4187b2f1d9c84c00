package gen

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// multiword makes arithmetic that has two results: a word with its overflow or carry, or two words.
func multiword(b *body) {
	switch b.IntN(4) {
	case 0:
		overflow(b)
	case 1:
		carries(b)
	case 2:
		x := b.pickIn(op.Ints)
		y := b.pick(b.typeOf(x), inner)
		bothResults(b.picker, [2]op.Op{op.MulHigh, op.Mul}, x, y)
	default:
		high, low, y := b.pick(core.U64, inner), b.pick(core.U64, inner), b.pick(core.U64, inner)
		if !b.risky() {
			y = b.with(op.Or, y, 1)
			high = b.binary(op.Rem, high, y)
		}
		bothResults(b.picker, [2]op.Op{op.DivWide, op.RemWide}, high, low, y)
	}
}

// bothResults applies two ops to the same operands, in either order, and returns the result of the second op.
func bothResults(p *picker, ops [2]op.Op, args ...core.Value) core.Value {
	var results [2]core.Value
	first := p.IntN(4) / 3
	for _, i := range [2]int{first, 1 - first} {
		results[i] = p.emit(ops[i], 0, p.typeOf(args[0]), append([]core.Value(nil), args...)...)
	}
	return results[1]
}

// overflow makes something depend on whether an operation overflows, which it mostly also computes.
func overflow(b *body) {
	x, which := b.pickIn(op.Ints), op.Op(b.IntN(3))
	if b.chance(2) {
		x = b.pick(core.I64, inner)
	}
	y := b.pick(b.typeOf(x), inner)
	if !b.chance(4) {
		b.binary(op.Add+which, x, y)
	}
	chooseBy(b, b.binary(op.AddOverflows+which, x, y))
}

// carries makes a chain of carries or borrows, with other work among its steps.
func carries(b *body) {
	word := func() core.Value {
		if b.chance(4) {
			return b.constant(core.U64, 0)
		}
		return b.pick(core.U64, inner)
	}
	carry := word()
	for range 1 + b.IntN(4) {
		carry = bothResults(b.picker, oneOf(b.generator, [][2]op.Op{{op.AddCarry, op.Carry}, {op.SubBorrow, op.Borrow}}), word(), word(), carry)
		if b.chance(4) {
			arithmetic(b.picker)
		}
	}
	switch b.IntN(4) {
	case 0:
		blend(b.picker, carry)
	case 1:
		chooseBy(b, b.with(op.Eq+op.Op(b.IntN(2)), carry, 0))
	default:
		b.binary(op.Add+op.Op(b.IntN(2)), word(), b.with(op.Add, carry, b.IntN(4)/3))
	}
}

// blend chooses between pairs of words by a mask, as code that must take constant time does.
func blend(p *picker, bit core.Value) {
	if p.chance(6) {
		bit = p.masked(p.pick(core.U64, inner), uint64(1+p.IntN(3)))
	}
	mask := p.emit(op.Neg, 0, core.U64, bit)
	var chosen []core.Value
	for range 1 + p.IntN(16) {
		kept := p.binary(op.And, p.pick(core.U64, inner), p.emit(op.Not, 0, core.U64, mask))
		chosen = append(chosen, p.binary(op.Or, p.binary(op.And, mask, p.pick(core.U64, inner)), kept))
	}
	p.digest(chosen)
}
