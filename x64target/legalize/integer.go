package legalize

import "github.com/residua/residua/machineir"

func (l *legalizer) integerMask(in machineir.Instr) {
	truth := l.Cmp(in.Cond, in.Args[0], in.Args[1])
	if in.Type == machineir.I64 {
		truth = l.Convert(machineir.Ext32U, in.Type, truth)
	}
	l.Op(machineir.Neg, truth)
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
	down(l.OpImm(machineir.Mul, x, ones), int64(l.F.Type(x).Bits())-8)
}
