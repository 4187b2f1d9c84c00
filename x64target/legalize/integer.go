package legalize

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/machineir"
)

// maxShiftedFactor bounds the factors that are worth two instructions: those of strides, digits and hashes.
const maxShiftedFactor = 129

func isPowerOfTwo(c int64) bool { return c&(c-1) == 0 }

// scalesInOne reports whether LEA multiplies by c.
func scalesInOne(c int64) bool { return c == 3 || c == 5 || c == 9 }

// shiftsAndAdds reports whether multiplying by c takes two instructions, which are done sooner than one IMUL.
func shiftsAndAdds(c int64) bool {
	return 5 < c && c <= maxShiftedFactor && !scalesInOne(c) &&
		(scalesInOne(c>>bits.TrailingZeros64(uint64(c))) || isPowerOfTwo(c-1) || isPowerOfTwo(c+1))
}

func (l *legalizer) multiply(in machineir.Instr) {
	x, c := in.Args[0], l.F.Instrs[in.Args[1]].Imm
	log := func(c int64) int64 { return int64(bits.TrailingZeros64(uint64(c))) }
	switch {
	case c%2 == 0:
		l.OpImm(machineir.Shl, l.OpImm(machineir.Mul, x, c>>log(c)), log(c))
	case isPowerOfTwo(c - 1):
		l.Op(machineir.Add, l.OpImm(machineir.Shl, x, log(c-1)), x)
	default:
		l.Op(machineir.Sub, l.OpImm(machineir.Shl, x, log(c+1)), x)
	}
}

// magnitudeOf returns x if an instruction is (x ^ s) - s, where s is the sign of x in every bit. Otherwise it returns NoValue.
func (l *legalizer) magnitudeOf(in *machineir.Instr) value {
	flipped, sign := &l.F.Instrs[in.Args[0]], &l.F.Instrs[in.Args[1]]
	if flipped.Op != machineir.Xor || sign.Op != machineir.ShrS {
		return machineir.NoValue
	}
	x := sign.Args[0]
	if count, _ := l.F.Const(sign.Args[1]); count != int64(in.Type.Bits())-1 || !slices.Contains(flipped.Args, x) || !slices.Contains(flipped.Args, in.Args[1]) {
		return machineir.NoValue
	}
	return x
}

// magnitude chooses between a value and its negation, which takes two cycles and not three.
func (l *legalizer) magnitude(in machineir.Instr) {
	x := l.magnitudeOf(&in)
	l.Select(machineir.Lt, x, l.Const(in.Type, 0), l.Op(machineir.Neg, x), x)
}

func (l *legalizer) integerMask(in machineir.Instr) {
	l.allOrNone(in.Type, in.Cond, in.Args[0], in.Args[1])
}

// allOrNone returns the integer of type t with all bits set if a relation holds, else none.
func (l *legalizer) allOrNone(t machineir.Type, c machineir.Cond, x, y value) value {
	truth := l.Cmp(c, x, y)
	if t == machineir.I64 {
		truth = l.Convert(machineir.Ext32U, t, truth)
	}
	return l.Op(machineir.Neg, truth)
}

// isNot reports whether v is a complement that the current block computes.
func (l *legalizer) isNot(v value) bool {
	in := &l.F.Instrs[v]
	return in.Op == machineir.Not && in.Block == l.Block
}

// andNot joins an And with the complement that is one of its operands.
func (l *legalizer) andNot(in machineir.Instr) {
	x, y := in.Args[0], in.Args[1]
	if !l.isNot(y) {
		x, y = y, x
	}
	l.Op(machineir.AndNot, x, l.F.Instrs[y].Args[0])
}

// bitOp expands the ops that need BMI1, LZCNT or POPCNT.
func (l *legalizer) bitOp(in machineir.Instr) {
	x := in.Args[0]
	switch in.Op {
	case machineir.AndNot:
		l.Op(machineir.And, x, l.Op(machineir.Not, in.Args[1]))
	case machineir.Ctz:
		l.popCount(l.Op(machineir.And, l.OpImm(machineir.Add, x, -1), l.Op(machineir.Not, x)))
	case machineir.Clz:
		for by := int64(1); by < int64(in.Type.Bits()); by *= 2 {
			x = l.Op(machineir.Or, x, l.OpImm(machineir.ShrU, x, by))
		}
		l.popCount(l.Op(machineir.Not, x))
	default:
		l.popCount(x)
	}
}

// popCount sums bits in pairs, nibbles and bytes, and then the bytes by a multiplication.
func (l *legalizer) popCount(x value) {
	const pairs, nibbles, bytes, ones = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x0101010101010101
	and := func(x value, mask int64) value { return l.OpImm(machineir.And, x, mask) }
	down := func(x value, by int64) value { return l.OpImm(machineir.ShrU, x, by) }
	x = l.Op(machineir.Sub, x, and(down(x, 1), pairs))
	x = l.Op(machineir.Add, and(x, nibbles), and(down(x, 2), nibbles))
	x = and(l.Op(machineir.Add, x, down(x, 4)), bytes)
	width := l.Const(l.F.Type(x), int64(l.F.Type(x).Bits()))
	x = down(l.OpImm(machineir.Mul, x, ones), int64(l.F.Type(x).Bits())-8)
	l.Select(machineir.ULt, x, width, x, width) // This changes nothing, but the optimizer may have relied on the range, which the proof of safety must see.
}
