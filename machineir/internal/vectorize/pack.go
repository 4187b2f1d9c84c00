package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// Packing turns the nodes of one iteration into nodes on vectors. It works back
// from the stores and reductions, asking each node for only as many low bytes
// as its user needs. An op is done in the lanes that its operands arrive in, or
// in wider ones if the user needs more and the node's span does not fit.

func intLane(width int) mir.Type { return mir.I8 + mir.Type(bits.TrailingZeros(uint(width))) }

func (v *Vectorizer) vector(o mir.Op, lane mir.Type, args ...id) id {
	k := key{op: o, typ: lane, packed: true}
	copy(k.args[:], args)
	return v.intern(k)
}

func (v *Vectorizer) filled(lane mir.Type, x int64) id {
	return v.intern(key{op: mir.Const, typ: lane, packed: true, imm: lane.Wrap(x)})
}

func (v *Vectorizer) vectorImm(o mir.Op, x id, y int64) id {
	return v.vector(o, v.at(x).typ, x, v.filled(v.at(x).typ, y))
}

// placed returns a packed node that differs between vectors and belongs to a segment.
func (v *Vectorizer) placed(k key, segment int32) id {
	k.packed = true
	n := v.intern(k)
	if n != none {
		v.at(n).varying, v.at(n).segment = true, segment
	}
	return n
}

// pack gives the stores, the reductions and the segments their packed nodes.
func (v *Vectorizer) pack() {
	for i := range v.stores {
		s := &v.stores[i]
		if s.node = v.lanes(s.node, s.lane()); s.mask != always {
			s.mask = v.lanes(s.mask, s.lane())
		}
	}
	for i := range v.params {
		if r := &v.params[i]; !r.counts {
			v.packTerm(r)
		}
	}
	for i := range v.segments {
		s := &v.segments[i]
		s.fails, s.stays = v.packVarying(s.fails), v.packVarying(s.stays)
	}
	for i := range v.inner {
		if l := &v.inner[i]; l.skipped {
			l.entered = v.packVarying(l.entered)
		}
	}
	// A parameter of an inner loop needs its next value, which may need further parameters.
	for n := id(0); int(n) < len(v.nodes); n++ {
		if x := *v.at(n); x.packed && x.op == carried {
			next := v.lanes(x.next, x.typ.Size())
			v.at(n).next = next
		}
	}
}

// packVarying returns the mask of a condition, unless it is the same in all lanes.
func (v *Vectorizer) packVarying(c id) id {
	if !v.at(c).varying {
		return c
	}
	return v.lanes(c, int(v.at(c).width))
}

func (v *Vectorizer) packTerm(r *recurrence) {
	term := *v.at(r.term)
	if r.laneOp = r.op; r.flag != none || term.typ.IsFloat() {
		width := term.typ.Size()
		if term.typ == mir.Void {
			width = int(term.width)
		}
		r.packed = v.lanes(r.term, width)
		return
	}
	width, natural := term.typ.Size(), max(int(term.width), term.fit())
	if r.wrap != mir.Nop {
		width = int(r.wrap.Info().Width)
	}
	switch {
	case natural >= width:
	case r.op == mir.Add && term.within(spanOfLane(1, false)):
		width, r.bytewise = natural, true
	case isExtreme(r.op) && !v.givesUp(): // so at least one term is seen, and the narrow identity never comes out
		width, r.laneOp = natural, extremes[condFor(r.op.Order(), term.span, natural)]
	case r.op == mir.Or || r.op == mir.Xor:
		width = natural
	}
	r.packed = v.lanes(r.term, width)
	if x := v.at(r.packed); r.op == mir.Add && !r.bytewise && x.op == mir.Blend && v.is(x.args[1], 1) && v.is(x.args[2], 0) {
		r.packed, r.laneOp = x.args[0], mir.Sub
	}
}

// givesUp reports whether a vector iteration may be abandoned.
func (v *Vectorizer) givesUp() bool {
	for _, s := range v.segments {
		if s.fails != never || len(s.tests) > 0 {
			return true
		}
	}
	for _, o := range v.overlaps {
		if v.moves(o.other) {
			return true
		}
	}
	return false
}

