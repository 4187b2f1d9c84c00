package gen

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

func scratch(p *picker) {
	t := oneOf(p.generator, p.views)
	elem, life := t.Elem(), inner
	if p.block == 0 {
		life = wholeRun
	}
	held := core.ArrayOf(1+p.IntN(1+p.IntN(maxLen)), elem)
	if p.chance(4) {
		held = elem
	} else if life == wholeRun && p.chance(3) {
		held = core.TupleOf(t, elem)
	}
	ref := p.emit(op.Scratch, 0, core.RefTo(held))
	p.life[ref] = life
	if held.Kind() == op.Array && p.chance(2) {
		p.emit(op.View, 0, t, ref)
	}
}

func constantData(p *picker) {
	elem, n := oneOf(p.generator, p.views).Elem(), 1+p.IntN(16)
	d := core.Data{Type: core.ArrayOf(n, elem), Bytes: p.contents(elem, n)}
	p.program.Data = append(p.program.Data, d)
	p.emit(op.Data, uint64(len(p.program.Data)-1), oneOf(p.generator, []*core.Type{core.SpanOf(elem), core.ViewOf(op.Ref, d.Type, false)}))
}

// indexed runs use with an index at which the view has room for span elements.
// Unless the index is risky, use runs only if that is so, and gives a value to the code after it.
func indexed(b *body, view core.Value, span int, use func(index core.Value)) {
	i := b.pickIn(op.Ints)
	if b.chance(3) {
		i = affine(b, view)
	} else if len(b.loops) > 0 && !b.chance(4) {
		i = oneOf(b.generator, b.loops).counter
		if b.chance(3) {
			i = b.binary(op.Add, i, b.constant(b.typeOf(i), uint64(b.IntN(4)-1)))
		}
	} else if !b.chance(8) {
		i = b.masked(i, 1<<b.IntN(5)-1)
	}
	if b.risky() || b.has(Traps) && len(b.loops) > 0 && b.chance(3) {
		use(i)
		return
	}
	wide := b.emit(op.ConvertSat, 0, core.I64, i)
	last := b.binary(op.Sub, b.length(view), b.integer(span))
	t := b.scalar()
	join := b.newBlock([]*core.Type{t}, outer)
	otherwise := b.pick(t, inner)
	mark := len(b.pool)
	b.unless(b.binary(op.Lt, wide, b.integer(0)), core.Edge{To: join, Args: []core.Value{otherwise}})
	b.unless(b.binary(op.Gt, wide, last), core.Edge{To: join, Args: []core.Value{otherwise}})
	use(i)
	b.statements(b.IntN(3))
	b.jump(join, b.observed([]*core.Type{t}, mark, outer)...)
	b.pool = b.pool[:mark]
	b.enter(join)
}

// access loads, stores or takes the address of an element or field.
func access(b *body) {
	view, ok := b.find(func(_ core.Value, t *core.Type) bool { return t.Kind().IsView() })
	if !ok {
		scratch(b.picker)
		return
	}
	t := b.typeOf(view)
	elem := t.Elem()
	if t.Kind() == op.Ref && elem.Kind() != op.Array {
		if elem.Kind().IsAggregate() && !b.chance(4) {
			field := b.IntN(elem.NumFields())
			elem = elem.Field(field).Type
			view = b.emit(op.Field, uint64(field), core.ViewOf(op.Ref, elem, t.Writable()), view)
		}
		transfer(b.picker, elem, view)
		return
	}
	if t.Kind() == op.Ref {
		elem = elem.Elem()
	}
	if t.Kind() != op.Ref && b.chance(12) {
		b.emitAll(op.Prefetch, 0, nil, view, b.pickIn(op.Ints))
	}
	use := func(i core.Value) {
		if b.chance(5) {
			ref := b.emit(op.Index, 0, core.ViewOf(op.Ref, elem, t.Writable()), view, i)
			b.emit(op.Same, 0, core.Bool, ref, b.emit(op.Index, 0, b.typeOf(ref), view, b.integer(0)))
			b.emit(op.Apart, 0, core.Bool, ref, view)
			transfer(b.picker, elem, ref)
		} else {
			transfer(b.picker, elem, view, i)
		}
	}
	if t.Kind() == op.Ref && b.chance(2) {
		use(b.integer(b.IntN(t.Elem().NumFields())))
	} else {
		indexed(b, view, 1, use)
	}
}

// transfer loads from or stores to the place that a ref, or a view and an index, name.
func transfer(p *picker, elem *core.Type, place ...core.Value) {
	if p.typeOf(place[0]).Writable() && p.chance(2) {
		p.emitAll(op.Store, 0, nil, append(place, p.quiet(p.pick(elem, wholeRun)))...)
	} else {
		p.emit(op.Load, 0, elem, place...)
	}
}

func reshape(p *picker) {
	view, ok := p.sequence(false)
	if !ok {
		return
	}
	t := p.typeOf(view)
	limit := p.length(view)
	if t.Kind() == op.Slice && p.chance(2) {
		limit = p.emit(op.Cap, 0, core.I64, view)
	}
	below := func(limit core.Value) core.Value {
		x := p.masked(p.pick(core.I64, inner), 15)
		if p.risky() {
			return x
		}
		return p.binary(op.Min, x, limit)
	}
	switch p.IntN(6) {
	case 0:
		p.emit(op.IsNil, 0, core.Bool, view)
	case 1:
		p.emit(op.View, 0, core.SpanOf(t.Elem()), view)
	case 2:
		if p.risky() {
			p.emit(op.View, 0, core.ViewOf(op.Ref, core.ArrayOf(2, t.Elem()), t.Writable()), view)
		}
	case 3:
		if t.Kind() == op.Slice {
			capacity := below(limit)
			high := below(capacity)
			p.emit(op.Reslice, 0, t, view, below(high), high, capacity)
		}
	default:
		p.emit(op.Reslice, 0, t, view, below(limit), limit)
	}
}

func byteAccess(b *body) {
	isBytes := func(_ core.Value, t *core.Type) bool {
		return t.Kind().IsView() && t.Kind() != op.Ref && t.Elem() == core.U8
	}
	view, ok := b.find(isBytes)
	if !ok {
		return
	}
	other, _ := b.find(isBytes)
	x := b.pickIn(op.Ints)
	switch t := b.typeOf(x); b.IntN(5) {
	case 0:
		b.emit(op.Equal, 0, core.Bool, view, other)
	case 1:
		b.emit(op.Compare, 0, core.I64, view, other)
	default:
		indexed(b, view, int(t.Size()), func(offset core.Value) {
			if order := op.Op(b.IntN(2)); b.typeOf(view).Writable() && b.chance(2) {
				b.emitAll(op.StoreLE+order, 0, nil, view, offset, x)
			} else {
				b.emit(op.LoadLE+order, 0, t, view, offset)
			}
		})
	}
}

func bulk(p *picker) {
	to, ok := p.sequence(true)
	if !ok {
		return
	}
	if p.chance(4) {
		p.emitAll(op.Clear, 0, nil, to)
		return
	}
	from, _ := p.find(func(_ core.Value, t *core.Type) bool {
		return t.Kind().IsView() && t.Kind() != op.Ref && t.Elem().Equal(p.typeOf(to).Elem())
	})
	p.emit(op.Copy, 0, core.I64, to, from)
}
