package emit

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// A sparse loop takes the iterations in blocks of 64:
//
//	while j < end and credit >= 0 {
//		stop = min(j+64, end)
//		busy = a bit for each iteration from j to stop, by a vector loop
//		credit += the schedule's allowance - the bits that are set
//		for each bit of busy, lowest first { a copy of the scalar body, for that iteration }
//		j = stop
//	}
//
// The copy keeps every test and check but that of the latch, so the filter only has to be
// right about the idle iterations. The scalar loop takes over for good if too many are
// busy, and after an iteration that stores to what the filter may have read for a later one.

// maxCredit, which a sparse loop also starts with, lets it outlast eight blocks that are all busy. Where a run is longer
// the data are clustered, and the scalar loop, whose branch is then predicted, takes half the time for a busy iteration.
const maxCredit = plan.FilterBlock

// sparseLoop writes a sparse loop for up to n iterations. It starts from a state (j and the parameters that are no counters).
func (w *writer) sparseLoop(s plan.Schedule, n mir.Value, state []mir.Value) {
	b, v := w.b, w.v
	v.layout, b.untidy = layout{VectorLoop: s.Main, b: b}, true
	end := b.OpImm(mir.And, n, -int64(s.Main.Step()))
	v.forget(true)
	v.segment(0)

	round := append(slices.Clone(state), b.Const(mir.I64, maxCredit))
	head := w.openSettled(round...)
	w.hint(head)
	w.hint(w.done)
	state = b.F.Blocks[head].Params[:len(state)]
	credit, next := b.F.Blocks[head].Params[len(state)], b.Plus(state[0], plan.FilterBlock)
	stop := b.Select(mir.ULt, next, end, next, end)
	busy := w.filter(state, stop)
	credit = b.Op(mir.Sub, b.Plus(credit, int64(s.Allowance)), b.Op(mir.PopCount, busy))
	credit = b.apply(mir.MinS, credit, b.Const(mir.I64, maxCredit))

	state = append([]mir.Value{stop}, w.eachBusy(busy, state, stop)...)
	b.test(mir.ULt, stop, end, w.done, state...)
	b.Branch(mir.Ge, credit, b.Const(mir.I64, 0), b.Edge(head, append(state, credit)...), b.Edge(w.done, state...))
}

// openSettled starts a loop that no later pass should copy, and returns its head.
func (w *writer) openSettled(first ...mir.Value) mir.BlockID {
	head := w.b.blockFor(first)
	w.b.Jump(head, first...)
	w.b.enter(head)
	w.e.Settle(head)
	return head
}

// hint gives the parameters of a block, from the second on, the hints that those of the loop which are no counters have for the prover.
func (w *writer) hint(block mir.BlockID) {
	f := w.b.F
	params := f.Blocks[block].Params[1:]
	for i, param := range f.Blocks[w.plan.Source.Header].Params {
		if !w.plan.Params[i].Counts {
			f.Instrs[params[0]].Shape, params = f.Instrs[param].Shape.Hint(), params[1:]
		}
	}
}

// filter returns a bit for each busy iteration from that of a state to stop.
func (w *writer) filter(state []mir.Value, stop mir.Value) mir.Value {
	b, v := w.b, w.v
	head := w.openSettled(state[0], b.Const(mir.I64, 0))
	v.j, w.bail = b.F.Blocks[head].Params[0], 0
	for x := range w.ramps {
		v.written[slotOf(x, 0)] = v.layout.firstRamp(w.plan.Graph.At(x), v.j)
	}
	w.segment(1)
	busy := b.Op(mir.Or, b.F.Blocks[head].Params[1], b.Op(mir.Shl, v.bits(w.plan.Filter.Busy), v.j))
	next, after := b.Plus(v.j, int64(v.layout.Step())), b.F.NewBlock()
	b.Branch(mir.ULt, next, stop, b.Edge(head, next, busy), b.Edge(after))
	if w.bail != 0 {
		b.Block = w.bail
		b.Jump(w.done, state...)
	}
	b.Block = after
	return busy
}

// eachBusy runs the scalar body for each bit, and returns the parameters that it leaves.
func (w *writer) eachBusy(busy mir.Value, state []mir.Value, stop mir.Value) []mir.Value {
	b, e, p := w.b, w.e, w.plan
	disturbed := b.Const(mir.I64, -1) // a variable: the iteration in which a watch struck
	head := w.openSettled(append([]mir.Value{busy}, state[1:]...)...)
	w.hint(head)
	busy, params := b.F.Blocks[head].Params[0], b.F.Blocks[head].Params[1:]
	j, after := b.Op(mir.Add, state[0], b.Op(mir.Ctz, busy)), b.F.NewBlock()
	b.test(mir.ULt, j, stop, after) // No bit at all counts as bit 64.
	resume(b, p, e.Clone(p.Source.Blocks...), j, params)

	latch := e.BlockCopy(p.Source.Back.From)
	var next []mir.Value
	for i, arg := range b.F.Blocks[latch].End.Edges[p.Source.Back.Index].Args {
		if !p.Params[i].Counts {
			next = append(next, arg)
		}
	}
	for _, watch := range p.Filter.Watches {
		w.watch(watch, j, func() {
			e.Twin(busy, b.Const(mir.I64, 0))
			e.Twin(disturbed, b.OpImm(mir.Add, j, 0))
		})
	}
	b.Block, b.Pos = latch, p.Source.Pos
	b.Jump(head, append([]mir.Value{b.Op(mir.And, busy, b.Plus(busy, -1))}, next...)...)
	b.Block = after
	if len(p.Filter.Watches) > 0 {
		b.test(mir.UGe, disturbed, stop, w.done, append([]mir.Value{b.OpImm(mir.Add, disturbed, 1)}, params...)...)
	}
	return params
}

// watch has strike write what happens, at the end of the store's block, if the copy of a store in iteration j
// touches what a load takes in the next 64 iterations.
func (w *writer) watch(watch plan.Watch, j mir.Value, strike func()) {
	b, store, load := w.b, *w.e.Instr(w.e.Copy(watch.Store)), &w.plan.Loads[watch.Load]
	size, nearest, length := int64(b.F.AccessSize(&store)), int64(1), max(plan.FilterBlock*expr.Abs(load.Stride), load.Size)
	if load.Stride < 0 {
		nearest = plan.FilterBlock
	}
	rest, hit := b.F.NewBlock(), b.F.NewBlock()
	b.F.Blocks[rest].End, b.F.Blocks[rest].Cold, b.F.Blocks[hit].Cold = b.F.Blocks[store.Block].End, b.F.Blocks[store.Block].Cold, true

	b.Block = store.Block
	window := b.advanced(b.Address(w.v.value(load.Base, 0)), load.Stride, j)
	distance := b.Plus(b.Op(mir.Sub, b.Address(store.Args[0]), window), store.Imm+size-1-load.Offset-nearest*load.Stride)
	b.Branch(mir.UGe, distance, b.Const(mir.I64, length+size-1), mir.Edge{To: rest, Count: 1}, b.Edge(hit)) // A count keeps it a branch.
	b.Block = hit
	strike()
	b.Jump(rest)
}
