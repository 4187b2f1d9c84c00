package gen

// This file makes code that is right only by a narrow margin, or only just wrong:
// where one value has two names, or a number is one away from a limit.

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// localSlice returns a slice of n elements of new scratch.
func localSlice(p *picker, elem *core.Type, n int) core.Value {
	ref := p.emit(op.Scratch, 0, core.RefTo(core.ArrayOf(n, elem)))
	p.life[ref] = inner
	if p.block == 0 {
		p.life[ref] = wholeRun
	}
	return p.emit(op.View, 0, core.SliceOf(elem), ref)
}

// interleave stores to and loads from the first n elements of views that may overlap, at constant indexes. It returns what it loads.
func interleave(p *picker, n int, views ...core.Value) (loaded []core.Value) {
	elem := p.typeOf(views[0]).Elem()
	for range 4 + p.IntN(6) {
		if view, i := oneOf(p.generator, views), p.integer(p.IntN(n)); p.chance(2) {
			p.emitAll(op.Store, 0, nil, view, i, p.constant(elem, elem.Kind().Wrap(p.Uint64())>>2))
		} else {
			loaded = append(loaded, p.emit(op.Load, 0, elem, view, i))
		}
	}
	return loaded
}

// aliases works at constant indexes on two slices, which are parameters if the function has them.
func aliases(p *picker) {
	x, ok := p.numbers()
	if !ok {
		return
	}
	y, n := x, 1+p.IntN(3)
	for _, param := range p.f.Params() {
		if p.typeOf(param).Equal(p.typeOf(x)) {
			x, y = param, x
		}
	}
	p.provided(p.with(op.Ge, p.binary(op.Min, p.length(x), p.length(y)), n), func() []core.Value { return interleave(p, n, x, y) })
}

// localOrNot works through a pointer that leads either to scratch or to other memory, and on both directly.
func localOrNot(p *picker) {
	other, ok := p.numbers()
	if !ok {
		return
	}
	t, n := p.typeOf(other), 1+p.IntN(2)
	local := localSlice(p, t.Elem(), n+p.IntN(3))
	p.provided(p.with(op.Ge, p.length(other), n), func() []core.Value {
		arms, cond := []core.Value{local, other}, p.pick(core.Bool, inner)
		first := p.IntN(2)
		if max(p.life[local], p.life[other]) == inner || p.chance(2) {
			return interleave(p, n, local, other, p.emit(op.Select, 0, t, cond, arms[first], arms[1-first]))
		}
		join := p.newBlock([]*core.Type{t}, wholeRun)
		p.unless(cond, core.Edge{To: join, Args: []core.Value{arms[first]}})
		p.jump(join, arms[1-first])
		return interleave(p, n, local, other, p.enter(join)[0])
	})
}

// mixedWidths stores and loads integers of several widths in the same bytes, at constant offsets.
func mixedWidths(p *picker) {
	view, ok := p.find(func(_ core.Value, t *core.Type) bool { return t.Equal(core.SliceOf(core.U8)) })
	span := 8 + p.IntN(3)
	if !ok || p.chance(2) {
		view = localSlice(p, core.U8, span+p.IntN(8))
	}
	p.provided(p.with(op.Ge, p.length(view), span), func() []core.Value {
		mark := len(p.pool)
		overlay(p, view, span, p.integer)
		overlay(p, view, span, p.integer)
		p.emit(op.LoadLE, 0, core.U64, view, p.integer(0))
		return p.pool[mark:]
	})
}

// toArray converts a slice to an array that it just fills or, if it may trap, that it is one short of.
func toArray(p *picker) {
	view, ok := p.numbers()
	if !ok {
		return
	}
	t, n := p.typeOf(view), 1+p.IntN(5)
	p.provided(p.with(op.Ge, p.length(view), n+1), func() []core.Value {
		length := p.integer(n)
		if p.has(Traps) && p.chance(4) {
			length = p.integer(n - 1)
		}
		if p.chance(2) {
			length = p.binary(op.Add, length, p.masked(p.pick(core.I64, inner), 1))
		}
		array := p.emit(op.View, 0, core.RefTo(core.ArrayOf(n, t.Elem())), p.emit(op.Reslice, 0, t, view, p.integer(0), length))
		return []core.Value{p.emit(op.Load, 0, t.Elem(), array, p.integer(n-1))}
	})
}

