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
