package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// A scalarLowerer lowers the ops on numbers.
type scalarLowerer struct {
	*emitter
	values *valueMap
	exits  *exitLowerer
}

// direct gives the machine op that computes a Core op, up to the width of its kind.
var direct = [op.Count]mir.Op{
	op.Add: mir.Add, op.Sub: mir.Sub, op.Mul: mir.Mul, op.Neg: mir.Neg,
	op.AddChecked: mir.Add, op.SubChecked: mir.Sub, op.MulChecked: mir.Mul,
	op.AddSat: mir.Add, op.SubSat: mir.Sub, op.MulSat: mir.Mul,
	op.AddOverflows: mir.Add, op.SubOverflows: mir.Sub, op.MulOverflows: mir.Mul,
	op.AddCarry: mir.AddCarry, op.Carry: mir.Carry, op.SubBorrow: mir.SubBorrow, op.Borrow: mir.Borrow,
	op.DivWide: mir.DivWide, op.RemWide: mir.RemWide,
	op.And: mir.And, op.Or: mir.Or, op.Xor: mir.Xor, op.Not: mir.Not, op.RotL: mir.RotL, op.RotR: mir.RotR,
	op.Sqrt: mir.Sqrt, op.Floor: mir.Floor, op.Ceil: mir.Ceil, op.Trunc: mir.Trunc, op.Nearest: mir.Nearest,
}

// relations gives each comparison's relation on signed integers, unsigned ones and floats.
var relations = [op.Count][3]mir.Cond{
	op.Eq: {mir.Eq, mir.Eq, mir.FEq}, op.Ne: {mir.Ne, mir.Ne, mir.FNe},
	op.Lt: {mir.Lt, mir.ULt, mir.FLt}, op.Le: {mir.Le, mir.ULe, mir.FLe},
	op.Gt: {mir.Gt, mir.UGt, mir.FGt}, op.Ge: {mir.Ge, mir.UGe, mir.FGe},
}

func relation(o op.Op, k op.Kind) mir.Cond {
	if k.IsFloat() {
		return relations[o][2]
	}
	return bySign(k, relations[o][0], relations[o][1])
}

func bySign[T any](k op.Kind, signed, unsigned T) T {
	if k.IsSigned() {
		return signed
	}
	return unsigned
}

func (l *scalarLowerer) instr(in *core.Instr) mir.Value {
	last := in.Args[len(in.Args)-1]
	k, x, y := l.values.kind(in.Args[0]), l.values.word(in.Args[0]), l.values.word(last)
	switch in.Op.Info().Form {
	case op.Comparison:
		if in.Op.TestsOverflow() {
			return l.overflows(direct[in.Op], k, x, y)
		}
		return l.Cmp(relation(in.Op, k), x, y)
	case op.Wide:
		return l.wide(direct[in.Op], x, l.values.word(in.Args[1]), y)
	case op.Predicate:
		x = l.bitsOf(x)
		return l.Cmp(mir.Ne, x, l.zeroLike(x))
	case op.Cast:
		return l.cast(in.Op, k, l.values.kind(in.Results[0]), x)
	case op.Shift:
		return l.shift(in.Op, k, l.values.kind(last), x, y)
	}
	if k.IsFloat() {
		return l.float(in.Op, k, x, y)
	}
	return l.integer(in.Op, k, x, y)
}

