package gen

// This file makes long straight code, as in a cipher or an encoder.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// rounds makes a few long chains of arithmetic, one after another, with now and then an access among them.
func rounds(b *body) {
	var ends []core.Value
	for range 2 + b.IntN(3) {
		x := b.pickIn(op.Ints)
		y := b.pick(b.typeOf(x), inner)
		for range 4 + b.IntN(6) {
			x, y = b.binary(oneOf(b.generator, []op.Op{op.Add, op.Sub, op.Xor, op.Mul}), b.with(op.RotL, x, 1+b.IntN(7)), y), x
			if b.has(Memory) && b.chance(10) {
				access(b)
			}
		}
		ends = append(ends, x)
	}
	b.digest(ends)
}

// burst works on several elements in a row of one or two views, with no guard, so that any of them may trap.
func burst(p *picker) {
	var views [2]core.Value
	for i := range views {
		view, ok := p.sequence(i == 0)
		if !ok || !op.Ints.Has(p.typeOf(view).Elem().Kind()) {
			return
		}
		views[i] = view
	}
	first := oneOf(p.generator, []core.Value{p.integer(0), p.with(op.Sub, p.masked(p.pick(core.I64, inner), 7), 1), p.with(op.Sub, p.length(views[0]), 6)})
	elem, step := p.typeOf(views[0]).Elem(), oneOf(p.generator, []int{1, 1, -1})
	x := p.pick(elem, inner)
	for k := range 4 + p.IntN(4) {
		at := p.with(op.Add, first, p.nearly(2-2*step+k*step))
		if p.chance(3) {
			x = p.emit(op.Convert, 0, elem, p.emit(op.Load, 0, p.typeOf(views[1]).Elem(), views[1], at))
		}
		p.emitAll(op.Store, 0, nil, views[0], at, p.with(op.Add, x, k))
	}
}
