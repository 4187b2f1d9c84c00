package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// typeOf returns the vector that holds one part. Where that would be under 16 bytes, it has lanes to spare.
func (v *Vectorizer) typeOf(lane mir.Type) mir.Type {
	return mir.VectorOf(lane, max(v.stage.lanes, 16/lane.Size()))
}

// emitStage writes a vector loop, which starts from a state (j and the reductions) and passes it on to next.
func (v *Vectorizer) emitStage(n mir.Value, state []mir.Value, next mir.BlockID) {
	s := v.stage
	end := v.OpImm(mir.And, n, -int64(s.step()))
	if len(v.stages) > 1 {
		v.test(mir.ULt, state[0], end, next, state...)
	}
	v.forget(0)
	v.emitNodes(0)

	// What goes round is j, an accumulator for each reduction, and the ramps.
	v.list = append(v.list[:0], state[0])
	for i := range v.params {
		if r := &v.params[i]; !r.counts {
			t := v.accumulatorType(r)
			v.list = append(v.list, v.Const(t, identity(r.laneOp, t)))
		}
	}
	for x := range v.ramps {
		v.list = append(v.list, v.firstRamp(v.at(x), state[0]))
	}
	round := v.f.List(v.list...)
	after, finish := v.blockFor(round), v.blockFor(round[:len(state)])
	if s.masksRest {
		v.test(mir.Ne, end, v.Const(mir.I64, 0), after, round...)
	}
	// An iteration on 64 bytes is a strip already: its poll takes scalar slots that would stay idle.
	if head := v.emitLoop(round, end, after, finish); s != v.stages[0] || v.bytes == 64 {
		v.e.Settle(head)
	}
	v.Block, round = after, v.f.Blocks[after].Params
	if s.masksRest {
		v.test(mir.ULt, round[0], n, finish, round[:len(state)]...)
		v.forget(1)
		v.stage.parts, v.tail = 1, s.parts
		after = v.blockFor(round)
		v.e.Settle(v.emitLoop(round, n, after, finish))
		v.Block, round, v.tail = after, v.f.Blocks[after].Params, 0
	}
	v.Jump(finish, round[:len(state)]...)

	v.Block = finish
	results := v.f.List(v.f.Blocks[finish].Params...)
	at := 1
	for i := range v.params {
		if r := &v.params[i]; !r.counts {
			results[at] = v.fold(r, results[at], state[at])
			at++
		}
	}
	v.Jump(next, results...)
}

// forget drops the code of the vectors from a segment on, and that of the scalars in the loop.
func (v *Vectorizer) forget(from int32) {
	for n := range v.nodes {
		if x := &v.nodes[n]; x.segment > 0 || x.packed && from == 0 {
			clear(v.values[n*maxParts:][:maxParts])
		}
	}
}

// emitLoop writes vector iterations until j reaches end, and returns the head of their loop.
// It passes what goes round to after or, if it gives up, j and the accumulators to finish.
func (v *Vectorizer) emitLoop(round []mir.Value, end mir.Value, after, finish mir.BlockID) mir.BlockID {
	head, kept, step := v.blockFor(round), len(v.f.Blocks[finish].Params), int64(v.stage.step())
	v.Jump(head, round...)
	v.Block, round = head, v.f.Blocks[head].Params
	v.j, v.giveUp = round[0], 0
	ramps := round[kept:]
	for x := range v.ramps {
		v.values[x*maxParts], ramps = ramps[0], ramps[1:]
	}
	again := v.f.List(round...)
	if v.tail > 0 {
		v.busy, v.busyMasks, again[0] = v.Op(mir.Sub, end, v.j), [4]mir.Value{}, end
	}
	if v.tail > 1 {
		most := v.Const(mir.I64, step)
		v.busy = v.Select(mir.ULt, v.busy, most, v.busy, most)
		again[0] = v.Op(mir.Add, v.j, v.busy)
	}

	for s := 1; s < len(v.segments); s++ {
		v.emitSegment(int32(s))
	}
	for i := range v.stores {
		for part := range v.stage.parts {
			v.Pos = v.stores[i].pos
			v.emitStore(&v.stores[i], part)
		}
	}
	at := 1
	for i := range v.params {
		if r := &v.params[i]; !r.counts {
			v.Pos = v.f.Instrs[r.next].Pos
			again[at] = v.accumulate(r, round[at])
			at++
		}
	}
	v.Pos = v.source.Pos
	for x := range v.ramps {
		again[at] = v.Plus(v.value(x, 0), step*v.at(x).imm)
		at++
	}
	if v.tail == 0 {
		again[0] = v.Plus(v.j, step)
	}
	if v.tail == 1 {
		v.Jump(after, again...)
	} else {
		v.Branch(mir.ULt, again[0], end, v.Edge(head, again...), v.Edge(after, again...))
	}
	if v.giveUp != 0 {
		v.Block = v.giveUp
		v.Jump(finish, round[:kept]...)
	}
	return head
}

// ramps yields the live ramps.
func (v *Vectorizer) ramps(yield func(id) bool) {
	for n := range v.nodes {
		if x := &v.nodes[n]; x.op == ramp && x.live && !yield(id(n)) {
			return
		}
	}
}

// Lanes are in the order of memory. Going down, the first lane is the last iteration.

