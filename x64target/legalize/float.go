package legalize

import (
	"math"

	"github.com/residua/residua/machineir"
)

// testsFloatEquality reports whether a relation would take two flags to test.
func testsFloatEquality(c machineir.Cond) bool { return c == machineir.FEq || c == machineir.FNe }

// bitsOf returns the integer type of a float's size.
func bitsOf(t machineir.Type) machineir.Type { return t - machineir.F32 + machineir.I32 }

func (l *legalizer) mask(c machineir.Cond, x, y value) value {
	return l.Emit(machineir.Instr{Op: machineir.Mask, Type: l.F.Type(x), Cond: c}, x, y)
}

func (l *legalizer) toBits(x value) value {
	switch in := l.F.Instrs[x]; in.Op {
	case machineir.Bitcast:
		return in.Args[0]
	case machineir.Const:
		return l.Const(bitsOf(in.Type), in.Imm)
	default:
		return l.Convert(machineir.Bitcast, bitsOf(in.Type), x)
	}
}

// A floatTest is a relation of two floats.
type floatTest struct {
	cond machineir.Cond
	x, y value
}

// throughMask turns a relation of the floats args[0] and args[1] into one of integers, in place. Uses of one relation that follow
// each other share the integers: the words of a view are selected one by one, and the proof must see that they go together.
func (l *legalizer) throughMask(c machineir.Cond, args []value) machineir.Cond {
	if test := (floatTest{c, args[0], args[1]}); test != l.lastTest {
		bits := l.toBits(l.mask(c, test.x, test.y))
		l.lastTest, l.lastOperands = test, [2]value{bits, l.Const(l.F.Type(bits), 0)}
	}
	copy(args, l.lastOperands[:])
	return machineir.Ne
}

func (l *legalizer) floatEquality(in machineir.Instr) {
	in.Cond = l.throughMask(in.Cond, in.Args)
	l.Emit(in, in.Args...)
}

func (l *legalizer) floatSelect(in *machineir.Instr) expansion {
	switch {
	case l.F.Type(in.Args[0]) != in.Type && l.fromBits(in.Args[2]) && l.fromBits(in.Args[3]):
		return (*legalizer).selectAsBits
	case l.F.Type(in.Args[0]) != in.Type || l.baseline() || l.isZero(in.Args[2]) || l.isZero(in.Args[3]):
		return (*legalizer).selectByMask
	}
	return nil
}

// fromBits reports whether a float is to be had as an integer at no cost.
func (l *legalizer) fromBits(v value) bool {
	o := l.F.Instrs[v].Op
	return o == machineir.Bitcast || o == machineir.Const
}

func (l *legalizer) isZero(v value) bool {
	c, ok := l.F.Const(v)
	return ok && c == 0
}

func (l *legalizer) selectAsBits(in machineir.Instr) {
	yes, no := l.toBits(in.Args[2]), l.toBits(in.Args[3])
	l.Convert(machineir.Bitcast, in.Type, l.Select(in.Cond, in.Args[0], in.Args[1], yes, no))
}

// selectByMask keeps the floats in their registers, where only the mask has to come to them.
func (l *legalizer) selectByMask(in machineir.Instr) {
	var mask value
	if x, y, t := in.Args[0], in.Args[1], bitsOf(in.Type); l.F.Type(x) == in.Type {
		mask = l.mask(in.Cond, x, y)
	} else {
		mask = l.Convert(machineir.Bitcast, in.Type, l.allOrNone(t, in.Cond, x, y))
	}
	switch yes, no := in.Args[2], in.Args[3]; {
	case l.isZero(no):
		l.Op(machineir.And, mask, yes)
	case l.isZero(yes):
		l.Op(machineir.AndNot, no, mask)
	default:
		l.Op(machineir.Or, l.Op(machineir.And, yes, mask), l.Op(machineir.AndNot, no, mask))
	}
}

func (l *legalizer) float(t machineir.Type, x float64) value {
	if t == machineir.F32 {
		return l.Const(t, int64(math.Float32bits(float32(x))))
	}
	return l.Const(t, int64(math.Float64bits(x)))
}

// round adds and subtracts the least power of two from which all floats are
// integers, which rounds a smaller magnitude to nearest, and then corrects by one.
func (l *legalizer) round(in machineir.Instr) {
	t, x := in.Type, in.Args[0]
	whole := l.float(t, 1<<52)
	if t == machineir.F32 {
		whole = l.float(t, 1<<23)
	}
	oneIf := func(c machineir.Cond, x, y value) value { return l.Op(machineir.And, l.mask(c, x, y), l.float(t, 1)) }
	sign := l.OpImm(machineir.And, x, 1<<(t.Bits()-1))
	size := l.Op(machineir.Xor, x, sign)
	shift := l.Op(machineir.And, l.mask(machineir.FLt, size, whole), whole)
	r := l.Op(machineir.Sub, l.Op(machineir.Add, size, shift), shift)
	switch in.Op {
	case machineir.Trunc:
		r = l.Op(machineir.Sub, r, oneIf(machineir.FGt, r, size))
	case machineir.Floor:
		r = l.Op(machineir.Or, r, sign)
		r = l.Op(machineir.Sub, r, oneIf(machineir.FGt, r, x))
	case machineir.Ceil:
		r = l.Op(machineir.Or, r, sign)
		r = l.Op(machineir.Add, r, oneIf(machineir.FLt, r, x))
	}
	l.Op(machineir.Or, r, sign)
}
