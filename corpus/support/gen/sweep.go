package gen

// This file makes tight loops over slices, with no guard around each access:
// recurrences, running totals in memory, and arms that store to one place.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A sweep runs its counter from margin up to margin short of the end of its views.
type sweep struct {
	*picker
	views   []core.Value // of one type of number; they may overlap
	elem    *core.Type
	margin  int
	counter core.Value
	fixed   core.Value // an index near one end of the first view, which the loop does not change
	total   core.Value // what the iteration passes on
}

func sweepViews(p *picker) {
	first, ok := p.sequence(true)
	if !ok || !p.has(Loops) || !p.has(Branches) || !op.Numbers.Has(p.typeOf(first).Elem().Kind()) {
		return
	}
	s := sweep{picker: p, views: []core.Value{first}, elem: p.typeOf(first).Elem(), margin: p.IntN(3)}
	end := p.length(first)
	s.fixed = p.masked(p.pick(core.I64, inner), 3)
	if p.chance(2) {
		s.fixed = p.binary(op.Sub, p.with(op.Add, end, 1), s.fixed)
	}
	for range p.IntN(3) {
		other, _ := p.find(func(_ core.Value, t *core.Type) bool {
			return t.Kind().IsView() && t.Kind() != op.Ref && t.Elem().Equal(s.elem)
		})
		s.views = append(s.views, other)
		if !p.has(Traps) || p.chance(2) {
			end = p.binary(op.Min, end, p.length(other))
		}
	}
	p.repeating(maxLen, func() { s.loop(p.with(op.Sub, end, s.margin)) })
}

func (s *sweep) loop(end core.Value) {
	// An interpreter carries a float as its bits.
	carried, in, out := s.elem, func(v core.Value) core.Value { return v }, func(v core.Value) core.Value { return v }
	if k := s.elem.Kind(); k.IsFloat() && s.chance(2) {
		carried = [...]*core.Type{core.U32, core.I64}[k-op.F32]
		in = func(v core.Value) core.Value { return s.emit(op.Bitcast, 0, s.elem, v) }
		out = func(v core.Value) core.Value { return s.emit(op.Bitcast, 0, carried, v) }
	}
	head, exit := s.newBlock([]*core.Type{core.I64, carried}, outer), s.newBlock(nil, outer)
	start := s.pick(s.elem, inner)
	mark := len(s.pool) // The bits of a computed NaN must not stay in the pool.
	s.jump(head, s.integer(s.margin), out(start))
	params := s.enter(head)
	s.pool, s.counter = s.pool[:mark], params[0]
	s.unless(s.binary(op.Ge, s.counter, end), core.Edge{To: exit})
	s.total = in(params[1])
	for range 1 + s.IntN(3) {
		s.step()
	}
	s.jump(head, s.with(op.Add, s.counter, 1+s.IntN(6)/5), out(s.total))
	s.pool = s.pool[:mark]
	s.enter(exit)
	s.pool = append(s.pool, in(params[1]))
}

// index returns one near the counter, or now and then the first.
func (s *sweep) index() core.Value {
	if s.chance(6) {
		return s.integer(0)
	} else if s.chance(10) {
		return s.wrapped()
	}
	return s.with(op.Add, s.counter, s.IntN(2*s.margin+1)-s.margin)
}

func (s *sweep) element() core.Value {
	return s.emit(op.Load, 0, s.elem, oneOf(s.generator, s.views), s.index())
}

func (s *sweep) operation() op.Op {
	if s.elem.Kind().IsFloat() {
		return oneOf(s.generator, []op.Op{op.Add, op.Sub, op.Mul})
	}
	return oneOf(s.generator, []op.Op{op.Add, op.Add, op.Sub, op.Mul, op.Xor, op.Or, op.Min, op.Max})
}

func (s *sweep) store(index, x core.Value) {
	s.emitAll(op.Store, 0, nil, s.views[0], index, s.quiet(x))
}

func (s *sweep) step() {
	if s.has(Traps) && s.chance(6) {
		s.fixedArms()
		return
	}
	switch o := s.operation(); s.IntN(4) {
	case 0:
		s.total = s.binary(o, s.binary(o, s.total, s.element()), s.element())
		if s.chance(3) { // a checksum, which uses a sum on the way
			before := s.total
			s.total = s.binary(o, s.total, s.element())
			s.store(s.index(), before)
		}
	case 1:
		s.twins()
	default:
		from, to := s.index(), s.index()
		if s.chance(2) {
			from = to
			if s.margin > 0 && s.chance(2) {
				from, to = s.with(op.Sub, s.counter, 1), s.counter
			}
		}
		s.store(to, s.binary(o, s.emit(op.Load, 0, s.elem, s.views[0], from), oneOf(s.generator, []core.Value{s.total, s.element()})))
	}
}

// twins branches on an element to two arms that mostly store to the same place, which may be out of bounds.
func (s *sweep) twins() {
	x, index := s.element(), s.index()
	if s.has(Traps) && s.chance(2) {
		index = s.with(op.Add, index, s.IntN(4))
	}
	join := s.newBlock([]*core.Type{s.elem}, outer)
	arms := []core.Edge{{To: s.newBlock(nil, outer)}, {To: s.newBlock(nil, outer)}}
	s.end(core.End{Kind: core.Branch, Args: []core.Value{s.binary(s.order(), x, s.pick(s.elem, inner))}, Edges: arms})
	mark := len(s.pool)
	for _, arm := range arms {
		s.enter(arm.To)
		if s.chance(8) {
			s.store(s.index(), x)
		} else {
			s.store(index, oneOf(s.generator, []core.Value{x, s.total, s.constant(s.elem, s.bits(s.elem.Kind()))}))
		}
		s.jump(join, oneOf(s.generator, []core.Value{x, s.total, s.total}))
		s.pool = s.pool[:mark]
	}
	s.total = s.enter(join)[0]
}