func (l *scalarLowerer) integer(o op.Op, k op.Kind, x, y mir.Value) mir.Value {
	t, width := l.F.Type(x), int64(k.Bits())
	spare := int64(t.Bits()) - width
	switch o {
	case op.And, op.Or, op.Xor:
		return l.Op(direct[o], x, y)
	case op.Add, op.Sub, op.Mul:
		return l.wrap(k, l.Op(direct[o], x, y))
	case op.Not, op.Neg:
		if k != op.Bool {
			return l.wrap(k, l.Op(direct[o], x))
		}
		cond, a, b := l.condition(x)
		return l.Cmp(cond.Not(), a, b)
	case op.Div, op.DivChecked, op.Rem:
		return l.divide(o, k, x, y)
	case op.Abs:
		return l.wrap(k, l.Select(mir.Lt, x, l.zeroLike(x), l.Op(mir.Neg, x), x))
	case op.Min:
		return l.Select(relation(op.Lt, k), x, y, x, y)
	case op.Max:
		return l.Select(relation(op.Gt, k), x, y, x, y)
	case op.MulHigh:
		if spare == 0 {
			return l.Op(bySign(k, mir.MulHighS, mir.MulHighU), x, y)
		}
		return l.OpImm(bySign(k, mir.ShrS, mir.ShrU), l.Op(mir.Mul, x, y), width)
	case op.Clz:
		return l.OpImm(mir.Sub, l.Op(mir.Clz, l.unsigned(k, x)), spare)
	case op.Ctz:
		if spare > 0 {
			x = l.OpImm(mir.Or, x, 1<<width)
		}
		return l.Op(mir.Ctz, x)
	case op.PopCount:
		return l.Op(mir.PopCount, l.unsigned(k, x))
	case op.ByteSwap:
		return l.swapBytes(k, x)
	}
	return l.bounded(o, k, x, y)
}

// divide keeps both faults of the processor's division from happening: by zero,
// and the least integer by -1, for which it divides by 1 and negates.
func (l *scalarLowerer) divide(o op.Op, k op.Kind, x, y mir.Value) mir.Value {
	t := l.F.Type(x)
	divisor, known := l.F.Const(y)
	if !known || divisor == 0 {
		l.check(mir.Ne, y, l.zeroLike(y), op.DivideByZero)
	}
	machine := bySign(k, mir.DivS, mir.DivU)
	if o == op.Rem {
		machine = bySign(k, mir.RemS, mir.RemU)
	}
	switch least, _ := k.Limits(); {
	case !k.IsSigned() || known && divisor != -1:
		return l.Op(machine, x, y)
	case o == op.DivChecked:
		l.check(mir.Ne, l.Op(mir.Or, l.OpImm(mir.Xor, x, int64(least)), l.Op(mir.Not, y)), l.zeroLike(x), op.Overflow)
		return l.Op(machine, x, y)
	case k.Bits() < 32:
		return l.wrap(k, l.Op(machine, l.wrap(k, x), y)) // Extending x again makes it plain to the proof of safety that it is not the least integer.
	}
	minusOne := l.Const(t, -1)
	r := l.Op(machine, x, l.Select(mir.Eq, y, minusOne, l.Const(t, 1), y))
	if o == op.Rem {
		return r
	}
	return l.Select(mir.Eq, y, minusOne, l.Op(mir.Neg, x), r)
}

// bounded lowers checked and saturating arithmetic.
func (l *scalarLowerer) bounded(o op.Op, k op.Kind, x, y mir.Value) mir.Value {
	machine, fault := direct[o], op.NoFault
	if o.Faults(k) != 0 {
		fault = op.Overflow
	}
	if k.Bits() < 64 {
		// The true result fits 64 bits, and is unsigned only for a product of unsigned operands.
		exact := op.I64
		if machine == mir.Mul {
			exact = bySign(k, op.I64, op.U64)
		}
		return l.clampInt(exact, k, l.Op(machine, l.widen(k, x), l.widen(k, y)), fault)
	}
	r := l.Op(machine, x, y)
	fits, a, b := l.fits(machine, k, x, y, r)
	if fault != op.NoFault {
		l.check(fits, a, b, fault)
		return r
	}
	return l.Select(fits, a, b, r, l.passedLimit(machine, k, x, y))
}

// overflows returns the truth that a sum, difference or product does not fit its kind.
func (l *scalarLowerer) overflows(machine mir.Op, k op.Kind, x, y mir.Value) mir.Value {
	r := l.Op(machine, l.widen(k, x), l.widen(k, y))
	if k.Bits() < 64 {
		return l.Cmp(mir.Ne, r, l.widen(k, l.wrap(k, r)))
	}
	fits, a, b := l.fits(machine, k, x, y, r)
	return l.Cmp(fits.Not(), a, b)
}

