package vectorize

import mir "github.com/residua/residua/machineir"

// An openLoop is an inner loop whose code is being written.
type openLoop struct {
	head, after mir.BlockID
}

// A slot is one part of a node, as an index of values.
type slot int

func (s slot) node() id  { return id(s / maxParts) }
func (s slot) part() int { return int(s % maxParts) }

// state yields the slots that an inner loop passes along: with op carried, its
// parameters, and with op last, the values that it leaves behind.
func (v *Vectorizer) state(level int32, op mir.Op) func(func(slot) bool) {
	return func(yield func(slot) bool) {
		for n := range v.nodes {
			x := &v.nodes[n]
			if x.op != op || !x.live || op == carried && int32(x.imm>>32) != level || op == last && v.segments[x.imm].level != level {
				continue
			}
			for part := range v.stage.parts {
				if (part == 0 || x.varying) && !yield(slot(n*maxParts+part)) {
					return
				}
			}
		}
	}
}

// lingers reports whether a value that a loop leaves behind may be from before the iteration in which the loop ends.
func (v *Vectorizer) lingers(s slot) bool { return v.at(s.node()).args[1] != none }

func (v *Vectorizer) emitSegment(index int32) {
	s := &v.segments[index]
	v.addresses = v.addresses[:0]
	// A test goes before the loads that rely on it, and after those that it needs.
	for _, c := range s.tests {
		v.emitTest(c)
	}
	for i := range v.overlaps {
		if o := &v.overlaps[i]; v.moves(o.other) && v.at(o.other.node).segment == index {
			v.emitMovingOverlap(o)
		}
	}
	v.emitNodes(index)
	v.emitTests(index)
	if s.level != 0 {
		for at := range v.state(s.level, last) {
			if x := v.at(at.node()); int32(x.imm) == index {
				v.values[at] = v.latest(x, at)
			}
		}
	}
	switch s.end {
	case entersLoop:
		v.openLoop(v.segments[index+1].level)
	case mayLeave:
		v.leaveUnless(s.level, s.stays)
	case repeats:
		v.closeLoop(s.level)
	}
}

// latest returns what a loop would leave behind in a slot if it ended now.
func (v *Vectorizer) latest(x *node, at slot) mir.Value {
	switch value, mask := x.args[0], x.args[1]; {
	case mask == none:
		return v.value(value, at.part())
	case value == none:
		return v.Op(mir.Sub, v.values[at], v.value(mask, at.part()))
	default:
		return v.Emit(mir.Instr{Op: mir.Blend, Type: v.typeOf(x.typ)}, v.value(mask, at.part()), v.value(value, at.part()), v.values[at])
	}
}

// leaveUnless goes to the end of the innermost open loop if no lane has a condition.
func (v *Vectorizer) leaveUnless(level int32, c id) {
	var cond mir.Cond
	var x, y mir.Value
	if v.at(c).packed {
		cond, x, y = mir.Ne, v.signs(c), v.Const(mir.I64, 0)
	} else {
		cond, x, y = v.relation(c)
	}
	v.list = v.list[:0]
	for at := range v.state(level, last) {
		v.list = append(v.list, v.values[at])
	}
	v.test(cond, x, y, v.nesting[len(v.nesting)-1].after, v.list...)
}

func (v *Vectorizer) openLoop(level int32) {
	v.list = v.list[:0]
	for at := range v.state(level, last) {
		t := max(v.at(at.node()).typ, mir.I32)
		if x := v.at(at.node()); x.packed {
			t = v.typeOf(x.typ)
		}
		v.values[at] = v.Const(t, 0)
		v.list = append(v.list, v.values[at])
	}
	v.nesting = append(v.nesting, openLoop{after: v.blockFor(v.list)})
	if l := &v.inner[level]; l.skipped {
		v.leaveUnless(level, l.entered)
	}
	v.gatherState(level, func(x *node) id { return x.args[0] })
	head := v.blockFor(v.list)
	v.Jump(head, v.list...)
	v.Block, v.nesting[len(v.nesting)-1].head = head, head
	params := v.f.Blocks[head].Params
	for at := range v.state(level, carried) {
		v.values[at], params = params[0], params[1:]
	}
	for at := range v.state(level, last) {
		if v.lingers(at) {
			v.values[at], params = params[0], params[1:]
		}
	}
}

// gatherState lists the arguments of an edge to the head of an inner loop.
func (v *Vectorizer) gatherState(level int32, source func(*node) id) {
	v.list = v.list[:0]
	for at := range v.state(level, carried) {
		v.list = append(v.list, v.value(source(v.at(at.node())), at.part()))
	}
	for at := range v.state(level, last) {
		if v.lingers(at) {
			v.list = append(v.list, v.values[at])
		}
	}
}

func (v *Vectorizer) closeLoop(level int32) {
	l := v.nesting[len(v.nesting)-1]
	v.nesting = v.nesting[:len(v.nesting)-1]
	v.gatherState(level, func(x *node) id { return x.next })
	v.Jump(l.head, v.list...)
	v.Block = l.after
	params := v.f.Blocks[l.after].Params
	for at := range v.state(level, last) {
		v.values[at], params = params[0], params[1:]
	}
}
