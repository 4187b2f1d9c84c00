package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// typeOf returns the vector that holds one part. Where that would be under 16 bytes, it has lanes to spare.
func (v *Vectorizer) typeOf(lane mir.Type) mir.Type {
	return mir.VectorOf(lane, max(v.stage.lanes, 16/lane.Size()))
}

// emitStage writes one vector loop, which starts from a state (j and the reductions) and passes it on to next.
func (v *Vectorizer) emitStage(n mir.Value, state []mir.Value, next mir.BlockID) {
	for x := range v.nodes {
		if v.nodes[x].packed || v.nodes[x].segment > 0 {
			clear(v.values[x*maxParts:][:maxParts])
		}
	}
	step := int64(v.stage.step())
	end := v.OpImm(mir.And, n, -step)
	if len(v.stages) > 1 {
		v.test(mir.ULt, state[0], end, next, state...)
	}
	v.emitNodes(0)

	v.list = append(v.list[:0], state[0])
	for i := range v.params {
		if r := &v.params[i]; !r.counts {
			t := v.accumulatorType(r)
			v.list = append(v.list, v.Const(t, identity(r.laneOp, t)))
		}
	}
	kept := len(v.list)
	for x := range v.ramps {
		v.list = append(v.list, v.firstRamp(v.at(x), state[0]))
	}
	head, finish := v.blockFor(v.list), v.blockFor(v.list[:kept])
	v.Jump(head, v.list...)
	if v.Block = head; v.stage != v.stages[0] {
		v.e.Settle(head)
	}
	params := v.f.Blocks[head].Params
	v.j, v.giveUp = params[0], 0
	ramps := params[kept:]
	for x := range v.ramps {
		v.values[x*maxParts], ramps = ramps[0], ramps[1:]
	}

	for s := 1; s < len(v.segments); s++ {
		v.emitSegment(int32(s))
	}
	for i := range v.stores {
		for part := range v.stage.parts {
			v.emitStore(&v.stores[i], part)
		}
	}

	again := []mir.Value{v.plus(v.j, step)}
	for i := range v.params {
		if r := &v.params[i]; !r.counts {
			again = append(again, v.accumulate(r, params[len(again)]))
		}
	}
	for x := range v.ramps {
		again = append(again, v.plus(v.value(x, 0), step*v.at(x).imm))
	}
	v.Branch(mir.ULt, again[0], end, v.Edge(head, again...), v.Edge(finish, again[:kept]...))
	if v.giveUp != 0 {
		v.Block = v.giveUp
		v.Jump(finish, params[:kept]...)
	}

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
		return v.plus(steps, (k+first)*x.imm)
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
		return v.plus(v.value(v.placed(x.key, 1), 0), each*int64(part*v.stage.lanes)*x.imm)
	case x.op == mir.Load || x.op == mir.LoadMasked:
		return v.emitLoad(x, x.op, t, part)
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
		x = v.Op(o, x, v.value(n, part))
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
	final := v.plus(first, stride*int64(v.stage.step()-1))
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
