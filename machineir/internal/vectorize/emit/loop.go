package emit

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// A writer writes vector loops.
type writer struct {
	e       *ssa.Editor
	b       *builder
	plan    *plan.Plan
	v       *values
	skip    mir.BlockID // goes to the scalar loop as if no vector code had run
	done    mir.BlockID // goes there, given j and the reductions
	bail    mir.BlockID // ends the loop in hand before the present iteration; 0 until it is needed
	nesting []openLoop
}

// vectorLoop writes a loop of a schedule for up to n iterations. It starts from a state (j and the reductions) and passes that on to next.
func (w *writer) vectorLoop(s plan.Schedule, loop plan.VectorLoop, n mir.Value, state []mir.Value, next mir.BlockID) {
	b, p, v, l := w.b, w.plan, w.v, &w.v.layout
	*l = layout{VectorLoop: loop, b: b, down: p.Direction < 0}
	end := b.OpImm(mir.And, n, -int64(loop.Step()))
	if s.Epilogue.Lanes != 0 {
		b.test(mir.ULt, state[0], end, next, state...)
	}
	v.forget(true)
	v.segment(0)

	// What goes round is j, an accumulator for each reduction, and the ramps.
	round := []mir.Value{state[0]}
	for i, r := range p.Reductions {
		round = append(round, firstAccumulator(v, r, state[1+i]))
	}
	for x := range w.ramps {
		round = append(round, l.firstRamp(p.Graph.At(x), state[0]))
	}
	after, finish := b.blockFor(round), b.blockFor(round[:len(state)])
	if loop.MaskedTail {
		b.test(mir.Ne, end, b.Const(mir.I64, 0), after, round...)
	}
	head := w.iterate(round, end, 0, after, finish)
	// An iteration on 64 bytes needs no strip-mining: its poll takes scalar slots that would stay idle.
	if loop != s.Main || p.Target == plan.AVX512 {
		w.e.Settle(head)
	}
	round = b.enter(after)
	if loop.MaskedTail {
		b.test(mir.ULt, round[0], n, finish, round[:len(state)]...)
		v.forget(false)
		l.Parts, after = 1, b.blockFor(round)
		w.e.Settle(w.iterate(round, n, loop.Parts, after, finish))
		round = b.enter(after)
	}
	b.Jump(finish, round[:len(state)]...)

	results := slices.Clone(b.enter(finish))
	for i, r := range p.Reductions {
		results[1+i] = fold(v, r, results[1+i], state[1+i], w.skip)
	}
	b.Jump(next, results...)
}

// iterate writes vector iterations until j reaches end, and returns the head of their loop. For a masked tail,
// tail is the most that it takes. It passes what goes round to after or, if it bails out, j and the accumulators to finish.
func (w *writer) iterate(round []mir.Value, end mir.Value, tail int, after, finish mir.BlockID) mir.BlockID {
	b, p, v, l := w.b, w.plan, w.v, &w.v.layout
	head, kept, step := b.blockFor(round), len(b.F.Blocks[finish].Params), int64(l.Step())
	b.Jump(head, round...)
	round = b.enter(head)
	v.j, v.totals, w.bail = round[0], round[1:kept], 0
	ramps := round[kept:]
	for x := range w.ramps {
		v.written[slotOf(x, 0)], ramps = ramps[0], ramps[1:]
	}
	again := append(make([]mir.Value, 0, len(round)), end)
	if tail > 0 {
		l.busy = b.Op(mir.Sub, end, v.j)
	}
	if tail > 1 {
		most := b.Const(mir.I64, step)
		l.busy = b.Select(mir.ULt, l.busy, most, l.busy, most)
		again[0] = b.Op(mir.Add, v.j, l.busy)
	}

	for s := 1; s < len(p.Segments); s++ {
		w.segment(int32(s))
	}
	for i := range p.Stores {
		b.Pos = p.Stores[i].Pos
		v.store(&p.Stores[i])
	}
	for i, r := range p.Reductions {
		b.Pos = b.F.Instrs[r.Next].Pos
		again = append(again, accumulate(v, r, round[1+i]))
	}
	b.Pos = p.Source.Pos
	for x := range w.ramps {
		again = append(again, b.Plus(v.value(x, 0), step*p.Graph.At(x).Imm))
	}
	if tail == 0 {
		again[0] = b.Plus(v.j, step)
	}
	if tail == 1 {
		b.Jump(after, again...)
	} else {
		b.Branch(mir.ULt, again[0], end, b.Edge(head, again...), b.Edge(after, again...))
	}
	if w.bail != 0 {
		b.Block = w.bail
		b.Jump(finish, round[:kept]...)
	}
	return head
}

