package vectorize

import (
	"slices"

	mir "github.com/residua/residua/machineir"
)

// A loop inside the vectorized one stays a loop, which all lanes run in step
// until none is left in it. Each of its exits must be met on every iteration.
//
// Its integer parameters are first taken to differ between lanes only as their
// first values do, so that its counters stay scalars. Where that proves wrong
// they are noted as unsteady, and flattening starts again.

// An innerLoop is a loop being flattened: the vectorized one, or one inside it.
type innerLoop struct {
	loop     int32 // in the flow graph
	header   mir.BlockID
	parent   int32
	reached  id // whether an iteration gets to the block in hand
	entered  id // the lanes that enter it
	exits    []exit
	diverges bool  // whether lanes may leave at different times
	tells    bool  // whether they do so on a condition that tells of their own indices
	skipped  bool  // whether lanes that run the loop around it may pass it by
	after    int32 // the segment that follows it; 0 until it is flattened
}

type exit struct {
	from  mir.BlockID
	edge  int
	taken id    // the condition on which it is, as its loop sees it
	next  int32 // the segment after it
}

// carry returns a new parameter of the current loop.
func (v *Vectorizer) carry(first id, varying bool) id {
	t := v.at(first).typ
	n := v.intern(key{op: carried, typ: t, args: [3]id{first}, imm: int64(v.level)<<32 | int64(len(v.nodes))})
	if x := v.at(n); n != none {
		x.segment, x.varying, x.bounded = int32(len(v.segments)-1), varying, t.IsInt()
		if varying && t != mir.Void {
			x.width, x.indexed = uint8(t.Size()), !t.IsFloat()
		}
	}
	return n
}

// innerLoop flattens the loop at a header, whose parameters have the nodes of their first values.
func (v *Vectorizer) innerLoop(header mir.BlockID) {
	outer, entered, loads := v.level, v.mask(), len(v.loads)
	resumes := v.here().active
	v.level = int32(len(v.inner))
	v.blocks[header].inner = v.level
	v.inner = append(v.inner, innerLoop{
		loop: v.flow.LoopOf(header), header: header, parent: outer, entered: entered, skipped: v.inner[outer].reached != always,
	})
	v.cut(entersLoop, none)
	active := v.carry(v.varyingPart(entered), true)
	v.here().active = active
	params := v.f.Blocks[header].Params
	for _, param := range params {
		start, stride, steady := v.parts(v.nodeOf[param])
		if steady && !v.f.Type(param).IsFloat() && !slices.Contains(v.unsteady, param) {
			v.nodeOf[param] = v.linear(v.carry(start, false), stride)
		} else {
			v.nodeOf[param] = v.carry(v.nodeOf[param], true)
		}
	}
	if v.body(v.blocks[header].stored); v.reason != "" {
		return
	}
	for _, param := range params {
		_, next := v.loops[v.inner[v.level].loop].Inputs(param)
		v.closeParam(param, v.use(next))
	}
	l := &v.inner[v.level]
	if len(l.exits) == 0 {
		v.refuse(tangled)
	}
	if l.tells && len(v.loads) > loads {
		v.refuse(unsafeLoad)
	}
	if v.reason != "" {
		return
	}
	v.at(active).next, v.at(active).width = v.here().active, v.at(v.here().active).width
	l.after, v.level = int32(len(v.segments)), outer
	v.cut(repeats, resumes)
}

// varyingPart returns what is left to know of a condition that holds in some lane.
func (v *Vectorizer) varyingPart(c id) id {
	switch n := *v.at(c); {
	case !n.varying:
		return always
	case n.op == both:
		return v.and(v.varyingPart(n.args[0]), v.varyingPart(n.args[1]))
	}
	return c
}

// closeParam gives a parameter of an inner loop its next value.
func (v *Vectorizer) closeParam(param mir.Value, next id) {
	n, stride, steady := v.parts(v.nodeOf[param])
	if v.reason != "" {
		return
	}
	if steady {
		var nextStride int64
		if next, nextStride, steady = v.parts(next); !steady || nextStride != stride {
			v.unsteady = append(v.unsteady, param)
		}
	}
	v.at(n).next = next
}

