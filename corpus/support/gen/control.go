package gen

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// loop is a counted loop that the point in hand is inside.
type loop struct {
	counter     core.Value
	latch, exit core.BlockID // both take the carried values
	carried     []*core.Type
}

// fork ends the block with a transfer of n edges, some straight to a join and some through an arm, and enters the join.
func fork(b *body, end core.End, n int) {
	types := b.some(1+b.count(), b.anyType)
	join := b.newBlock(types, wholeRun)
	for range n {
		if b.chance(4) {
			end.Edges = append(end.Edges, core.Edge{To: join, Args: b.pickAll(types, wholeRun)})
		} else {
			end.Edges = append(end.Edges, core.Edge{To: b.newBlock(nil, outer)})
		}
	}
	b.end(end)
	mark := len(b.pool)
	for _, e := range end.Edges {
		if e.To != join {
			b.enter(e.To)
			b.statements(b.IntN(5))
			if b.chance(2) {
				b.jump(join, b.pickAll(types, wholeRun)...)
			} else {
				b.jump(join, b.observed(types, mark, wholeRun)...)
			}
			b.pool = b.pool[:mark]
		}
	}
	b.enter(join)
}

func branch(b *body) {
	fork(b, core.End{Kind: core.Branch, Args: []core.Value{b.pick(core.Bool, inner)}}, 2)
}

func multiway(b *body) {
	on := b.pickIn(op.Ints)
	if b.chance(2) {
		on = b.masked(on, 15)
	}
	k := b.typeOf(on).Kind()
	var cases []uint64
	for i := range uint64(1 + b.IntN(12)) {
		if b.chance(8) {
			i = b.bits(k)
		}
		if !slices.Contains(cases, i) && !b.chance(6) {
			cases = append(cases, i)
		}
	}
	fork(b, core.End{Kind: core.Switch, Args: []core.Value{on}, Cases: cases}, len(cases)+1)
}

func caseOf(b *body) {
	fork(b, core.End{Kind: core.Case, Args: []core.Value{b.pick(b.sum, inner)}}, b.sum.NumFields())
}

// loopLimit returns a loop's bound and the most that it can be.
func loopLimit(p *picker) (core.Value, int) {
	if view, ok := p.sequence(false); ok && p.chance(2) {
		return p.length(view), maxLen
	}
	if p.chance(2) {
		return p.binary(op.Min, p.pick(core.I64, inner), p.integer(12)), 12
	}
	n := p.IntN(10)
	return p.integer(n), n + 1
}

// countedLoop counts up or down by a small step, testing before its body or after.
func countedLoop(b *body) {
	limit, most := loopLimit(b.picker)
	b.repeating(most, func() {
		t := core.I64
		if b.chance(6) {
			t = oneOf(b.generator, []*core.Type{core.I32, core.I16, core.U32, core.U64})
			limit = b.emit(op.ConvertSat, 0, t, limit)
		}
		start, step, test := b.constant(t, uint64(b.IntN(2))), uint64(1+b.IntN(5)/3+b.IntN(5)/4), oneOf(b.generator, []op.Op{op.Ge, op.Ge, op.Gt})
		if t.Kind().IsSigned() && b.chance(5) {
			start, limit, step, test = b.binary(op.Max, limit, b.constant(t, 0)), start, -step, op.Le
		}
		l := loop{carried: b.some(1+b.count(), b.anyType)}
		head := b.newBlock(append([]*core.Type{t}, l.carried...), wholeRun)
		l.latch, l.exit = b.newBlock(l.carried, wholeRun), b.newBlock(l.carried, wholeRun)
		b.jump(head, append([]core.Value{start}, b.pickAll(l.carried, wholeRun)...)...)
		params := b.enter(head)
		l.counter = params[0]
		mark, testFirst := len(b.pool), !b.chance(4)
		if testFirst {
			b.unless(b.binary(test, l.counter, limit), core.Edge{To: l.exit, Args: slices.Clone(params[1:])})
		}
		b.loops = append(b.loops, l)
		b.statements(1 + b.IntN(10))
		b.loops = b.loops[:len(b.loops)-1]
		b.jump(l.latch, accumulated(b.picker, params[1:], mark)...)

		b.pool = b.pool[:mark]
		carried := b.enter(l.latch)
		next := b.binary(op.Add, l.counter, b.constant(t, step))
		if !testFirst {
			b.unless(b.binary(test, next, limit), core.Edge{To: l.exit, Args: slices.Clone(carried)})
		}
		b.jump(head, append([]core.Value{next}, carried...)...)
		b.pool = b.pool[:mark]
		b.enter(l.exit)
	})
}

