package legalize

import mir "github.com/residua/residua/machineir"

// byteProduct multiplies the even and the odd bytes in lanes of 16 bits.
func (l *legalizer) byteProduct(in mir.Instr) {
	x, y := l.Cast(in.Args[0], mir.I16), l.Cast(in.Args[1], mir.I16)
	even := l.OpImm(mir.And, l.Op(mir.Mul, x, y), 0xff)
	l.Cast(l.Op(mir.Or, even, l.Op(mir.Mul, l.OpImm(mir.ShrU, x, 8), l.OpImm(mir.And, y, ^0xff))), mir.I8)
}

// upper returns the upper halves of 64-bit lanes.
func (l *legalizer) upper(x value) value {
	if k, known := l.F.Const(x); known {
		return l.Const(l.F.Type(x), int64(uint64(k)>>32))
	}
	return l.OpImm(mir.ShrU, x, 32)
}

func (l *legalizer) wideProduct(in mir.Instr) {
	x, y := in.Args[0], in.Args[1]
	cross := l.Op(mir.Add, l.Op(mir.MulLowU, l.upper(x), y), l.Op(mir.MulLowU, x, l.upper(y)))
	l.Op(mir.Add, l.Op(mir.MulLowU, x, y), l.OpImm(mir.Shl, cross, 32))
}

// product multiplies the even and the odd 32-bit lanes into 64 bits, and gathers one half of each product.
func (l *legalizer) product(in mir.Instr) {
	x, y, wide, halves := in.Args[0], in.Args[1], mir.MulLowU, int64(0b11_01_11_01)
	switch {
	case in.Op == mir.Mul:
		halves = 0b10_00_10_00
	case in.Op == mir.MulHighS && l.baseline():
		excess := l.Op(mir.Add, l.Op(mir.And, l.OpImm(mir.ShrS, x, 31), y), l.Op(mir.And, l.OpImm(mir.ShrS, y, 31), x))
		l.Op(mir.Sub, l.Op(mir.MulHighU, x, y), excess)
		return
	case in.Op == mir.MulHighS:
		wide = mir.MulLowS
	}
	xs, ys := l.Cast(x, mir.I64), l.Cast(y, mir.I64)
	even := l.Op(wide, xs, ys)
	if _, known := l.F.Const(y); !known {
		ys = l.OpImm(mir.ShrU, ys, 32)
	}
	grouped := l.shuffle(even, l.Op(wide, l.OpImm(mir.ShrU, xs, 32), ys), halves)
	l.Cast(l.shuffle(grouped, grouped, 0b11_01_10_00), mir.I32)
}

// wideHighProduct sums the four products of 32-bit halves. A negative operand, read as unsigned, makes that too large by the other operand.
func (l *legalizer) wideHighProduct(in mir.Instr) {
	x, y := in.Args[0], in.Args[1]
	if in.Op == mir.MulHighS {
		negative := func(x value) value { return l.laneMask(mir.Gt, l.Const(in.Type, 0), x) }
		excess := l.Op(mir.And, negative(x), y)
		if k, known := l.F.Const(y); !known {
			excess = l.Op(mir.Add, excess, l.Op(mir.And, negative(y), x))
		} else if k < 0 {
			excess = l.Op(mir.Add, excess, x)
		}
		l.Op(mir.Sub, l.Op(mir.MulHighU, x, y), excess)
		return
	}
	xUpper, yUpper := l.upper(x), l.upper(y)
	first := l.Op(mir.Add, l.Op(mir.MulLowU, xUpper, y), l.upper(l.Op(mir.MulLowU, x, y)))
	second := l.Op(mir.Add, l.Op(mir.MulLowU, x, yUpper), l.OpImm(mir.And, first, 1<<32-1))
	l.Op(mir.Add, l.Op(mir.Add, l.Op(mir.MulLowU, xUpper, yUpper), l.upper(first)), l.upper(second))
}