// ramps yields the live ramps.
func (w *writer) ramps(yield func(expr.ID) bool) {
	for n := range w.plan.Graph.Len() {
		if w.plan.Graph.At(n).Op == expr.Ramp && w.plan.Live(n) && !yield(n) {
			return
		}
	}
}

// bailUnless abandons the vector iteration unless a relation holds.
func (w *writer) bailUnless(cond mir.Cond, x, y mir.Value) {
	if w.bail == 0 {
		w.bail = w.b.F.NewBlock()
	}
	w.b.test(cond, x, y, w.bail)
}

// testLanes bails out if any lane of a mask is set.
func (w *writer) testLanes(fails expr.ID) {
	b, signs := w.b, w.v.signs(fails)
	if !w.plan.Searches() {
		w.bailUnless(mir.Eq, signs, b.Const(mir.I64, 0))
		return
	}
	// The iterations before the first lane that fails have no effect, so they are done.
	found := b.F.NewBlock()
	b.test(mir.Eq, signs, b.Const(mir.I64, 0), found)
	onward := b.Block
	b.Block = found
	lane := b.Op(mir.Ctz, signs)
	if shift, _ := expr.Log2(int64(w.plan.Graph.At(fails).Type.Size())); shift > 0 {
		lane = b.OpImm(mir.ShrU, lane, shift)
	}
	if w.plan.Target < plan.AVX2 { // It counts zeros by arithmetic, in which the proof of safety cannot see that the lane is one of the vector's.
		lane = b.OpImm(mir.And, lane, int64(w.v.layout.Lanes-1))
	}
	if l := &w.v.layout; l.masked() { // Nor can the proof see that the lane is one of those in use.
		lane = b.Select(mir.ULt, lane, l.busy, lane, l.busy)
	}
	b.Jump(w.done, b.Op(mir.Add, w.v.j, lane))
	b.Block = onward
}

// testCounter bails out unless a condition on counters holds in every lane: at the end nearest to the bound, with no wrap between.
func (w *writer) testCounter(c expr.ID) {
	b, v, n := w.b, w.v, w.plan.Graph.At(c)
	if !n.Varying {
		w.bailUnless(v.relation(c))
		return
	}
	start, stride, _ := w.plan.Graph.Parts(n.Args[0])
	first := b.advanced(v.value(start, 0), stride, v.j)
	final := b.Plus(first, stride*int64(v.layout.Step()-1))
	nearest, unwrapped := first, mir.Lt
	if plan.Approaches(n.Cond, stride) {
		nearest = final
	}
	if n.Cond.IsUnsigned() {
		unwrapped = mir.ULt
	}
	if stride < 0 {
		unwrapped = unwrapped.Swap()
	}
	w.bailUnless(n.Cond, nearest, v.value(n.Args[1], 0))
	w.bailUnless(unwrapped, first, final)
}

// testOverlap bails out if an access meets a store of this vector iteration, where the address of either was not known before.
func (w *writer) testOverlap(o *plan.Overlap) {
	b, l := w.b, &w.v.layout
	span := func(a *plan.Access) (base mir.Value, offset, length int64) {
		part := 0
		if w.plan.Reversed(a) {
			part = l.Parts - 1
		}
		base, offset = w.v.address(a, part)
		return b.Address(base), offset, a.Size + int64(l.Step()-1)*expr.Abs(a.Stride)
	}
	store, storeOffset, stored := span(&o.Store)
	load, loadOffset, loaded := span(&o.Other)
	distance := b.Op(mir.Sub, b.Plus(store, storeOffset-loadOffset+stored-1), load)
	w.bailUnless(mir.UGe, distance, b.Const(mir.I64, stored+loaded-1))
}
