package vectorize

import mir "github.com/residua/residua/machineir"

func (v *Vectorizer) accumulatorType(r *recurrence) mir.Type {
	t := v.typeOf(v.at(r.packed).typ)
	if r.bytewise {
		return t.As(mir.I64)
	}
	return t
}

// gathers returns the op that combines two vectors of a reduction's terms.
func (r *recurrence) gathers() mir.Op {
	if r.laneOp == mir.Sub {
		return mir.Add
	}
	return r.laneOp
}

// accumulate combines the terms of a vector iteration with those before.
func (v *Vectorizer) accumulate(r *recurrence, sofar mir.Value) mir.Value {
	if !r.bytewise {
		terms := v.merged(r.gathers(), r.packed)
		if t := v.f.Type(terms); v.tail > 0 {
			terms = v.Emit(mir.Instr{Op: mir.Blend, Type: t}, v.used(t), terms, v.Const(t, identity(r.laneOp, t)))
		}
		return v.apply(r.laneOp, sofar, terms)
	}
	add := func(terms mir.Value) { sofar = v.Op(mir.Add, sofar, v.sumBytes(v.inUse(terms))) }
	if v.at(r.term).hi*int64(v.stage.parts) <= 0xff {
		add(v.merged(mir.Add, r.packed))
		return sofar
	}
	for part := range v.stage.parts {
		add(v.value(r.packed, part))
	}
	return sofar
}

// fold combines the lanes of an accumulator with the value that the reduction had before.
func (v *Vectorizer) fold(r *recurrence, lanes, before mir.Value) mir.Value {
	t, lane := v.f.Type(before), v.f.Type(lanes).Lane()
	used := v.stage.lanes * v.at(r.packed).typ.Size()
	for half := used / 2; half >= lane.Size(); half /= 2 {
		var upper mir.Value
		switch {
		case half >= 16:
			narrow := mir.VectorOf(lane, half/lane.Size())
			upper = v.Emit(mir.Instr{Op: mir.Half, Type: narrow, Imm: 1}, lanes)
			lanes = v.Emit(mir.Instr{Op: mir.Half, Type: narrow}, lanes)
		case half >= 4:
			order := int64(half/4) | int64(half/4+1)<<2
			upper = v.Emit(mir.Instr{Op: mir.Shuffle, Type: v.f.Type(lanes), Imm: order}, lanes, lanes)
		default:
			upper = v.Cast(v.OpImm(mir.ShrU, v.Cast(lanes, mir.I32), int64(8*half)), lane)
		}
		lanes = v.apply(r.gathers(), lanes, upper)
	}
	x := v.Convert(mir.First, lane.Scalar(), lanes)
	switch signed := v.at(r.term).lo < 0; {
	case r.flag != none:
		return v.foldFlag(r, x, before)
	case isFloatExtreme(r.op):
		return v.foldFloat(r.op, x, before)
	case lane.Size() < t.Size():
		x = v.Convert(extension(lane.Size(), signed), t, x)
	case lane.Size() > t.Size():
		x = v.Convert(mir.Narrow, t, x)
	}
	if x = v.apply(r.op, before, x); r.wrap != mir.Nop {
		x = v.Convert(r.wrap, t, x)
	}
	return x
}

// sumBytes returns the sums of the unsigned bytes of a vector, in groups of eight.
func (v *Vectorizer) sumBytes(x mir.Value) mir.Value {
	t := v.f.Type(x)
	return v.Emit(mir.Instr{Op: mir.SumDiffs, Type: t.As(mir.I64)}, v.Cast(x, mir.I8), v.Const(t.As(mir.I8), 0))
}

// foldFloat combines a float minimum or maximum with its value before. Of equal
// numbers the first must win, which only shows for zeros of two signs. So if a
// zero is new, the scalar loop starts afresh; nothing has been stored.
func (v *Vectorizer) foldFloat(o mir.Op, x, before mir.Value) mir.Value {
	t := v.f.Type(x)
	x = v.Op(o, x, before)
	bits, had := v.Convert(mir.Bitcast, t.AsInt(), x), v.Convert(mir.Bitcast, t.AsInt(), before)
	zero := v.Const(t.AsInt(), 0)
	v.test(mir.Ne, v.Select(mir.Eq, bits, had, v.Const(t.AsInt(), 1), v.OpImm(mir.Shl, bits, 1)), zero, v.skip)
	return x
}

// foldFlag returns a flag's value, given its terms combined.
func (v *Vectorizer) foldFlag(r *recurrence, x, before mir.Value) mir.Value {
	start, stride, _ := v.parts(r.flag)
	flag, set := v.value(start, 0), mir.Ne
	if stride != 0 {
		flag, set = v.advanced(v.Plus(flag, -stride), stride, v.Convert(mir.Ext32U, mir.I64, x)), mir.Gt
	}
	return v.Select(set, x, v.Const(v.f.Type(x), 0), flag, before)
}
