package gen

// This file makes the shapes that people write and optimizers look for, which operations
// chosen one by one almost never form. Each is often a little off, so that it must not be rewritten.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

func (b *body) with(o op.Op, x core.Value, c int) core.Value {
	return b.binary(o, x, b.constant(b.typeOf(x), uint64(c)))
}

// nearly returns n, or now and then a neighbour.
func (b *body) nearly(n int) int {
	if b.chance(6) {
		return n + 1 - 2*b.IntN(2)
	}
	return n
}

func (b *body) order() op.Op { return op.Eq + op.Op(b.IntN(6)) }

func (b *body) idiom() {
	x := b.pickIn(op.Ints)
	t := b.typeOf(x)
	width := int(t.Kind().Bits())
	switch n := 1 + b.IntN(width-1); b.IntN(8) {
	case 0: // a rotation
		b.binary(oneOf(b.generator, []op.Op{op.Or, op.Xor, op.Add}), b.with(op.Shl, x, n), b.with(op.Shr, x, b.nearly(width-n)))
	case 1: // a test for a multiple
		b.choose(b.with(op.Eq+op.Op(b.IntN(2)), b.with(op.Rem, x, max(b.nearly(1<<b.IntN(6)), 1)), b.nearly(0)))
	case 2: // a test for a range
		low := b.binary(b.order(), x, b.constant(t, b.bits(t.Kind())))
		b.choose(b.binary(op.And+op.Op(b.IntN(2)), low, b.binary(b.order(), x, b.constant(t, b.bits(t.Kind())))))
	case 3: // a minimum or maximum
		p := b.pickIn(op.Numbers)
		q := b.pick(b.typeOf(p), inner)
		b.emit(op.Select, 0, b.typeOf(p), b.binary(b.order(), p, q), oneOf(b.generator, []core.Value{p, p, q}), q)
	case 4: // a comparison that the bounds of its operand may decide
		b.choose(b.with(b.order(), b.withConstants(b.masked(x, 1<<n-1)), b.nearly(1<<b.IntN(n+1)-1)))
	case 5: // a field of bits
		b.with(op.And, b.with(op.Shr, x, n), b.nearly(1<<oneOf(b.generator, []int{8, 16, 1 + b.IntN(width)})-1))
	case 6: // a magnitude
		sign := b.with(op.Shr, x, b.nearly(width-1))
		b.binary(op.Sub, b.binary(op.Xor, x, sign), sign)
	default:
		b.withConstants(x)
	}
}

// choose makes a choice or a branch depend on cond.
func (b *body) choose(cond core.Value) {
	if t := b.scalar(); b.has(Branches) && b.chance(2) {
		b.fork(core.End{Kind: core.Branch, Args: []core.Value{cond}}, 2)
	} else {
		b.emit(op.Select, 0, t, cond, b.pick(t, inner), b.pick(t, inner))
	}
}

// withConstants applies a chain of operations with constants to the integer x.
func (b *body) withConstants(x core.Value) core.Value {
	t := b.typeOf(x)
	for range 1 + b.IntN(4) {
		c := b.bits(t.Kind())
		if b.chance(2) {
			c = uint64(b.nearly(1 << b.IntN(int(t.Kind().Bits()))))
		}
		o := oneOf(b.generator, []op.Op{op.Add, op.Sub, op.Mul, op.Div, op.Rem, op.And, op.Or, op.Xor, op.Shl, op.Shr, op.Min, op.Max, op.Convert})
		switch {
		case o == op.Convert:
			x = b.emit(o, 0, t, b.emit(o, 0, core.Scalar(b.kindIn(op.Ints)), x))
		case o == op.Sub && b.chance(2):
			x = b.binary(o, b.constant(t, c), x)
		case t.Kind().Wrap(c) != 0:
			x = b.binary(o, x, b.constant(t, c))
		}
	}
	return x
}

