package gen

// This file makes short searches inside another loop, which are not vectorized.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// searches runs a search a few times, from near first, and sums where it stops. Any of the
// conditions that stops gives for a position ends it, and they are computed one after another.
func searches(p *picker, first core.Value, step int, stops ...func(i core.Value) core.Value) {
	if !p.has(Loops) || !p.has(Branches) {
		return
	}
	p.repeating(3*maxLen, func() {
		around, head := p.newBlock([]*core.Type{core.I64, core.I64}, outer), p.newBlock([]*core.Type{core.I64}, outer)
		found, exit := p.newBlock([]*core.Type{core.I64}, outer), p.newBlock(nil, outer)
		p.jump(around, p.masked(p.pick(core.I64, inner), 3), p.integer(0))
		params := p.enter(around)
		mark := len(p.pool)
		p.unless(p.with(op.Le, params[0], 0), core.Edge{To: exit})
		p.jump(head, p.binary(op.Add, first, p.with(op.Mul, params[0], step)))
		i := p.enter(head)[0]
		for _, stop := range stops {
			p.unless(stop(i), core.Edge{To: found, Args: []core.Value{i}})
		}
		p.jump(head, p.with(op.Add, i, step))
		p.pool = p.pool[:mark]
		at := p.enter(found)[0]
		p.jump(around, p.with(op.Sub, params[0], 1), p.binary(op.Add, params[1], at))
		p.pool = p.pool[:mark]
		p.enter(exit)
	})
}

// matchViews finds how far two runs of bytes agree. Often they are the same run.
func matchViews(p *picker) {
	isBytes := func(_ core.Value, t *core.Type) bool {
		return t.Kind().IsView() && t.Kind() != op.Ref && t.Elem() == core.U8
	}
	first, ok := p.find(isBytes)
	if !ok {
		return
	}
	second, end := first, p.with(op.Sub, p.length(first), 1)
	if p.risky() {
		second, _ = p.find(isBytes)
		end = p.with(op.Add, end, p.IntN(10))
	}
	distance := p.masked(p.pick(core.I64, inner), 1)
	searches(p, p.integer(0), 1, func(i core.Value) core.Value { return p.binary(op.Ge, i, end) }, func(i core.Value) core.Value {
		return p.binary(op.Ne, p.emit(op.Load, 0, core.U8, first, i), p.emit(op.Load, 0, core.U8, second, p.binary(op.Add, i, distance)))
	})
}

// scanView passes the elements that are on one side of a pivot, up or down, as a partition does.
func scanView(p *picker) {
	view, ok := p.sequence(false)
	if !ok || !op.Numbers.Has(p.typeOf(view).Elem().Kind()) {
		return
	}
	elem, first, last := p.typeOf(view).Elem(), p.integer(-1), p.with(op.Sub, p.length(view), 1)
	step, past := 1+p.IntN(4)/3, op.Gt
	if p.chance(2) {
		first, last, step, past = p.length(view), p.integer(0), -step, op.Lt
	}
	if p.risky() {
		last = p.with(op.Add, last, step*p.IntN(6))
	}
	pivot, order, reloaded := p.pick(elem, inner), p.order(), p.chance(2)
	searches(p, first, step, func(i core.Value) core.Value { return p.binary(past, i, last) }, func(i core.Value) core.Value {
		x := p.emit(op.Load, 0, elem, view, i)
		if reloaded {
			pivot = p.emit(op.Load, 0, elem, view, p.integer(0))
		}
		return p.binary(order, x, pivot)
	})
}
