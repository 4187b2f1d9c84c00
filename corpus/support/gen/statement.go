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

// simple adapts a statement that holds no others.
func simple(statement func(*picker)) func(*body) {
	return func(b *body) { statement(b.picker) }
}

// onHeap adapts a statement on the function's list of nodes.
func onHeap(statement func(heap)) func(*body) {
	return func(b *body) { statement(heap{b.picker, b.root}) }
}

func statementKinds() []statementKind {
	return []statementKind{
		{0, 30, simple(arithmetic)},
		{0, 3, simple(choice)},
		{0, 8, idiom},
		{0, 2, multiword},
		{0, 1, rounds},
		{Branches, 5, branch},
		{Branches, 1, multiway},
		{Branches, 1, wordSwitch},
		{Loops, 4, countedLoop},
		{Loops, 2, leaveEarly},
		{Irreducible, 1, tangle},
		{Calls | Recursion, 4, callFunc},
		{Memory, 14, access},
		{Memory, 8, neighbours},
		{Memory, 6, simple(sweepViews)},
		{Memory, 1, simple(matchViews)},
		{Memory, 1, simple(scanView)},
		{Memory, 1, simple(findValue)},
		{Memory, 3, simple(reshape)},
		{Memory, 2, byteAccess},
		{Memory, 2, simple(aliases)},
		{Memory, 2, simple(localOrNot)},
		{Memory, 1, simple(mixedWidths)},
		{Memory, 1, simple(toArray)},
		{Memory, 1, simple(bulk)},
		{Memory, 1, simple(scratch)},
		{Memory, 1, simple(constantData)},
		{Aggregates, 4, simple(project)},
		{Aggregates, 1, caseOf},
		{Pressure, 1, pressure},
		{Traps, 1, simple(raise)},
		{Traps, 1, simple(burst)},
		{Hosts, 2, simple(callHost)},
		{SafePoints, 2, simple(safePoint)},
		{Heap, 4, link},
		{Heap, 2, onHeap(heap.shuffle)},
		{Heap, 5, onHeap(heap.items)},
		{Heap, 3, onHeap(heap.text)},
		{Heap, 5, onHeap(heap.box)},
		{Heap, 4, onHeap(heap.unbox)},
		{Heap, 3, onHeap(heap.atomic)},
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

func arithmetic(p *picker) {
	o := op.Add + op.Op(p.IntN(int(op.Bitcast)))
	if p.chance(2) {
		o = oneOf(p.generator, []op.Op{op.Add, op.Add, op.Sub, op.Mul, op.And, op.Or, op.Xor, op.Shl, op.Shr, op.Convert, op.Div, op.Rem})
	}
	info := o.Info()
	x := p.pickIn(info.Kinds)
	t := p.typeOf(x)
	k := t.Kind()
	tame := o.Faults(k) != 0 && !p.risky()
	if k.IsFloat() && (o == op.Rem || o == op.RemChecked) && !p.has(Hosts) {
		o = op.Div // A float remainder is a call into Go.
	}
	switch info.Form {
	case op.Unary:
		p.emit(o, 0, t, x)
	case op.Predicate:
		p.emit(o, 0, core.Bool, x)
	case op.Shift:
		count := p.pickIn(op.Ints)
		if tame {
			count = p.masked(count, 127)
		}
		p.binary(o, x, count)
	case op.Cast:
		cast(p, o, x, tame)
	default:
		y := p.pick(t, inner)
		switch {
		case o == op.CopySign:
			y = p.quiet(y)
		case tame && k.IsFloat():
			y = p.binary(op.Max, y, p.constant(t, k.FloatBits(0.5)))
		case tame && (o == op.Div || o == op.Rem):
			y = p.emit(op.Select, 0, t, p.emit(op.Truth, 0, core.Bool, y), y, p.constant(t, 3))
		case tame:
			x, y = p.binary(op.Or, p.masked(x, 7), p.constant(t, 8)), p.binary(op.Or, p.masked(y, 7), p.constant(t, 1))
		}
		p.binary(o, x, y)
	}
}

func cast(p *picker, o op.Op, x core.Value, tame bool) {
	to := p.kindIn(o.Info().To)
	if o == op.Bitcast {
		for x = p.quiet(x); to.Bits() != p.typeOf(x).Kind().Bits(); {
			to = op.I8 + op.Kind(p.IntN(int(op.F64-op.I8)+1))
		}
	}
	if tame {
		x = p.emit(op.Convert, 0, p.typeOf(x), p.masked(p.pickIn(op.Ints), 127))
	}
	p.emit(o, 0, core.Scalar(to), x)
}

func choice(p *picker) {
	t := p.anyType()
	p.emit(op.Select, 0, t, p.pick(core.Bool, inner), p.pick(t, inner), p.pick(t, inner))
}

// project takes a part of an aggregate or a sum.
func project(p *picker) {
	v, ok := p.find(func(_ core.Value, t *core.Type) bool { return !t.Kind().IsView() && t.NumFields() > 0 })
	if !ok {
		v = p.pick(oneOf(p.generator, []*core.Type{p.sum, p.record}), inner)
	}
	o, t := op.Extract, p.typeOf(v)
	if t.Kind() == op.Sum {
		o = op.Payload
	}
	i := p.IntN(t.NumFields())
	p.emit(o, uint64(i), t.Field(i).Type, v)
}

func pressure(b *body) {
	held := make([]core.Value, 12+b.IntN(24))
	for i := range held {
		x := b.pickIn(op.Numbers)
		held[i] = b.binary(oneOf(b.generator, []op.Op{op.Add, op.Sub, op.Mul}), x, b.pick(b.typeOf(x), inner))
	}
	b.statements(1 + b.IntN(6))
	b.digest(held)
}

func callFunc(b *body) {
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

func callHost(p *picker) {
	if p.chance(3) {
		m, _ := op.MathNamed(oneOf(p.generator, []string{"Sin", "Cos", "Log", "Log2", "Exp", "Hypot", "Pow", "FMA"}))
		p.emit(op.CallMath, uint64(m), core.F64, p.pickAll(p.some(m.Arity(), func() *core.Type { return core.F64 }), inner)...)
		return
	}
	host := p.program.Hosts[0]
	args := p.pickAll(host.Params, inner)
	for i, v := range args {
		args[i] = p.quiet(v)
	}
	p.emitAll(op.CallHost, 0, host.Results, args...)
}

func safePoint(p *picker) { p.emitAll(op.SafePoint, 0, nil, p.pick(core.Bool, inner)) }
