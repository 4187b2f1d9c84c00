package vectorize

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// The code in front of the loop has this shape, where j counts the iterations done:
//
//	n = the count, or 0 if a guard fails
//	if n is small, go to the scalar loop
//	for each stage:
//		m = n rounded down to the stage's step
//		while j < m { vector iteration; j += step }
//		with masks: while j < n { vector iteration in the lanes below n-j }
//		fold the reductions
//	go to the scalar loop, with the counters advanced by j

// An emitter is the state of writing that code.
type emitter struct {
	mir.Cursor
	overlaps []overlap
	stages   []stage
	stage    stage       // the one being written
	values   []mir.Value // for each node, one for each part
	list     []mir.Value // an edge's arguments, while they are gathered
	scalar   mir.BlockID // takes the loop's parameters to its header
	skip     mir.BlockID // goes there with their first values
	done     mir.BlockID // goes there, given j and the reductions
	n        mir.Value   // the count, while the guards are written
	j        mir.Value
	giveUp   mir.BlockID // ends the stage before the present iteration
	// In the masked rest of a stage, tail is the most iterations that it takes,
	// busy is the number of lanes in use, and busyMasks has their masks by width.
	tail      int
	busy      mir.Value
	busyMasks [4]mir.Value
	untidy    bool
	addresses []address
	nesting   []openLoop
}

func (v *Vectorizer) emit() {
	v.findEscapes()
	v.values = ssa.Zeroed(v.values, len(v.nodes)*maxParts)
	v.enter()
	n := v.emitGuards()
	for x := range v.nodes {
		if n := v.at(id(x)); n.live && !n.packed && n.op != compare && n.segment == 0 {
			v.value(id(x), 0)
		}
	}
	state := []mir.Value{v.Const(mir.I64, 0)}
	for _, r := range v.params {
		if !r.counts {
			state = append(state, r.first)
		}
	}
	v.done = v.blockFor(state)
	for i, s := range v.stages {
		next := v.done
		if i < len(v.stages)-1 {
			next = v.blockFor(state)
		}
		v.stage = s
		v.emitStage(n, state, next)
		v.Block, state = next, v.f.Blocks[next].Params
	}
	v.resume(state[0], state[1:])
}

// blockFor returns a new block whose parameters have the types of the values.
func (v *Vectorizer) blockFor(values []mir.Value) mir.BlockID {
	b := v.f.NewBlock()
	params := v.f.List(values...)
	for i, x := range values {
		params[i] = v.f.New(mir.Instr{Op: mir.Param, Type: v.f.Type(x), Block: b})
	}
	v.f.Blocks[b].Params = params
	return b
}

// test goes on in a new block if a relation holds, and otherwise to another block.
func (v *Vectorizer) test(cond mir.Cond, x, y mir.Value, otherwise mir.BlockID, args ...mir.Value) {
	next := v.f.NewBlock()
	v.Branch(cond, x, y, v.Edge(next), v.Edge(otherwise, args...))
	v.Block = next
}

// relation returns a condition that is the same in all lanes as a relation of two scalars.
func (v *Vectorizer) relation(c id) (mir.Cond, mir.Value, mir.Value) {
	if n := v.at(c); n.op == compare {
		return n.cond, v.value(n.args[0], 0), v.value(n.args[1], 0)
	}
	return mir.Ne, v.value(c, 0), v.Const(mir.I32, 0)
}

func (v *Vectorizer) times(x mir.Value, k int64) mir.Value {
	if j, ok := v.f.Const(x); ok {
		return v.Const(v.f.Type(x), j*k)
	}
	switch shift, ok := log2(k); {
	case k == 1:
		return x
	case ok:
		return v.OpImm(mir.Shl, x, shift)
	}
	return v.OpImm(mir.Mul, x, k)
}

// advanced returns start + stride*j, in the type of start.
func (v *Vectorizer) advanced(start mir.Value, stride int64, j mir.Value) mir.Value {
	if stride == 0 {
		return start
	}
	if v.f.Type(start) == mir.I32 {
		j = v.Convert(mir.Narrow, mir.I32, j)
	}
	if stride < 0 {
		return v.Op(mir.Sub, start, v.times(j, -stride))
	}
	if k, ok := v.f.Const(start); ok {
		return v.Plus(v.times(j, stride), k)
	}
	return v.Op(mir.Add, start, v.times(j, stride))
}

// resume goes to the scalar loop, after j iterations.
func (v *Vectorizer) resume(j mir.Value, reductions []mir.Value) {
	if v.finishes != none {
		v.emitFinish(j, reductions)
	}
	v.list = v.list[:0]
	for _, r := range v.params {
		if r.counts {
			v.list = append(v.list, v.advanced(r.first, r.stride, j))
		} else {
			v.list, reductions = append(v.list, reductions[0]), reductions[1:]
		}
	}
	v.Jump(v.scalar, v.list...)
}

// value returns one part of a node, writing its code here if it has none yet.
func (v *Vectorizer) value(n id, part int) mir.Value {
	x := v.at(n)
	if !x.varying {
		part = 0
	}
	at := int(n)*maxParts + part
	switch {
	case x.op == mir.Const && !x.packed:
		return v.Const(max(x.typ, mir.I32), x.imm)
	case x.op == compare:
		return v.Cmp(v.relation(n))
	}
	if v.values[at] == mir.NoValue {
		user := v.Pos
		if v.Pos = x.pos; x.packed {
			v.values[at] = v.emitVector(x, part)
		} else {
			v.values[at] = v.emitScalar(x)
		}
		v.Pos = user
	}
	return v.values[at]
}

// emitScalar writes a node that is the same in all lanes. A condition is 0 or 1.
func (v *Vectorizer) emitScalar(x *node) mir.Value {
	switch x.op {
	case outside:
		return mir.Value(x.imm)
	case mir.SlotAddr, mir.DataAddr:
		return v.Emit(mir.Instr{Op: x.op, Type: x.typ, Imm: x.imm})
	case choice:
		cond, a, b := v.relation(x.args[0])
		return v.Select(cond, a, b, v.value(x.args[1], 0), v.value(x.args[2], 0))
	}
	a := v.value(x.args[0], 0)
	if x.args[1] == none {
		switch {
		case x.op == last:
			return a
		case x.typ == mir.Void:
			return v.OpImm(mir.Xor, a, 1)
		case x.op.Info().Form == mir.Loads:
			load := &v.loads[x.imm]
			return v.Emit(mir.Instr{Op: x.op, Type: x.typ, Imm: load.offset, Memory: load.memory}, a)
		}
		return v.Convert(x.op, x.typ, a)
	}
	b := v.value(x.args[1], 0)
	switch {
	case x.op == both:
		return v.Op(mir.And, a, b)
	case x.op == either:
		return v.Op(mir.Or, a, b)
	}
	return v.apply(x.op, a, b)
}
