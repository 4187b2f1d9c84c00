package gen

// This file makes the shapes that people write and optimizers look for, which operations
// chosen one by one almost never form. Each is often a little off, so that it must not be rewritten.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

func idiom(b *body) {
	x := b.pickIn(op.Ints)
	t := b.typeOf(x)
	width := int(t.Kind().Bits())
	switch n := 1 + b.IntN(width-1); b.IntN(8) {
	case 0: // a rotation
		b.binary(oneOf(b.generator, []op.Op{op.Or, op.Xor, op.Add}), b.with(op.Shl, x, n), b.with(op.Shr, x, b.nearly(width-n)))
	case 1: // a test for a multiple
		chooseBy(b, b.with(op.Eq+op.Op(b.IntN(2)), b.with(op.Rem, x, max(b.nearly(1<<b.IntN(6)), 1)), b.nearly(0)))
	case 2: // a test for a range
		low := b.binary(b.order(), x, b.constant(t, b.bits(t.Kind())))
		chooseBy(b, b.binary(op.And+op.Op(b.IntN(2)), low, b.binary(b.order(), x, b.constant(t, b.bits(t.Kind())))))
	case 3: // a minimum or maximum
		p := b.pickIn(op.Numbers)
		q := b.pick(b.typeOf(p), inner)
		b.emit(op.Select, 0, b.typeOf(p), b.binary(b.order(), p, q), oneOf(b.generator, []core.Value{p, p, q}), q)
	case 4: // a comparison that the bounds of its operand may decide
		chooseBy(b, b.with(b.order(), withConstants(b.picker, b.masked(x, 1<<n-1)), b.nearly(1<<b.IntN(n+1)-1)))
	case 5: // a field of bits
		b.with(op.And, b.with(op.Shr, x, n), b.nearly(1<<oneOf(b.generator, []int{8, 16, 1 + b.IntN(width)})-1))
	case 6: // a magnitude
		sign := b.with(op.Shr, x, b.nearly(width-1))
		b.binary(op.Sub, b.binary(op.Xor, x, sign), sign)
	default:
		withConstants(b.picker, x)
	}
}

// chooseBy makes a choice or a branch depend on cond.
func chooseBy(b *body, cond core.Value) {
	if t := b.scalar(); b.has(Branches) && b.chance(2) {
		fork(b, core.End{Kind: core.Branch, Args: []core.Value{cond}}, 2)
	} else {
		b.emit(op.Select, 0, t, cond, b.pick(t, inner), b.pick(t, inner))
	}
}

// withConstants applies a chain of operations with constants to the integer x.
func withConstants(p *picker, x core.Value) core.Value {
	t := p.typeOf(x)
	for range 1 + p.IntN(4) {
		c := p.bits(t.Kind())
		if p.chance(2) {
			c = uint64(p.nearly(1 << p.IntN(int(t.Kind().Bits()))))
		}
		o := oneOf(p.generator, []op.Op{op.Add, op.Sub, op.Mul, op.Div, op.Rem, op.And, op.Or, op.Xor, op.Shl, op.Shr, op.Min, op.Max, op.Convert})
		switch {
		case o == op.Convert:
			x = p.emit(o, 0, t, p.emit(o, 0, core.Scalar(p.kindIn(op.Ints)), x))
		case o == op.Sub && p.chance(2):
			x = p.binary(o, p.constant(t, c), x)
		case t.Kind().Wrap(c) != 0:
			x = p.binary(o, x, p.constant(t, c))
		}
	}
	return x
}

// affine returns an index such as 2*i+1, n-1-i or i*w+j, from the counters of the loops in hand if there are any.
func affine(b *body, view core.Value) core.Value {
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
func neighbours(b *body) {
	view, ok := b.sequence(false)
	if !ok || !op.Numbers.Has(b.typeOf(view).Elem().Kind()) {
		return
	}
	elem, writable, span := b.typeOf(view).Elem(), b.typeOf(view).Writable(), oneOf(b.generator, []int{1, 2, 2, 3, 4, 8})
	indexed(b, view, span, func(first core.Value) {
		first = b.emit(op.Convert, 0, core.I64, first)
		at := func(k int) core.Value { return b.with(op.Add, first, k) }
		switch choice := b.IntN(3); {
		case elem == core.U8 && choice == 0:
			assemble(b.picker, view, span, at)
		case elem == core.U8 && choice == 1 && writable:
			overlay(b.picker, view, span, at)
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
func assemble(p *picker, view core.Value, span int, at func(int) core.Value) {
	t, reversed := oneOf(p.generator, []*core.Type{core.U16, core.I32, core.U32, core.I64, core.U64}), p.chance(2)
	word, mark := p.constant(t, 0), len(p.pool)
	for k := range span {
		part, place := p.emit(op.Convert, 0, t, p.emit(op.Load, 0, core.U8, view, at(k))), k
		if reversed {
			place = span - 1 - k
		}
		if p.typeOf(view).Writable() && p.chance(24) {
			p.emitAll(op.Store, 0, nil, view, at(p.IntN(span)), p.constant(core.U8, p.Uint64()))
		} else if p.chance(24) {
			place++
		}
		word = p.binary(op.Or, word, p.with(op.Shl, part, 8*place))
	}
	p.pool = append(p.pool[:mark], word) // A part with another use would keep its load.
}

// overlay stores and loads integers of several widths at offsets that overlap.
func overlay(p *picker, view core.Value, span int, at func(int) core.Value) {
	for range 2 + p.IntN(3) {
		t := core.Scalar(op.I8 + op.Kind(p.IntN(8)))
		if room := span - int(t.Size()); room >= 0 {
			offset, order := at(p.IntN(room+1)*p.IntN(2)), op.Op(p.IntN(4)/3)
			if p.chance(2) {
				p.emitAll(op.StoreLE+order, 0, nil, view, offset, p.pick(t, inner))
			} else {
				p.emit(op.LoadLE+order, 0, t, view, offset)
			}
		}
	}
}