// firstLane returns the iteration of the first lane, counted from j, and what each further lane adds.
func (v *Vectorizer) firstLane() (first, each int64) {
	if v.direction < 0 {
		return int64(v.stage.step() - 1), -1
	}
	return 0, 1
}

func (v *Vectorizer) firstRamp(x *node, j mir.Value) mir.Value {
	t := v.typeOf(x.typ)
	first, each := v.firstLane()
	steps := v.Emit(mir.Instr{Op: mir.Iota, Type: t, Imm: t.Wrap(each * x.imm)})
	if k, ok := v.f.Const(j); ok {
		return v.Plus(steps, (k+first)*x.imm)
	}
	return v.Op(mir.Add, steps, v.Convert(mir.Splat, t, v.advanced(v.Const(t.Scalar(), first*x.imm), x.imm, j)))
}

// emitNodes writes the live nodes of a segment, one part after another.
func (v *Vectorizer) emitNodes(segment int32) {
	for part := range v.stage.parts {
		for n := range v.nodes {
			x := &v.nodes[n]
			lazy := x.op == mir.Const && !x.packed || x.op == compare || x.op == mir.Load && x.packed && v.widens(x)
			if x.live && x.segment == segment && !lazy {
				v.value(id(n), part)
			}
		}
	}
}

// emitVector writes one part of a packed node.
func (v *Vectorizer) emitVector(x *node, part int) mir.Value {
	t, first := v.typeOf(x.typ), v.at(x.args[0])
	switch {
	case x.op == mir.Const:
		return v.Const(t, x.imm)
	case x.op == ramp:
		_, each := v.firstLane()
		return v.Plus(v.value(v.placed(x.key, 1), 0), each*int64(part*v.stage.lanes)*x.imm)
	case x.op == mir.Load || x.op == mir.LoadMasked:
		return v.emitLoad(x, x.op, t, part)
	case x.op == minimum || x.op == maximum:
		return v.apply(x.op, v.value(x.args[0], part), v.value(x.args[1], part))
	case x.op == mir.PopCount || x.op == mir.ByteSwap:
		return v.emitLookups(x.op, v.value(x.args[0], part))
	case isExtension(x.op) && first.op == mir.Load && v.widens(first) && t.Lanes() == v.stage.lanes:
		return v.emitLoad(first, mir.Load8S+x.op-mir.Ext8S, t, part)
	}
	var args [3]mir.Value
	count := 0
	for ; count < len(args) && x.args[count] != none; count++ {
		args[count] = v.value(x.args[count], part)
	}
	return v.Emit(mir.Instr{Op: x.op, Type: t, Cond: x.cond}, args[:count]...)
}

// signs returns a scalar with a bit for each byte of a mask that is set in any part.
func (v *Vectorizer) signs(mask id) mir.Value {
	x := v.merged(mir.Or, mask)
	if v.tail > 0 {
		x = v.inUse(x)
	}
	signs := v.Convert(mir.Signs, mir.I64, v.Cast(x, mir.I8))
	if bytes := v.stage.lanes * v.at(mask).typ.Size(); bytes < 16 {
		return v.OpImm(mir.And, signs, 1<<bytes-1)
	}
	return signs
}

// merged combines the parts of a node.
func (v *Vectorizer) merged(o mir.Op, n id) mir.Value {
	x := v.value(n, 0)
	for part := 1; part < v.stage.parts; part++ {
		x = v.apply(o, x, v.value(n, part))
	}
	return x
}

// abandon returns the block that ends the stage before the present iteration.
func (v *Vectorizer) abandon() mir.BlockID {
	if v.giveUp == 0 {
		v.giveUp = v.f.NewBlock()
	}
	return v.giveUp
}

// emitTests gives up unless every lane gets through a segment.
func (v *Vectorizer) emitTests(index int32) {
	s := &v.segments[index]
	if s.fails == never {
		return
	}
	signs := v.signs(s.fails)
	if !v.searches() {
		v.test(mir.Eq, signs, v.Const(mir.I64, 0), v.abandon())
		return
	}
	// The iterations before the first lane that fails have no effect, so they are done.
	found := v.f.NewBlock()
	v.test(mir.Eq, signs, v.Const(mir.I64, 0), found)
	onward := v.Block
	v.Block = found
	lane := v.Op(mir.Ctz, signs)
	if size := v.at(s.fails).typ.Size(); size > 1 {
		lane = v.OpImm(mir.ShrU, lane, int64(bits.TrailingZeros(uint(size))))
	}
	v.Jump(v.done, v.Op(mir.Add, v.j, lane))
	v.Block = onward
}

// emitTest gives up unless a condition on counters holds in every lane.
func (v *Vectorizer) emitTest(c id) {
	n := v.at(c)
	if !n.varying {
		cond, x, y := v.relation(c)
		v.test(cond, x, y, v.abandon())
		return
	}
	start, stride, _ := v.parts(n.args[0])
	first := v.advanced(v.value(start, 0), stride, v.j)
	final := v.Plus(first, stride*int64(v.stage.step()-1))
	nearest, unwrapped := first, mir.Lt
	if approaches(n.cond, stride) {
		nearest = final
	}
	if n.cond.IsUnsigned() {
		unwrapped = mir.ULt
	}
	if stride < 0 {
		unwrapped = unwrapped.Swap()
	}
	v.test(n.cond, nearest, v.value(n.args[1], 0), v.abandon())
	v.test(unwrapped, first, final, v.abandon())
}
