package vectorize

import mir "github.com/residua/residua/machineir"

// address returns where a part of an access starts, as a value and a constant to add.
func (v *Vectorizer) address(a *access, part int) (mir.Value, int64) {
	base := v.value(a.base, 0)
	if a.stride == 0 {
		return base, a.offset
	}
	first, each := v.firstLane()
	lowest := first + each*int64(part*v.stage.lanes) // the iteration of the lane that comes first in memory
	if v.reversed(a) {
		lowest += each * int64(v.stage.lanes-1)
	}
	var moved, at mir.Value
	for _, known := range v.addresses {
		if known.stride == a.stride {
			if moved = known.moved; known.base == base {
				at = known.at
			}
		}
	}
	if moved == mir.NoValue {
		moved = v.times(v.j, abs(a.stride))
	}
	if at == mir.NoValue {
		o := mir.Add
		if a.stride < 0 {
			o = mir.Sub
		}
		at = v.Op(o, base, moved)
		v.addresses = append(v.addresses, address{a.stride, base, moved, at})
	}
	return at, a.offset + lowest*a.stride
}

// An address is one that the segment in hand has computed: at is the base, moved by j strides.
type address struct {
	stride          int64
	base, moved, at mir.Value
}

// reversed reports whether an access goes through memory against the order of the lanes.
func (v *Vectorizer) reversed(a *access) bool { return a.stride*v.direction < 0 }

// partial gives the scalar that moves the lanes of a vector with lanes to spare, by their bytes.
var partial = [...]struct {
	load, store mir.Op
	lane        mir.Type
}{2: {mir.Load16U, mir.Store16, mir.I16}, 4: {mir.Load, mir.Store, mir.F32}, 8: {mir.Load, mir.Store, mir.F64}}

// firstLanes returns the mask that has as many lanes set as each lane of n says.
func (v *Vectorizer) firstLanes(n mir.Value) mir.Value {
	t := v.f.Type(n)
	v.untidy = v.untidy || v.f.Instrs[n].Op == mir.Const
	return v.Emit(mir.Instr{Op: mir.Mask, Type: t, Cond: mir.Gt}, n, v.Emit(mir.Instr{Op: mir.Iota, Type: t, Imm: 1}))
}

// used returns the mask of the lanes of a vector of type t that stand for an iteration.
func (v *Vectorizer) used(t mir.Type) mir.Value {
	if t = t.AsInt(); v.tail == 0 {
		return v.firstLanes(v.Const(t, int64(v.stage.lanes)))
	}
	mask := &v.busyMasks[t.Lane()-mir.I8]
	if *mask == mir.NoValue {
		n := v.busy
		if t.Lane() != mir.I64 {
			n = v.Convert(mir.Narrow, mir.I32, n)
		}
		*mask = v.firstLanes(v.Convert(mir.Splat, t, n))
	}
	return *mask
}

// inUse clears the lanes of an integer vector that stand for no iteration.
func (v *Vectorizer) inUse(x mir.Value) mir.Value {
	if t := v.f.Type(x); t.Lanes() > v.stage.lanes || v.tail > 0 {
		return v.Op(mir.And, v.used(t), x)
	}
	return x
}

// ordered turns a vector from the order of the lanes to that of an access, or back.
func (v *Vectorizer) ordered(a *access, x mir.Value) mir.Value {
	if v.reversed(a) {
		return v.reverse(x)
	}
	return x
}

// widens reports whether a packed load is only extended, and one instruction can do both.
func (v *Vectorizer) widens(load *node) bool {
	if a := &v.loads[load.imm]; load.uses > 1 || v.bytes == 16 || v.tail > 0 || v.reversed(a) || a.fields != 0 {
		return false
	}
	for n := load.users; n != none; n = v.at(n).sibling {
		if v.at(n).live && isExtension(v.at(n).op) {
			return true
		}
	}
	return false
}

// emitLoad writes a load as an op, which may widen it to the type t.
func (v *Vectorizer) emitLoad(x *node, o mir.Op, t mir.Type, part int) mir.Value {
	a := &v.loads[x.imm]
	at, offset := v.address(a, part)
	in := mir.Instr{Op: o, Type: t, Imm: offset, Memory: a.memory}
	switch {
	case o == mir.LoadMasked:
		return v.ordered(a, v.Emit(in, at, v.inUse(v.ordered(a, v.value(x.args[1], part)))))
	case v.tail > 0:
		in.Op = mir.LoadMasked
		return v.Emit(in, at, v.used(t))
	case int(a.size) != a.lane():
		in.Op, in.Type = mir.LoadMasked, t.As(mir.I32)
		return v.Cast(v.spread(v.Emit(in, at, v.threeQuarters(t)), a), t.Lane())
	case t.Lanes() == v.stage.lanes:
		return v.ordered(a, v.Emit(in, at))
	}
	p := partial[v.stage.lanes*t.Lane().Size()]
	in.Op, in.Type = p.load, p.lane.Scalar()
	return v.ordered(a, v.Cast(v.Convert(mir.Splat, t.As(p.lane), v.Emit(in, at)), t.Lane()))
}

func (v *Vectorizer) emitStore(s *access, part int) {
	at, offset := v.address(s, part)
	in, x := mir.Instr{Op: mir.StoreMasked, Imm: offset}, v.ordered(s, v.value(s.node, part))
	t, mask := v.f.Type(x), mir.NoValue
	if s.mask != always {
		mask = v.ordered(s, v.value(s.mask, part))
	}
	switch bytes := v.stage.lanes * s.lane(); {
	case int(s.size) != s.lane():
		v.Emit(in, at, v.Cast(v.squeeze(x, s), mir.I32), v.threeQuarters(t))
	case s.hasGaps():
		var pattern int64
		for i := range s.size {
			pattern |= int64(s.fields>>i&1) * 0xff << (8 * i)
		}
		fields, lane := v.Const(t, pattern), intLane(int(s.fieldSize))
		if mask != mir.NoValue {
			fields = v.Op(mir.And, mask, fields)
		}
		v.Emit(in, at, v.Cast(x, lane), v.Cast(v.inUse(fields), lane))
	case mask != mir.NoValue:
		v.Emit(in, at, x, v.inUse(mask))
	case v.tail > 0:
		v.Emit(in, at, x, v.used(t))
	case bytes >= 16:
		in.Op = mir.Store
		v.Emit(in, at, x)
	default:
		p := partial[bytes]
		in.Op = p.store
		v.Emit(in, at, v.Convert(mir.First, p.lane.Scalar(), v.Cast(x, p.lane)))
	}
}

// emitMovingOverlap gives up if a load whose address an inner loop moves meets a store of this vector iteration.
func (v *Vectorizer) emitMovingOverlap(o *overlap) {
	span := func(a *access) (base mir.Value, offset, length int64) {
		part := 0
		if v.reversed(a) {
			part = v.stage.parts - 1
		}
		base, offset = v.address(a, part)
		return base, offset, a.size + int64(v.stage.step()-1)*abs(a.stride)
	}
	store, storeOffset, stored := span(&o.store)
	load, loadOffset, loaded := span(&o.other)
	distance := v.Op(mir.Sub, v.Plus(store, storeOffset-loadOffset+stored-1), load)
	v.test(mir.UGe, distance, v.Const(mir.I64, stored+loaded-1), v.abandon())
}