// affine returns an index such as 2*i+1, n-1-i or i*w+j, from the counters of the loops in hand if there are any.
func (b *body) affine(view core.Value) core.Value {
	term := func() core.Value {
		if len(b.loops) > 0 && !b.chance(4) {
			return b.emit(op.Convert, 0, core.I64, oneOf(b.generator, b.loops).counter)
		}
		return b.masked(b.pick(core.I64, inner), 1<<b.IntN(4)-1)
	}
	i := term()
	switch b.IntN(6) {
	case 0:
		i = b.binary(op.Sub, b.length(view), i)
	case 1:
		i = b.binary(op.Add, b.binary(op.Mul, i, term()), term())
	case 2:
		i = b.binary(op.Add, b.emit(op.Neg, 0, core.I64, i), term())
	case 3:
		i = b.with(op.Mul, i, 2+b.IntN(3))
	case 4:
		i = b.pick(core.I64, inner)
	}
	return b.with(op.Add+op.Op(b.IntN(2)), i, b.IntN(5)-1)
}

// neighbours works on a few elements that lie side by side, as a stencil, a swap, a histogram or a decoder does.
func (b *body) neighbours() {
	view, ok := b.sequence(false)
	if !ok || !op.Numbers.Has(b.typeOf(view).Elem().Kind()) {
		return
	}
	elem, writable, span := b.typeOf(view).Elem(), b.typeOf(view).Writable(), oneOf(b.generator, []int{1, 2, 2, 3, 4, 8})
	b.indexed(view, span, func(first core.Value) {
		first = b.emit(op.Convert, 0, core.I64, first)
		at := func(k int) core.Value { return b.with(op.Add, first, k) }
		switch choice := b.IntN(3); {
		case elem == core.U8 && choice == 0:
			b.assemble(view, span, at)
		case elem == core.U8 && choice == 1 && writable:
			b.overlay(view, span, at)
		default:
			for range 1 + b.IntN(span+1) {
				k, o := b.IntN(span), oneOf(b.generator, []op.Op{op.Add, op.Sub, op.And, op.Or, op.Xor})
				if elem.Kind().IsFloat() {
					o = op.Add
				}
				operand := b.pick(elem, inner)
				if x := b.binary(o, b.emit(op.Load, 0, elem, view, at(k)), operand); writable && !b.chance(3) {
					b.emitAll(op.Store, 0, nil, view, at(oneOf(b.generator, []int{k, k, b.IntN(span)})), b.quiet(x))
				}
			}
		}
	})
}

// assemble shifts bytes into a word, in either order, with now and then a store among the loads.
func (b *body) assemble(view core.Value, span int, at func(int) core.Value) {
	t, reversed := oneOf(b.generator, []*core.Type{core.U16, core.I32, core.U32, core.I64, core.U64}), b.chance(2)
	word, mark := b.constant(t, 0), len(b.pool)
	for k := range span {
		part, place := b.emit(op.Convert, 0, t, b.emit(op.Load, 0, core.U8, view, at(k))), k
		if reversed {
			place = span - 1 - k
		}
		if b.typeOf(view).Writable() && b.chance(24) {
			b.emitAll(op.Store, 0, nil, view, at(b.IntN(span)), b.constant(core.U8, b.Uint64()))
		} else if b.chance(24) {
			place++
		}
		word = b.binary(op.Or, word, b.with(op.Shl, part, 8*place))
	}
	b.pool = append(b.pool[:mark], word) // A part with another use would keep its load.
}

// overlay stores and loads integers of several widths at offsets that overlap.
func (b *body) overlay(view core.Value, span int, at func(int) core.Value) {
	for range 2 + b.IntN(3) {
		t := core.Scalar(op.I8 + op.Kind(b.IntN(8)))
		if room := span - int(t.Size()); room >= 0 {
			offset, order := at(b.IntN(room+1)*b.IntN(2)), op.Op(b.IntN(4)/3)
			if b.chance(2) {
				b.emitAll(op.StoreLE+order, 0, nil, view, offset, b.pick(t, inner))
			} else {
				b.emit(op.LoadLE+order, 0, t, view, offset)
			}
		}
	}
}