// accumulated returns the next values of a loop's parameters, many of which depend on their last.
func accumulated(p *picker, params []core.Value, mark int) []core.Value {
	types := make([]*core.Type, len(params))
	for i, v := range params {
		types[i] = p.typeOf(v)
	}
	next := p.observed(types, mark, wholeRun)
	for i, v := range params {
		if op.Numbers.Has(types[i].Kind()) && p.chance(2) {
			next[i] = p.binary(oneOf(p.generator, []op.Op{op.Add, op.Add, op.Sub, op.Min, op.Max}), v, next[i])
		}
	}
	return next
}

// leaveEarly breaks or continues any enclosing loop.
func leaveEarly(b *body) {
	if len(b.loops) > 0 {
		l := oneOf(b.generator, b.loops)
		taken := core.Edge{To: oneOf(b.generator, []core.BlockID{l.latch, l.latch, l.exit}), Args: b.pickAll(l.carried, wholeRun)}
		b.unless(b.pick(core.Bool, inner), taken)
	}
}

// tangle makes blocks that jump among themselves at random, and can be entered at two of them.
func tangle(b *body) {
	const turns = 8
	b.repeating(turns, func() {
		types := b.some(1+b.count(), b.anyType)
		blocks := make([]core.BlockID, 2+b.IntN(3))
		for i := range blocks {
			blocks[i] = b.newBlock(append([]*core.Type{core.I64}, types...), wholeRun)
		}
		exit := b.newBlock(types, wholeRun)
		either := func(left core.Value, yes, no core.BlockID) {
			edge := func(to core.BlockID) core.Edge {
				return core.Edge{To: to, Args: append([]core.Value{left}, b.pickAll(types, wholeRun)...)}
			}
			b.end(core.End{Kind: core.Branch, Args: []core.Value{b.pick(core.Bool, inner)}, Edges: []core.Edge{edge(yes), edge(no)}})
		}
		either(b.masked(b.pick(core.I64, inner), turns-1), blocks[0], blocks[1])
		mark := len(b.pool)
		for i, block := range blocks {
			left := b.enter(block)[0]
			b.statements(b.IntN(4))
			b.unless(b.binary(op.Le, left, b.integer(0)), core.Edge{To: exit, Args: b.observed(types, mark, wholeRun)})
			either(b.binary(op.Sub, left, b.integer(1)), blocks[(i+1)%len(blocks)], oneOf(b.generator, blocks))
			b.pool = b.pool[:mark]
		}
		b.enter(exit)
	})
}

func raise(p *picker) {
	failed := p.newBlock(nil, outer)
	x := p.pickIn(op.Ints)
	p.unless(p.binary(op.Eq, p.masked(x, 15), p.constant(p.typeOf(x), 5)), core.Edge{To: failed})
	p.f.Blocks[failed].End = core.End{Kind: core.Raise, Fault: op.User, Format: "got %d", Args: []core.Value{x}, Pos: p.position()}
}

// recurse ends a member of a recursive group: it returns at depth 0, and otherwise calls the group, maybe in tail position.
func recurse(b *body, group []int) {
	sig, depth := b.funcs[b.fn], b.f.Params()[0]
	base := b.newBlock(nil, outer)
	b.unless(b.binary(op.Le, depth, b.integer(0)), core.Edge{To: base})
	mark := len(b.pool)
	arguments := func(life lifetime) []core.Value {
		less := b.binary(op.Sub, depth, b.integer(1+b.IntN(2)))
		return append([]core.Value{less}, b.pickAll(sig.params[1:], life)...)
	}
	call := func() {
		b.emitAll(op.Call, uint64(oneOf(b.generator, group)), sig.results, arguments(inner)...)
		b.size = b.IntN(3)
		b.statements(b.size)
	}
	if sig.depth == maxBranchingDepth {
		call()
	}
	if b.chance(2) {
		b.end(core.End{Kind: core.TailCall, Callee: oneOf(b.generator, group), Args: arguments(outer)})
	} else {
		call()
		leaveFunc(b.picker)
	}
	b.pool = b.pool[:mark]
	b.enter(base)
	leaveFunc(b.picker)
}