// wordSwitch has cases that share targets and span about as many values as a word has bits. Its operand is near one end.
func wordSwitch(b *body) {
	t, low := oneOf(b.generator, []*core.Type{core.I64, core.I32, core.U8}), oneOf(b.generator, []int{0, 0, 1, 32})
	on := b.with(op.Add, b.masked(b.pick(t, inner), 3), low+oneOf(b.generator, []int{-1, 62, 62}))
	if b.chance(2) { // which hides its range
		on = b.emit(op.Select, 0, t, b.with(op.Eq, b.pick(t, inner), 77), b.pick(t, inner), on)
	}
	join := b.newBlock([]*core.Type{core.I64}, outer)
	end, targets := core.End{Kind: core.Switch, Args: []core.Value{on}}, make([]core.BlockID, 2+b.IntN(2))
	for i := range targets {
		targets[i] = b.newBlock(nil, outer)
	}
	for i, c := range []int{0, 1, 9, 31, 32, 45, 62, 63, 64} {
		if i < len(targets) || !b.chance(3) {
			end.Cases = append(end.Cases, uint64(low+c))
			end.Edges = append(end.Edges, core.Edge{To: targets[1+len(end.Edges)%(len(targets)-1)]})
		}
	}
	end.Edges = append(end.Edges, core.Edge{To: targets[0]})
	b.end(end)
	mark := len(b.pool)
	for i, target := range targets {
		b.enter(target)
		b.statements(b.IntN(2))
		b.jump(join, b.integer(i))
		b.pool = b.pool[:mark]
	}
	b.witnesses = append(b.witnesses, b.enter(join)[0])
}

// wrapped returns the sweep's counter by way of 32-bit arithmetic that wraps part of the way through the loop.
// Either it wraps back, or the index is far out of bounds from there on.
func (s *sweep) wrapped() core.Value {
	t, edge := core.I32, math.MaxInt32
	if s.chance(2) {
		t, edge = core.U32, -1
	}
	bias := s.with(op.Sub, s.constant(t, uint64(edge)), s.IntN(maxLen))
	if s.chance(2) {
		bias = s.binary(op.Sub, bias, s.emit(op.Convert, 0, t, s.fixed))
	}
	biased := s.binary(op.Add, s.emit(op.Convert, 0, t, s.counter), bias)
	if s.has(Traps) && s.chance(2) {
		return s.binary(op.Sub, s.emit(op.Convert, 0, core.I64, biased), s.emit(op.Convert, 0, core.I64, bias))
	}
	return s.emit(op.Convert, 0, core.I64, s.binary(op.Sub, biased, bias))
}

// fixedArms loads at an index that the loop does not change in one arm of a branch, and close to it in the other.
// Often only one of the two is in bounds.
func (s *sweep) fixedArms() {
	view, cond := oneOf(s.generator, s.views), s.binary(s.order(), s.element(), s.pick(s.elem, inner))
	join, arms := s.newBlock([]*core.Type{s.elem}, outer), []core.Edge{{To: s.newBlock(nil, outer)}, {To: s.newBlock(nil, outer)}}
	s.end(core.End{Kind: core.Branch, Args: []core.Value{cond}, Edges: arms})
	mark, moved := len(s.pool), s.IntN(2)
	for i, arm := range arms {
		s.enter(arm.To)
		index := s.fixed
		if i == moved {
			index = s.with(op.Add, index, oneOf(s.generator, []int{-2, -2, -1, 2}))
		}
		s.jump(join, s.emit(op.Load, 0, s.elem, view, index))
		s.pool = s.pool[:mark]
	}
	s.total = s.binary(op.Add, s.total, s.enter(join)[0])
}
