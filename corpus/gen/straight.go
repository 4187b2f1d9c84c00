package gen

// This file makes long straight code, as in a cipher or an encoder.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// rounds makes a few long chains of arithmetic, one after another, with now and then an access among them.
func (b *body) rounds() {
	var ends []core.Value
	for range 2 + b.IntN(3) {
		x := b.pickIn(op.Ints)
		y := b.pick(b.typeOf(x), inner)
		for range 4 + b.IntN(6) {
			x, y = b.binary(oneOf(b.generator, []op.Op{op.Add, op.Sub, op.Xor, op.Mul}), b.with(op.RotL, x, 1+b.IntN(7)), y), x
			if b.has(Memory) && b.chance(10) {
				b.access()
			}
		}
		ends = append(ends, x)
	}
	b.digest(ends)
}

// burst works on several elements in a row of one or two views, with no guard, so that any of them may trap.
func (b *body) burst() {
	var views [2]core.Value
	for i := range views {
		view, ok := b.sequence(i == 0)
		if !ok || !op.Ints.Has(b.typeOf(view).Elem().Kind()) {
			return
		}
		views[i] = view
	}
	first := oneOf(b.generator, []core.Value{b.integer(0), b.with(op.Sub, b.masked(b.pick(core.I64, inner), 7), 1), b.with(op.Sub, b.length(views[0]), 6)})
	elem, step := b.typeOf(views[0]).Elem(), oneOf(b.generator, []int{1, 1, -1})
	x := b.pick(elem, inner)
	for k := range 4 + b.IntN(4) {
		at := b.with(op.Add, first, b.nearly(2-2*step+k*step))
		if b.chance(3) {
			x = b.emit(op.Convert, 0, elem, b.emit(op.Load, 0, b.typeOf(views[1]).Elem(), views[1], at))
		}
		b.emitAll(op.Store, 0, nil, views[0], at, b.with(op.Add, x, k))
	}
}
