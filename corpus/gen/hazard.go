package gen

// This file makes code that is right only by a narrow margin, or only just wrong:
// where one value has two names, or a number is one away from a limit.

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// provided runs use only if cond holds. The code after it gets the digest of what use returns, or else 0.
func (b *body) provided(cond core.Value, use func() []core.Value) {
	join, mark := b.newBlock([]*core.Type{core.I64}, outer), len(b.pool)
	b.unless(b.emit(op.Not, 0, core.Bool, cond), core.Edge{To: join, Args: []core.Value{b.integer(0)}})
	b.jump(join, b.digest(use()))
	b.pool = b.pool[:mark]
	b.witnesses = append(b.witnesses, b.enter(join)[0])
}

// numbers finds a slice of numbers.
func (b *body) numbers() (core.Value, bool) {
	return b.find(func(_ core.Value, t *core.Type) bool { return t.Kind() == op.Slice && op.Numbers.Has(t.Elem().Kind()) })
}

// localSlice returns a slice of n elements of new scratch.
func (b *body) localSlice(elem *core.Type, n int) core.Value {
	ref := b.emit(op.Scratch, 0, core.RefTo(core.ArrayOf(n, elem)))
	b.life[ref] = inner
	if b.block == 0 {
		b.life[ref] = wholeRun
	}
	return b.emit(op.View, 0, core.SliceOf(elem), ref)
}

// interleave stores to and loads from the first n elements of views that may overlap, at constant indexes. It returns what it loads.
func (b *body) interleave(n int, views ...core.Value) (loaded []core.Value) {
	elem := b.typeOf(views[0]).Elem()
	for range 4 + b.IntN(6) {
		if view, i := oneOf(b.generator, views), b.integer(b.IntN(n)); b.chance(2) {
			b.emitAll(op.Store, 0, nil, view, i, b.constant(elem, elem.Kind().Wrap(b.Uint64())>>2))
		} else {
			loaded = append(loaded, b.emit(op.Load, 0, elem, view, i))
		}
	}
	return loaded
}

// aliases works at constant indexes on two slices, which are parameters if the function has them.
func (b *body) aliases() {
	x, ok := b.numbers()
	if !ok {
		return
	}
	y, n := x, 1+b.IntN(3)
	for _, p := range b.f.Params() {
		if b.typeOf(p).Equal(b.typeOf(x)) {
			x, y = p, x
		}
	}
	b.provided(b.with(op.Ge, b.binary(op.Min, b.length(x), b.length(y)), n), func() []core.Value { return b.interleave(n, x, y) })
}

// localOrNot works through a pointer that leads either to scratch or to other memory, and on both directly.
func (b *body) localOrNot() {
	other, ok := b.numbers()
	if !ok {
		return
	}
	t, n := b.typeOf(other), 1+b.IntN(2)
	local := b.localSlice(t.Elem(), n+b.IntN(3))
	b.provided(b.with(op.Ge, b.length(other), n), func() []core.Value {
		arms, cond := []core.Value{local, other}, b.pick(core.Bool, inner)
		first := b.IntN(2)
		if max(b.life[local], b.life[other]) == inner || b.chance(2) {
			return b.interleave(n, local, other, b.emit(op.Select, 0, t, cond, arms[first], arms[1-first]))
		}
		join := b.newBlock([]*core.Type{t}, wholeRun)
		b.unless(cond, core.Edge{To: join, Args: []core.Value{arms[first]}})
		b.jump(join, arms[1-first])
		return b.interleave(n, local, other, b.enter(join)[0])
	})
}

// mixedWidths stores and loads integers of several widths in the same bytes, at constant offsets.
func (b *body) mixedWidths() {
	view, ok := b.find(func(_ core.Value, t *core.Type) bool { return t.Equal(core.SliceOf(core.U8)) })
	span := 8 + b.IntN(3)
	if !ok || b.chance(2) {
		view = b.localSlice(core.U8, span+b.IntN(8))
	}
	b.provided(b.with(op.Ge, b.length(view), span), func() []core.Value {
		mark := len(b.pool)
		b.overlay(view, span, b.integer)
		b.overlay(view, span, b.integer)
		b.emit(op.LoadLE, 0, core.U64, view, b.integer(0))
		return b.pool[mark:]
	})
}

// toArray converts a slice to an array that it just fills or, if it may trap, that it is one short of.
func (b *body) toArray() {
	view, ok := b.numbers()
	if !ok {
		return
	}
	t, n := b.typeOf(view), 1+b.IntN(5)
	b.provided(b.with(op.Ge, b.length(view), n+1), func() []core.Value {
		length := b.integer(n)
		if b.has(Traps) && b.chance(4) {
			length = b.integer(n - 1)
		}
		if b.chance(2) {
			length = b.binary(op.Add, length, b.masked(b.pick(core.I64, inner), 1))
		}
		array := b.emit(op.View, 0, core.RefTo(core.ArrayOf(n, t.Elem())), b.emit(op.Reslice, 0, t, view, b.integer(0), length))
		return []core.Value{b.emit(op.Load, 0, t.Elem(), array, b.integer(n-1))}
	})
}

// wordSwitch has cases that share targets and span about as many values as a word has bits. Its operand is near one end.
func (b *body) wordSwitch() {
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