// fits returns a relation that holds of a and b if the 64-bit r is the true sum, difference or product of x and y.
func (l *scalarLowerer) fits(machine mir.Op, k op.Kind, x, y, r mir.Value) (fits mir.Cond, a, b mir.Value) {
	zero := l.zeroLike(x)
	switch {
	case machine == mir.Mul && k.IsSigned():
		fits, a, b = mir.Eq, l.Op(mir.MulHighS, x, y), l.OpImm(mir.ShrS, r, 63)
	case machine == mir.Mul:
		fits, a, b = mir.Eq, l.Op(mir.MulHighU, x, y), zero
	case machine == mir.Add && k.IsSigned():
		fits, a, b = mir.Ge, l.Op(mir.And, l.Op(mir.Xor, x, r), l.Op(mir.Xor, y, r)), zero
	case k.IsSigned():
		fits, a, b = mir.Ge, l.Op(mir.And, l.Op(mir.Xor, x, r), l.Op(mir.Xor, x, y)), zero
	case machine == mir.Add:
		fits, a, b = mir.UGe, r, x
	default:
		fits, a, b = mir.UGe, x, y
	}
	return fits, a, b
}

// wide lowers an op on three words.
func (l *scalarLowerer) wide(machine mir.Op, x, y, z mir.Value) mir.Value {
	if machine.DividesWide() {
		l.check(mir.Ne, z, l.zeroLike(z), op.DivideByZero)
		l.check(mir.ULt, x, z, op.Overflow)
	}
	return l.Op(machine, x, y, z)
}

// passedLimit returns the limit that a 64-bit result has passed, given that it does not fit.
func (l *scalarLowerer) passedLimit(machine mir.Op, k op.Kind, x, y mir.Value) mir.Value {
	least, greatest := k.Limits()
	switch {
	case k.IsSigned():
		if machine == mir.Mul {
			x = l.Op(mir.Xor, x, y)
		}
		return l.OpImm(mir.Xor, l.OpImm(mir.ShrS, x, 63), int64(greatest))
	case machine == mir.Sub:
		return l.Const(mir.I64, int64(least))
	}
	return l.Const(mir.I64, int64(greatest))
}

func (l *scalarLowerer) shift(o op.Op, k, countKind op.Kind, x, count mir.Value) mir.Value {
	t, width := l.F.Type(x), int64(k.Bits())
	n, known := l.F.Const(count)
	inRange := known && 0 <= n && n < width
	var within mir.Value // the count in the type of x, modulo the width
	switch {
	case known:
		within = l.Const(t, n&(width-1))
	case t == mir.I64:
		within = l.widen(op.U32, count)
	case width < 32:
		within = l.OpImm(mir.And, l.wrap(op.U32, count), width-1)
	default:
		within = l.wrap(op.U32, count)
	}
	if o == op.RotL || o == op.RotR {
		return l.rotate(o, k, x, within)
	}
	machine := bySign(k, mir.ShrS, mir.ShrU)
	if o == op.Shl || o == op.ShlGo {
		machine = mir.Shl
	}
	r := l.Op(machine, x, within)
	if machine == mir.Shl {
		r = l.wrap(k, r)
	}
	if o == op.Shl || o == op.Shr || inRange {
		return r
	}
	if countKind.IsSigned() {
		l.check(mir.Ge, count, l.zeroLike(count), op.NegativeShift)
	}
	allOut := l.zeroLike(x)
	if machine == mir.ShrS {
		allOut = l.OpImm(mir.ShrS, x, width-1)
	}
	return l.Select(mir.ULt, count, l.Const(l.F.Type(count), width), r, allOut)
}

func (l *scalarLowerer) rotate(o op.Op, k op.Kind, x, count mir.Value) mir.Value {
	if k.Bits() >= 32 {
		return l.Op(direct[o], x, count)
	}
	left, right := count, l.Op(mir.Sub, l.Const(mir.I32, int64(k.Bits())), count)
	if o == op.RotR {
		left, right = right, left
	}
	x = l.unsigned(k, x)
	return l.wrap(k, l.Op(mir.Or, l.Op(mir.Shl, x, left), l.Op(mir.ShrU, x, right)))
}
