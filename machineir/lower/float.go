package lower

import (
	"math"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

func (l *scalarLowerer) float(o op.Op, k op.Kind, x, y mir.Value) mir.Value {
	sign := int64(1) << (k.Bits() - 1)
	if o == op.DivChecked || o == op.RemChecked {
		l.check(mir.FNe, y, l.zeroLike(y), op.FloatDivideByZero)
	}
	switch o {
	case op.Add, op.Sub, op.Mul:
		return l.Op(direct[o], x, y)
	case op.Div, op.DivChecked:
		return l.Op(mir.FDiv, x, y)
	case op.Rem, op.RemChecked:
		mod, _ := op.MathNamed("Mod")
		return l.convert(op.F64, k, l.exits.math(mod, l.convert(k, op.F64, x), l.convert(k, op.F64, y)))
	case op.Neg:
		return l.OpImm(mir.Xor, x, sign)
	case op.Abs:
		return l.OpImm(mir.And, x, ^sign)
	case op.Min:
		return l.minimum(x, y)
	case op.Max:
		return l.OpImm(mir.Xor, l.minimum(l.OpImm(mir.Xor, x, sign), l.OpImm(mir.Xor, y, sign)), sign)
	case op.CopySign:
		return l.Op(mir.Or, l.OpImm(mir.And, x, ^sign), l.OpImm(mir.And, y, sign))
	case op.Signum:
		one := l.Op(mir.Or, l.floatConst(k, 1), l.OpImm(mir.And, x, sign))
		return l.Op(mir.Or, one, l.Emit(mir.Instr{Op: mir.Mask, Type: l.F.Type(x), Cond: mir.FNe}, x, x))
	}
	return l.Op(direct[o], x)
}

// minimum joins the bits of the processor's minimum taken both ways. They differ
// only for a NaN, which stays one, and for zeros of two signs, which give -0.
func (l *scalarLowerer) minimum(x, y mir.Value) mir.Value {
	return l.Op(mir.Or, l.Op(mir.FMin, x, y), l.Op(mir.FMin, y, x))
}

func (l *scalarLowerer) cast(o op.Op, from, to op.Kind, x mir.Value) mir.Value {
	switch {
	case o == op.Convert:
		return l.convert(from, to, x)
	case o == op.Bitcast && to.IsFloat():
		return l.Convert(mir.Bitcast, machineType(to), l.bitsOf(x))
	case o == op.Bitcast:
		return l.wrap(to, l.bitsOf(x))
	case from.IsFloat():
		return l.clampFloat(from, to, x, o == op.ConvertChecked)
	case o == op.ConvertChecked:
		return l.clampInt(from, to, l.widen(from, x), op.Conversion)
	}
	return l.clampInt(from, to, l.widen(from, x), op.NoFault)
}

func (l *scalarLowerer) convert(from, to op.Kind, x mir.Value) mir.Value {
	t := machineType(to)
	switch {
	case from == to:
		return x
	case from.IsFloat() && to.IsFloat():
		return l.Convert(mir.FloatToFloat, t, x)
	case from.IsFloat():
		return l.floatToInt(from, to, x)
	case !to.IsFloat() && t == mir.I64:
		return l.widen(from, x)
	case !to.IsFloat():
		return l.wrap(to, x)
	case from == op.U32:
		return l.Convert(mir.IntToFloat, t, l.widen(from, x))
	case from != op.U64:
		return l.Convert(mir.IntToFloat, t, x)
	}
	// A number past the signed range is halved, keeping its last bit for the rounding, and then doubled.
	zero := l.zeroLike(x)
	half := l.Op(mir.Or, l.OpImm(mir.ShrU, x, 1), l.OpImm(mir.And, x, 1))
	f := l.Convert(mir.IntToFloat, t, l.Select(mir.Ge, x, zero, x, half))
	return l.Select(mir.Ge, x, zero, f, l.Op(mir.Add, f, f))
}

func (l *scalarLowerer) floatToInt(from, to op.Kind, x mir.Value) mir.Value {
	if to.Bits() < 64 && to != op.U32 {
		return l.wrap(to, l.Convert(mir.FloatToInt, mir.I32, x))
	}
	r := l.Convert(mir.FloatToInt, mir.I64, x)
	if to != op.U64 {
		return l.wrap(to, r)
	}
	middle := l.floatConst(from, 0x1p63)
	upper := l.OpImm(mir.Or, l.Convert(mir.FloatToInt, mir.I64, l.Op(mir.Sub, x, middle)), math.MinInt64)
	return l.Select(mir.FLt, x, middle, r, upper)
}

// clampInt brings an I64 that holds a value of kind from into the range of kind
// to. Given a fault, it raises that instead of changing the value.
func (l *scalarLowerer) clampInt(from, to op.Kind, x mir.Value, fault op.Fault) mir.Value {
	limit := func(within op.Op, bound uint64) {
		cond, y := relation(within, from), l.Const(mir.I64, int64(bound))
		if fault != op.NoFault {
			l.check(cond, x, y, fault)
		} else {
			x = l.Select(cond, x, y, x, y)
		}
	}
	fromLeast, fromGreatest := from.Limits()
	least, greatest := to.Limits()
	if int64(least) > int64(fromLeast) {
		limit(op.Ge, least)
	}
	if greatest < fromGreatest {
		limit(op.Le, greatest)
	}
	return l.wrap(to, x)
}

func (l *scalarLowerer) clampFloat(from, to op.Kind, x mir.Value, checked bool) mir.Value {
	least, greatest := to.Limits()
	low, t := float64(int64(least)), machineType(to)
	beyond := l.floatConst(from, 2*float64(greatest/2+1))
	r := l.floatToInt(from, to, x)
	if !checked {
		r = l.Select(mir.FGe, x, beyond, l.Const(t, int64(greatest)), r)
		r = l.Select(mir.FLe, x, l.floatConst(from, low), l.Const(t, int64(least)), r)
		return l.Select(mir.FGe, x, x, r, l.zeroLike(r))
	}
	// All above low-1 truncates into range. Where that rounds to low itself, no float lies between them.
	above := mir.FGt
	if from.FloatBits(low-1) == from.FloatBits(low) {
		above = mir.FGe
	}
	l.check(above, x, l.floatConst(from, low-1), op.Conversion)
	l.check(mir.FLt, x, beyond, op.Conversion)
	return r
}