// innerExit deals with an edge that leaves the current inner loop but not the vectorized one.
func (v *Vectorizer) innerExit(b mir.BlockID, edge int) {
	l, end := &v.inner[v.level], &v.f.Blocks[b].End
	if l.reached != always || end.Kind != mir.Branch || !v.flow.InLoop(v.inner[l.parent].loop, end.Edges[edge].To) {
		v.refuse(tangled)
		return
	}
	l.exits = append(l.exits, exit{b, edge, v.taken(b, edge), int32(len(v.segments))})
	stays, active := v.taken(b, 1-edge), v.here().active
	if v.at(stays).varying {
		l.diverges, l.tells = true, l.tells || v.at(stays).indexed && v.at(stays).tells > nothing
		v.pass(stays)
		active = v.and(active, stays)
		stays = active
	}
	v.here().stays = stays
	v.cut(mayLeave, active)
}

// encloses reports whether a loop is the current one or is around it.
func (v *Vectorizer) encloses(level int32) bool {
	l := v.level
	for l > level {
		l = v.inner[l].parent
	}
	return l == level
}

// outOf returns a node as the current loop sees it: if it belongs to a loop that has ended, as each lane left it.
func (v *Vectorizer) outOf(n id) id {
	x := *v.at(n)
	level := v.segments[x.segment].level
	if v.encloses(level) || v.reason != "" {
		return n
	}
	l := &v.inner[level]
	together := len(l.exits) == 1 && !l.diverges && !l.skipped
	if together && x.op == stepped {
		return v.linear(v.outOf(x.args[0]), x.imm)
	}
	n = v.intern(key{op: last, typ: x.typ, args: [3]id{n}, imm: int64(x.segment)})
	if y := v.at(n); n != none {
		y.segment = l.after
		if !together {
			y.varying, y.indexed = true, !x.typ.IsFloat() && x.typ != mir.Void
			y.width = max(y.width, v.at(v.segments[l.after-1].active).width)
		}
	}
	return v.outOf(n)
}

// counter returns the parameter of an inner loop that a node left behind by it is a constant away from,
// and the constant that it changes by, if there are such.
func (v *Vectorizer) counter(left id) (param id, offset, step int64) {
	if x := v.at(left); x.op == last && x.typ.IsInt() && v.inner[v.segments[x.imm].level].diverges {
		param, offset = v.split(x.args[0])
		if p := v.at(param); p.op == carried && !p.varying && int32(p.imm>>32) == v.segments[x.imm].level {
			if base, step := v.split(p.next); base == param {
				return param, offset, step
			}
		}
	}
	return none, 0, 0
}

// counted returns what a counter of an inner loop would be, plus an offset, if it changed whenever a lane entered a segment.
// To count that takes one instruction, which is cheaper than to keep the counter's last value in each lane.
func (v *Vectorizer) counted(param id, offset, step int64, segment int32) id {
	p := *v.at(param)
	n := v.intern(key{op: passes, typ: p.typ, imm: int64(segment)})
	if x := v.at(n); n != none {
		x.segment, x.varying, x.indexed = v.inner[p.imm>>32].after, true, true
		x.width = min(uint8(p.typ.Size()), v.at(v.segments[x.segment-1].active).width)
	}
	return v.binary(mir.Add, v.binaryImm(mir.Mul, n, step), v.binaryImm(mir.Add, p.args[0], offset))
}

// byExit returns a for the lanes that took an exit, and b for those that took a later one.
func (v *Vectorizer) byExit(e exit, a, b id) id {
	param, offset, step := v.counter(a)
	if other, later, _ := v.counter(b); param != none && other == param && later == offset+step && int32(v.at(param).imm>>32) == v.segments[e.next].level {
		return v.counted(param, offset, step, e.next)
	}
	return v.choose(v.outOf(e.taken), a, b)
}
