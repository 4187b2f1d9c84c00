package gen

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

type statementKind struct {
	needs  Features
	weight int
	make   func(*body)
}

func statementKinds() []statementKind {
	return []statementKind{
		{0, 30, (*body).arithmetic},
		{0, 3, (*body).choice},
		{0, 8, (*body).idiom},
		{0, 2, (*body).multiword},
		{0, 1, (*body).rounds},
		{Branches, 5, (*body).branch},
		{Branches, 1, (*body).multiway},
		{Branches, 1, (*body).wordSwitch},
		{Loops, 4, (*body).countedLoop},
		{Loops, 2, (*body).leaveEarly},
		{Irreducible, 1, (*body).tangle},
		{Calls | Recursion, 4, (*body).call},
		{Memory, 14, (*body).access},
		{Memory, 8, (*body).neighbours},
		{Memory, 6, (*body).sweep},
		{Memory, 1, (*body).match},
		{Memory, 1, (*body).scan},
		{Memory, 3, (*body).reshape},
		{Memory, 2, (*body).bytes},
		{Memory, 2, (*body).aliases},
		{Memory, 2, (*body).localOrNot},
		{Memory, 1, (*body).mixedWidths},
		{Memory, 1, (*body).toArray},
		{Memory, 1, (*body).bulk},
		{Memory, 1, (*body).scratch},
		{Memory, 1, (*body).data},
		{Aggregates, 4, (*body).project},
		{Aggregates, 1, (*body).caseOf},
		{Pressure, 1, (*body).pressure},
		{Traps, 1, (*body).raise},
		{Traps, 1, (*body).burst},
		{Hosts, 2, (*body).host},
		{SafePoints, 2, (*body).safePoint},
		{Heap, 4, (*body).link},
		{Heap, 2, (*body).shuffle},
		{Heap, 5, (*body).items},
		{Heap, 3, (*body).text},
		{Heap, 5, (*body).box},
		{Heap, 4, (*body).unbox},
		{Heap, 3, (*body).atomic},
	}
}

func (b *body) statement() {
	b.size--
	var chosen statementKind
	total := 0
	for _, kind := range statementKinds() {
		if kind.needs == 0 || b.has(kind.needs) {
			total += kind.weight
			if b.IntN(total) < kind.weight {
				chosen = kind
			}
		}
	}
	chosen.make(b)
}

func (b *body) statements(n int) {
	for ; n > 0 && b.size > 0; n-- {
		b.statement()
	}
}

// risky reports whether to leave an operand free to trap.
func (b *body) risky() bool { return b.has(Traps) && b.chance(12) }

func (b *body) arithmetic() {
	o := op.Add + op.Op(b.IntN(int(op.Bitcast)))
	if b.chance(2) {
		o = oneOf(b.generator, []op.Op{op.Add, op.Add, op.Sub, op.Mul, op.And, op.Or, op.Xor, op.Shl, op.Shr, op.Convert, op.Div, op.Rem})
	}
	info := o.Info()
	x := b.pickIn(info.Kinds)
	t := b.typeOf(x)
	k := t.Kind()
	tame := o.Faults(k) != 0 && !b.risky()
	if k.IsFloat() && (o == op.Rem || o == op.RemChecked) && !b.has(Hosts) {
		o = op.Div // A float remainder is a call into Go.
	}
	switch info.Form {
	case op.Unary:
		b.emit(o, 0, t, x)
	case op.Predicate:
		b.emit(o, 0, core.Bool, x)
	case op.Shift:
		count := b.pickIn(op.Ints)
		if tame {
			count = b.masked(count, 127)
		}
		b.binary(o, x, count)
	case op.Cast:
		b.cast(o, x, tame)
	default:
		y := b.pick(t, inner)
		switch {
		case o == op.CopySign:
			y = b.quiet(y)
		case tame && k.IsFloat():
			y = b.binary(op.Max, y, b.constant(t, k.FloatBits(0.5)))
		case tame && (o == op.Div || o == op.Rem):
			y = b.emit(op.Select, 0, t, b.emit(op.Truth, 0, core.Bool, y), y, b.constant(t, 3))
		case tame:
			x, y = b.binary(op.Or, b.masked(x, 7), b.constant(t, 8)), b.binary(op.Or, b.masked(y, 7), b.constant(t, 1))
		}
		b.binary(o, x, y)
	}
}

func (b *body) masked(x core.Value, mask uint64) core.Value {
	return b.binary(op.And, x, b.constant(b.typeOf(x), mask))
}

func (b *body) cast(o op.Op, x core.Value, tame bool) {
	to := b.kindIn(o.Info().To)
	if o == op.Bitcast {
		for x = b.quiet(x); to.Bits() != b.typeOf(x).Kind().Bits(); {
			to = op.I8 + op.Kind(b.IntN(int(op.F64-op.I8)+1))
		}
	}
	if tame {
		x = b.emit(op.Convert, 0, b.typeOf(x), b.masked(b.pickIn(op.Ints), 127))
	}
	b.emit(o, 0, core.Scalar(to), x)
}

func (b *body) comparison() core.Value {
	x := b.pickIn(op.Numbers)
	return b.binary(b.order(), x, b.pick(b.typeOf(x), inner))
}

func (b *body) choice() {
	t := b.anyType()
	b.emit(op.Select, 0, t, b.pick(core.Bool, inner), b.pick(t, inner), b.pick(t, inner))
}

// project takes a part of an aggregate or a sum.
func (b *body) project() {
	v, ok := b.find(func(_ core.Value, t *core.Type) bool { return !t.Kind().IsView() && t.NumFields() > 0 })
	if !ok {
		v = b.pick(oneOf(b.generator, []*core.Type{b.sum, b.record}), inner)
	}
	o, t := op.Extract, b.typeOf(v)
	if t.Kind() == op.Sum {
		o = op.Payload
	}
	i := b.IntN(t.NumFields())
	b.emit(o, uint64(i), t.Field(i).Type, v)
}

func (b *body) pressure() {
	held := make([]core.Value, 12+b.IntN(24))
	for i := range held {
		x := b.pickIn(op.Numbers)
		held[i] = b.binary(oneOf(b.generator, []op.Op{op.Add, op.Sub, op.Mul}), x, b.pick(b.typeOf(x), inner))
	}
	b.statements(1 + b.IntN(6))
	b.digest(held)
}

func (b *body) call() {
	if b.before == 1 {
		return
	}
	fn := 1 + b.IntN(b.before-1)
	sig := b.funcs[fn]
	if b.cost+b.weight*sig.cost > maxCost {
		return
	}
	b.cost += b.weight * sig.cost
	args := b.pickAll(sig.params, inner)
	if sig.depth > 0 {
		args[0] = b.binary(op.Min, args[0], b.integer(sig.depth))
	}
	b.emitAll(op.Call, uint64(fn), sig.results, args...)
}

func (b *body) host() {
	if b.chance(3) {
		m, _ := op.MathNamed(oneOf(b.generator, []string{"Sin", "Cos", "Log", "Exp", "Hypot", "Pow", "FMA"}))
		b.emit(op.CallMath, uint64(m), core.F64, b.pickAll(b.some(m.Arity(), func() *core.Type { return core.F64 }), inner)...)
		return
	}
	host := b.p.Hosts[0]
	args := b.pickAll(host.Params, inner)
	for i, v := range args {
		args[i] = b.quiet(v)
	}
	b.emitAll(op.CallHost, 0, host.Results, args...)
}

func (b *body) safePoint() { b.emitAll(op.SafePoint, 0, nil, b.pick(core.Bool, inner)) }