// lanes returns a vector of the low bytes of an integer, of a float, or of the mask of a condition.
func (v *Vectorizer) lanes(n id, width int) id {
	slot := bits.TrailingZeros(uint(width))
	if v.reason != "" {
		return none
	}
	if v.at(n).lanes[slot] == none {
		packed, user := none, v.Pos
		v.Pos = v.at(n).pos
		switch x := *v.at(n); {
		case x.typ == mir.Void:
			packed = v.packCondition(n, &x, width)
		case x.typ.IsFloat():
			packed = v.packAt(n, &x, x.typ)
		default:
			packed = v.packInt(n, &x, width)
		}
		v.at(n).lanes[slot], v.Pos = packed, user
	}
	return v.at(n).lanes[slot]
}

// whole returns a node in lanes of its own type.
func (v *Vectorizer) whole(n id) id { return v.lanes(n, v.at(n).typ.Size()) }

// resize cuts or extends the lanes of a vector.
func (v *Vectorizer) resize(x id, width int, signed bool) id {
	from := v.at(x).typ.Size()
	switch {
	case from == width || x == none:
		return x
	case from > width:
		return v.vector(mir.Narrow, intLane(width), x)
	}
	return v.vector(extension(from, signed), intLane(width), x)
}

// extension returns the op that extends so many bytes.
func extension(from int, signed bool) mir.Op {
	o := mir.Ext8S + 2*mir.Op(bits.TrailingZeros(uint(from)))
	if signed {
		return o
	}
	return o + 1
}

func (v *Vectorizer) packInt(n id, x *node, width int) id {
	if !x.varying || x.op == stepped {
		return v.packAt(n, x, intLane(width))
	}
	natural := min(x.typ.Size(), max(int(x.width), min(width, x.fit())))
	switch {
	case x.op == mir.Narrow || isExtension(x.op) && width <= int(x.op.Info().Width):
		return v.lanes(x.args[0], width)
	case x.op == mir.Mul && natural == 8 && width < 8:
		natural = 4
	}
	if natural != width {
		return v.resize(v.lanes(n, natural), width, x.lo < 0)
	}
	return v.packAt(n, x, intLane(width))
}

// packAt does the op of a node on the given lanes.
func (v *Vectorizer) packAt(n id, x *node, lane mir.Type) id {
	a, b, width := x.args[0], x.args[1], lane.Size()
	switch {
	case x.op == mir.Const:
		return v.filled(lane, x.imm)
	case !x.varying:
		if x.typ == mir.I64 && width < 8 {
			n = v.convert(mir.Narrow, mir.I32, n)
		}
		return v.vector(mir.Splat, lane, n)
	case isExtension(x.op):
		return v.packExtension(x, width)
	case isExtreme(x.op):
		s := v.at(a).union(v.at(b).span)
		wide := max(width, s.fit())
		o := extremes[condFor(x.op.Order(), s, wide)]
		return v.resize(v.vector(o, intLane(wide), v.lanes(a, wide), v.lanes(b, wide)), width, false)
	}
	switch x.op {
	case stepped:
		counter := v.placed(key{op: ramp, typ: lane, imm: lane.Wrap(x.imm)}, 1)
		if v.is(a, 0) {
			return counter
		}
		return v.vector(mir.Add, lane, counter, v.lanes(a, width))
	case passes:
		return v.placed(key{op: last, typ: lane, imm: x.imm, args: [3]id{none, v.lanes(v.segments[x.imm].active, width)}}, x.segment)
	case carried, last:
		if param, offset, step := v.counter(n); param != none {
			return v.lanes(v.counted(param, offset-step, step, v.at(param).segment), width)
		}
		return v.packCarried(x, lane)
	case choice:
		return v.vector(mir.Blend, lane, v.lanes(a, width), v.lanes(b, width), v.lanes(x.args[2], width))
	case mir.Mul:
		return v.packProduct(a, b, lane)
	case mir.Shl, mir.ShrU, mir.ShrS:
		return v.packShift(x, width)
	case mir.IntToFloat:
		return v.packToFloat(a, lane)
	case mir.FloatToInt, mir.FloatToFloat, mir.Bitcast:
		if x.op == mir.FloatToInt && x.typ == mir.I64 && v.bytes < 64 {
			return v.refuse(lacksOp + "a conversion to 64-bit integers")
		}
		return v.resize(v.vector(x.op, x.typ, v.whole(a)), width, false)
	case mir.Floor, mir.Ceil, mir.Trunc, mir.Nearest, mir.Sqrt:
		if x.op == mir.Sqrt || v.bytes > 16 {
			return v.vector(x.op, lane, v.whole(a))
		}
	case mir.ByteSwap:
		if v.bytes > 16 {
			return v.resize(v.vector(x.op, x.typ, v.whole(a)), width, false)
		}
	case mir.PopCount:
		if holds := x.typ.Size(); v.bytes > 16 {
			if v.at(a).lo >= 0 {
				holds = v.at(a).fit()
			}
			return v.resize(v.vector(x.op, intLane(holds), v.lanes(a, holds)), width, false)
		}
	case mir.MulHighS, mir.MulHighU:
		if x.typ == mir.I32 {
			return v.resize(v.vector(x.op, x.typ, v.whole(a), v.whole(b)), width, false)
		}
	case mir.Add, mir.Sub, mir.And, mir.AndNot, mir.Or, mir.Xor, mir.FDiv, mir.FMin, mir.FMax, minimum, maximum:
		return v.vector(x.op, lane, v.lanes(a, width), v.lanes(b, width))
	}
	if x.op.Info().Form == mir.Loads {
		return v.packLoad(x, lane)
	}
	return v.refuse(lacksOp + x.op.String())
}

