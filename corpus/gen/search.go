package gen

// This file makes short searches inside another loop, which are not vectorized.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// searches runs a search a few times, from near first, and sums where it stops. Any of the
// conditions that stops gives for a position ends it, and they are computed one after another.
func (b *body) searches(first core.Value, step int, stops ...func(i core.Value) core.Value) {
	if !b.has(Loops) || !b.has(Branches) {
		return
	}
	b.repeating(3*maxLen, func() {
		around, head := b.newBlock([]*core.Type{core.I64, core.I64}, outer), b.newBlock([]*core.Type{core.I64}, outer)
		found, exit := b.newBlock([]*core.Type{core.I64}, outer), b.newBlock(nil, outer)
		b.jump(around, b.masked(b.pick(core.I64, inner), 3), b.integer(0))
		params := b.enter(around)
		mark := len(b.pool)
		b.unless(b.with(op.Le, params[0], 0), core.Edge{To: exit})
		b.jump(head, b.binary(op.Add, first, b.with(op.Mul, params[0], step)))
		i := b.enter(head)[0]
		for _, stop := range stops {
			b.unless(stop(i), core.Edge{To: found, Args: []core.Value{i}})
		}
		b.jump(head, b.with(op.Add, i, step))
		b.pool = b.pool[:mark]
		at := b.enter(found)[0]
		b.jump(around, b.with(op.Sub, params[0], 1), b.binary(op.Add, params[1], at))
		b.pool = b.pool[:mark]
		b.enter(exit)
	})
}

// match finds how far two runs of bytes agree. Often they are the same run.
func (b *body) match() {
	isBytes := func(_ core.Value, t *core.Type) bool {
		return t.Kind().IsView() && t.Kind() != op.Ref && t.Elem() == core.U8
	}
	first, ok := b.find(isBytes)
	if !ok {
		return
	}
	second, end := first, b.with(op.Sub, b.length(first), 1)
	if b.risky() {
		second, _ = b.find(isBytes)
		end = b.with(op.Add, end, b.IntN(10))
	}
	distance := b.masked(b.pick(core.I64, inner), 1)
	b.searches(b.integer(0), 1, func(i core.Value) core.Value { return b.binary(op.Ge, i, end) }, func(i core.Value) core.Value {
		return b.binary(op.Ne, b.emit(op.Load, 0, core.U8, first, i), b.emit(op.Load, 0, core.U8, second, b.binary(op.Add, i, distance)))
	})
}

// scan passes the elements that are on one side of a pivot, up or down, as a partition does.
func (b *body) scan() {
	view, ok := b.sequence(false)
	if !ok || !op.Numbers.Has(b.typeOf(view).Elem().Kind()) {
		return
	}
	elem, first, last := b.typeOf(view).Elem(), b.integer(-1), b.with(op.Sub, b.length(view), 1)
	step, past := 1+b.IntN(4)/3, op.Gt
	if b.chance(2) {
		first, last, step, past = b.length(view), b.integer(0), -step, op.Lt
	}
	if b.risky() {
		last = b.with(op.Add, last, step*b.IntN(6))
	}
	pivot, order, reloaded := b.pick(elem, inner), b.order(), b.chance(2)
	b.searches(first, step, func(i core.Value) core.Value { return b.binary(past, i, last) }, func(i core.Value) core.Value {
		x := b.emit(op.Load, 0, elem, view, i)
		if reloaded {
			pivot = b.emit(op.Load, 0, elem, view, b.integer(0))
		}
		return b.binary(order, x, pivot)
	})
}
