package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// gathers returns the op that combines two vectors of a reduction's terms.
func gathers(r *plan.Param) mir.Op {
	if r.LaneOp == mir.Sub {
		return mir.Add
	}
	return r.LaneOp
}

// firstAccumulator returns the vector that stands for no terms of a reduction, whose value so far is before.
// One that gathers bits stays a scalar.
func firstAccumulator(v *values, r *plan.Param, before mir.Value) mir.Value {
	t := v.layout.typeOf(v.plan.Graph.At(r.Packed).Type)
	switch {
	case r.Bit != expr.None:
		return before
	case r.Scans && t.Scalar() != v.b.F.Type(before):
		return v.b.Convert(mir.Splat, t, v.b.Convert(mir.Narrow, mir.I32, before))
	case r.Scans:
		return v.b.Convert(mir.Splat, t, before)
	case r.Bytewise:
		t = t.As(mir.I64)
	}
	return v.b.Const(t, expr.Identity(r.LaneOp, t))
}

// accumulate combines the terms of a vector iteration with those before.
func accumulate(v *values, r *plan.Param, sofar mir.Value) mir.Value {
	b, l := v.b, &v.layout
	switch {
	case r.Bit != expr.None:
		bits := v.bits(r.Packed)
		if b.F.Type(sofar) == mir.I32 {
			bits = b.Convert(mir.Narrow, mir.I32, bits)
		}
		return b.Op(r.Op, sofar, b.Op(mir.RotL, bits, b.advanced(v.value(r.Bit, 0), 1, v.j)))
	case r.Scans:
		return runningTotal(v, r, sofar)
	case !r.Bytewise:
		terms := v.merged(gathers(r), r.Packed)
		if t := b.F.Type(terms); l.masked() {
			terms = b.blend(l.used(t), terms, b.Const(t, expr.Identity(r.LaneOp, t)))
		}
		return b.apply(r.LaneOp, sofar, terms)
	}
	if v.plan.Graph.At(r.Term).Range.High*int64(l.Parts) <= 0xff {
		return b.Op(mir.Add, sofar, b.sumBytes(l.inUse(v.merged(mir.Add, r.Packed))))
	}
	for part := range l.Parts {
		sofar = b.Op(mir.Add, sofar, b.sumBytes(l.inUse(v.value(r.Packed, part))))
	}
	return sofar
}

// fold combines the lanes of an accumulator with the value that the reduction had before.
func fold(v *values, r *plan.Param, lanes, before mir.Value, skip mir.BlockID) mir.Value {
	b, g := v.b, v.plan.Graph
	t, lane := b.F.Type(before), b.F.Type(lanes).Lane()
	switch {
	case r.Bit != expr.None:
		return lanes
	case r.Scans && r.Wrap != mir.Nop:
		return b.Convert(r.Wrap, t, b.Convert(mir.First, lane.Scalar(), lanes))
	case r.Scans:
		return b.Convert(mir.First, t, lanes)
	}
	x := b.reduce(gathers(r), lanes, v.layout.Lanes*g.At(r.Packed).Type.Size())
	switch {
	case r.Flag != expr.None:
		return foldFlag(v, r, x, before)
	case r.Op == mir.FMin || r.Op == mir.FMax:
		return foldFloat(b, r.Op, x, before, skip)
	case lane.Size() < t.Size():
		x = b.Convert(expr.Extension(lane.Size(), g.At(r.Term).Range.Low < 0), t, x)
	case lane.Size() > t.Size():
		x = b.Convert(mir.Narrow, t, x)
	}
	x = b.apply(r.Op, before, x)
	if r.Wrap != mir.Nop {
		x = b.Convert(r.Wrap, t, x)
	}
	return x
}

// foldFloat combines a float minimum or maximum with its value before. Of equal
// numbers the first must win, which only shows for zeros of two signs. So if a
// zero is new, the scalar loop starts afresh; nothing has been stored.
func foldFloat(b *builder, o mir.Op, x, before mir.Value, skip mir.BlockID) mir.Value {
	t := b.F.Type(x).AsInt()
	x = b.Op(o, x, before)
	has, had, zero := b.Convert(mir.Bitcast, t, x), b.Convert(mir.Bitcast, t, before), b.Const(t, 0)
	b.test(mir.Ne, b.Select(mir.Eq, has, had, b.Const(t, 1), b.OpImm(mir.Shl, has, 1)), zero, skip)
	return x
}

// foldFlag returns a flag's value, given its terms combined.
func foldFlag(v *values, r *plan.Param, x, before mir.Value) mir.Value {
	b := v.b
	start, stride, _ := v.plan.Graph.Parts(r.Flag)
	flag, set := v.value(start, 0), mir.Ne
	if stride != 0 {
		flag, set = b.advanced(b.Plus(flag, -stride), stride, b.Convert(mir.Ext32U, mir.I64, x)), mir.Gt
	}
	return b.Select(set, x, b.Const(b.F.Type(x), 0), flag, before)
}