func (v *Vectorizer) packLoad(x *node, lane mir.Type) id {
	k, mask := key{op: mir.Load, typ: lane, args: x.args, imm: x.imm}, v.loads[x.imm].mask
	if mask != always {
		k.op, k.args[1] = mir.LoadMasked, v.lanes(mask, lane.Size())
	}
	return v.placed(k, x.segment)
}

// packCarried packs a value that an inner loop passes to its next iteration, or leaves behind.
func (v *Vectorizer) packCarried(x *node, lane mir.Type) id {
	if x.op == carried && x.imm>>32 == 0 {
		return v.refuse(recurs)
	}
	k := key{op: x.op, typ: lane, imm: x.imm, args: [3]id{v.lanes(x.args[0], lane.Size())}}
	if x.op == last {
		s := &v.segments[x.imm]
		if v.inner[s.level].diverges {
			k.args[1] = v.lanes(s.active, lane.Size())
		}
	}
	n := v.placed(k, x.segment)
	if n != none {
		v.at(n).next = x.next
	}
	return n
}

func (v *Vectorizer) packCondition(n id, x *node, width int) id {
	lane, a, b := intLane(width), x.args[0], x.args[1]
	relate := func(cond mir.Cond, lane mir.Type, a, b id) id {
		return v.intern(key{op: mir.Mask, typ: lane.AsInt(), cond: cond, packed: true, args: [3]id{a, b}})
	}
	switch {
	case x.op == mir.Const:
		return v.filled(lane, -x.imm)
	case !x.varying:
		t := lane.Scalar()
		return v.vector(mir.Splat, lane, v.choose(n, v.constant(t, -1), v.constant(t, 0)))
	case x.op == compare && x.cond.IsFloat():
		return v.resize(relate(x.cond, v.at(a).typ, v.whole(a), v.whole(b)), width, true)
	case x.op == compare:
		natural, cond := v.ordering(x.cond, a, b)
		return v.resize(relate(cond, intLane(natural), v.lanes(a, natural), v.lanes(b, natural)), width, true)
	case int(x.width) != width:
		return v.resize(v.lanes(n, int(x.width)), width, true)
	case x.op == both:
		return v.vector(mir.And, lane, v.lanes(a, width), v.lanes(b, width))
	case x.op == either:
		return v.vector(mir.Or, lane, v.lanes(a, width), v.lanes(b, width))
	case x.op == mir.Not:
		return v.vectorImm(mir.Xor, v.lanes(a, width), -1)
	}
	return v.packCarried(x, lane)
}
