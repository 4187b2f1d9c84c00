package legalize

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/internal/asm"
)

// vectorExpansion is expansionOf for an instruction on vectors.
func (l *legalizer) vectorExpansion(in *mir.Instr) expansion {
	o, t, full := in.Op, in.Type, l.target >= x64target.AVX512
	switch {
	case o == mir.Splat && !t.IsFloat():
		return (*legalizer).splat
	case o == mir.First && !t.IsFloat():
		return (*legalizer).first
	case o == mir.Mask && !full && !in.Cond.IsFloat():
		if in.Cond != mir.Eq && in.Cond != mir.Gt {
			return (*legalizer).otherRelation
		} else if !l.has(o, t, asm.IfEqual) {
			return (*legalizer).maskByHalves
		}
	case o == mir.Blend && !full:
		if l.baseline() || t.Lane() == mir.I16 || l.is(in.Args[1], 0) || l.is(in.Args[2], 0) || l.inverted(in.Args[0]) {
			return (*legalizer).blend
		}
	case o == mir.Shl || o == mir.ShrU || o == mir.ShrS:
		if by := &l.F.Instrs[in.Args[1]]; by.Op != mir.Const && (by.Op != mir.And || !l.is(by.Args[1], int64(t.Bits()-1))) {
			return (*legalizer).maskCount
		} else if !l.has(o, t, asm.Immediately) {
			return (*legalizer).laneShift
		}
	case o == mir.RotL:
		return (*legalizer).rotate
	case o == mir.Signs && !full && l.F.Type(in.Args[0]).Lane() == mir.I16:
		return (*legalizer).signs
	case o == mir.Spread && t.Lane() != mir.I8:
		return (*legalizer).spread
	case o == mir.Narrow && !full:
		return (*legalizer).narrow
	case mir.Ext8S <= o && o <= mir.Ext32U && l.baseline():
		return (*legalizer).extend
	case l.has(o, t, asm.Plain):
	case mir.MinS <= o && o <= mir.MaxU:
		return (*legalizer).extreme
	case o == mir.Mul && t.Lane() == mir.I8:
		return (*legalizer).byteProduct
	case o == mir.Mul && t.Lane() == mir.I64:
		return (*legalizer).wideProduct
	case (o == mir.MulHighU || o == mir.MulHighS) && t.Lane() == mir.I64:
		return (*legalizer).wideHighProduct
	case (o == mir.Mul || o == mir.MulHighU || o == mir.MulHighS) && t.Lane() == mir.I32:
		return (*legalizer).product
	}
	return nil
}

func (l *legalizer) has(o mir.Op, t mir.Type, variant asm.Variant) bool {
	_, ok := asm.VectorOp(l.target, o, t.Lane(), variant)
	return ok
}

func (l *legalizer) laneMask(cond mir.Cond, x, y value) value {
	return l.Emit(mir.Instr{Op: mir.Mask, Type: l.F.Type(x), Cond: cond}, x, y)
}

func (l *legalizer) inverted(mask value) bool {
	in := &l.F.Instrs[mask]
	return in.Op == mir.Xor && l.is(in.Args[1], -1)
}

func (l *legalizer) shuffle(x, y value, order int64) value {
	return l.Emit(mir.Instr{Op: mir.Shuffle, Type: l.F.Type(x), Imm: order}, x, y)
}

func (l *legalizer) is(x value, k int64) bool {
	imm, ok := l.F.Const(x)
	return ok && imm == k
}

// floatFor returns the float that moves an integer lane between registers.
func floatFor(t mir.Type) mir.Type {
	if t.Lane() == mir.I64 {
		return mir.F64
	}
	return mir.F32
}

func (l *legalizer) splat(in mir.Instr) {
	t, x := in.Type, in.Args[0]
	switch t.Lane() {
	case mir.I8:
		x = l.OpImm(mir.Mul, l.Convert(mir.Ext8U, mir.I32, x), 0x01010101)
	case mir.I16:
		x = l.OpImm(mir.Mul, l.Convert(mir.Ext16U, mir.I32, x), 0x00010001)
	}
	l.Cast(l.Convert(mir.Splat, t.As(floatFor(t)), l.Convert(mir.Bitcast, floatFor(t), x)), t.Lane())
}

func (l *legalizer) first(in mir.Instr) {
	t := l.F.Type(in.Args[0])
	x := l.Convert(mir.Bitcast, in.Type, l.Convert(mir.First, floatFor(t), l.Cast(in.Args[0], floatFor(t))))
	switch t.Lane() {
	case mir.I8:
		l.Convert(mir.Ext8U, mir.I32, x)
	case mir.I16:
		l.Convert(mir.Ext16U, mir.I32, x)
	}
}

// otherRelation brings a relation of integers a step closer to Eq or Gt.
func (l *legalizer) otherRelation(in mir.Instr) {
	cond, t, x, y := in.Cond, in.Type, in.Args[0], in.Args[1]
	least := t.Wrap(1 << (t.Bits() - 1))
	k, known := l.F.Const(y)
	switch {
	case cond == mir.UGe && l.has(mir.MaxU, t, asm.Plain):
		l.laneMask(mir.Eq, l.Op(mir.MaxU, x, y), x)
	case cond == mir.ULe && l.has(mir.MinU, t, asm.Plain):
		l.laneMask(mir.Eq, l.Op(mir.MinU, x, y), x)
	case cond.IsUnsigned() && known:
		l.laneMask(cond.Signed(), l.OpImm(mir.Xor, x, least), l.Const(t, k^least))
	case cond.IsUnsigned():
		l.laneMask(cond.Signed(), l.OpImm(mir.Xor, x, least), l.OpImm(mir.Xor, y, least))
	case cond == mir.Ge && known && k != least:
		l.laneMask(mir.Gt, x, l.Const(t, k-1))
	case cond == mir.Le && known && k != ^least:
		l.laneMask(mir.Gt, l.Const(t, k+1), x)
	case cond == mir.Lt:
		l.laneMask(mir.Gt, y, x)
	default:
		l.OpImm(mir.Xor, l.laneMask(cond.Not(), x, y), -1)
	}
}

// maskByHalves compares lanes of 64 bits with instructions for 32.
func (l *legalizer) maskByHalves(in mir.Instr) {
	x, y := in.Args[0], in.Args[1]
	xs, ys := l.Cast(x, mir.I32), l.Cast(y, mir.I32)
	same := l.Cast(l.laneMask(mir.Eq, xs, ys), mir.I64)
	if in.Cond == mir.Eq {
		l.Op(mir.And, same, l.shuffle(same, same, 0b10_11_00_01))
		return
	}
	// Where the upper halves are equal, that of y-x is the borrow from the lower ones.
	upper := l.Op(mir.Or, l.Op(mir.And, same, l.Op(mir.Sub, y, x)), l.Cast(l.laneMask(mir.Gt, xs, ys), mir.I64))
	l.shuffle(upper, upper, 0b11_11_01_01)
}

func (l *legalizer) extreme(in mir.Instr) {
	x, y := in.Args[0], in.Args[1]
	l.Emit(mir.Instr{Op: mir.Blend, Type: in.Type}, l.laneMask(in.Op.Order(), x, y), x, y)
}

func (l *legalizer) blend(in mir.Instr) {
	lane, mask, a, b := in.Type.Lane(), in.Args[0], in.Args[1], in.Args[2]
	switch {
	case l.inverted(mask):
		l.Emit(in, l.F.Instrs[mask].Args[0], b, a)
	case l.is(b, 0):
		l.Op(mir.And, l.Cast(mask, lane), a)
	case l.is(a, 0):
		l.Op(mir.AndNot, b, l.Cast(mask, lane))
	case l.baseline():
		l.Op(mir.Xor, l.Op(mir.And, l.Op(mir.Xor, a, b), l.Cast(mask, lane)), b)
	default:
		l.Cast(l.Op(mir.Blend, l.Cast(mask, mir.I8), l.Cast(a, mir.I8), l.Cast(b, mir.I8)), lane)
	}
}

// maskCount keeps the counts of a shift below the width, past which the processor clears a lane.
func (l *legalizer) maskCount(in mir.Instr) {
	l.Op(in.Op, in.Args[0], l.OpImm(mir.And, in.Args[1], int64(in.Type.Bits()-1)))
}

// laneShift shifts bytes by a constant, or 64-bit lanes with their sign.
func (l *legalizer) laneShift(in mir.Instr) {
	t, x, count := in.Type, in.Args[0], in.Args[1]
	top := int64(t.Bits() - 1)
	k, known := l.F.Const(count)
	if in.Op != mir.ShrS { // bytes go in pairs, and then lose the bits that crossed over
		kept, _ := mir.Fold(in.Op, t, t, -1, k)
		l.OpImm(mir.And, l.Cast(l.OpImm(in.Op, l.Cast(x, mir.I16), k&top), mir.I8), kept)
		return
	}
	sign := l.Const(t, 1<<(top-k&top))
	if !known {
		sign = l.Op(mir.ShrU, l.Const(t, 1<<top), count)
	}
	l.Op(mir.Sub, l.Op(mir.Xor, l.Op(mir.ShrU, x, count), sign), sign)
}

// rotate rotates by a constant: with one shuffle if that moves whole bytes.
func (l *legalizer) rotate(in mir.Instr) {
	t, x := in.Type, in.Args[0]
	count, _ := l.F.Const(in.Args[1])
	if count%8 != 0 || l.baseline() {
		l.Op(mir.Or, l.OpImm(mir.Shl, x, count), l.OpImm(mir.ShrU, x, -count))
		return
	}
	within := int64(t.Lane().Size() - 1)
	order := l.Pattern(l.program, t.As(mir.I8), func(i int) int64 { return int64(i)&15&^within | (int64(i)-count/8)&within })
	l.Cast(l.Op(mir.Lookup, l.Cast(x, mir.I8), order), t.Lane())
}

// signs takes those of 16-bit lanes from bytes, to which saturation hands them on.
func (l *legalizer) signs(in mir.Instr) {
	low, high := l.halves(in.Args[0])
	l.Convert(mir.Signs, mir.I64, l.Emit(mir.Instr{Op: mir.PackS, Type: l.F.Type(low).As(mir.I8)}, low, high))
}

// spread tests one bit in each lane. Lanes of bytes are too narrow to hold them all, so the vectorizer asks for none.
func (l *legalizer) spread(in mir.Instr) {
	t, bits := in.Type, in.Args[0]
	if t.Lane() != mir.I64 {
		bits = l.Convert(mir.Narrow, mir.I32, bits)
	}
	width := int(t.Bits())
	// part keeps one bit of a word in each of the lanes from the first on that it has a bit for.
	part := func(word value, first int) value {
		return l.Op(mir.And, l.Convert(mir.Splat, t, word), l.Pattern(l.program, t, func(i int) int64 {
			if i < first || i >= first+width {
				return 0
			}
			return 1 << (i - first)
		}))
	}
	kept := part(bits, 0)
	if t.Lanes() > width { // 32 lanes of 16 bits
		kept = l.Op(mir.Or, kept, part(l.OpImm(mir.ShrU, bits, int64(width)), width))
	}
	l.laneMask(mir.Eq, kept, l.Pattern(l.program, t, func(i int) int64 { return 1 << (i % width) }))
}

// halves returns the first and the second 16 bytes of a vector. The second are zero if it has none.
func (l *legalizer) halves(x value) (low, high value) {
	from := l.F.Type(x)
	half := mir.VectorOf(from.Lane(), 16/from.Lane().Size())
	if from == half {
		return x, l.Const(half, 0)
	}
	high = l.Emit(mir.Instr{Op: mir.Half, Type: half, Imm: 1}, x)
	return l.Emit(mir.Instr{Op: mir.Half, Type: half}, x), high
}

// narrow halves the lanes until they are those of the result.
func (l *legalizer) narrow(in mir.Instr) {
	x := in.Args[0]
	isMask := l.F.Instrs[x].Op == mir.Mask // so it survives saturation
	for from := l.F.Type(x); from.Lane() != in.Type.Lane(); from = l.F.Type(x) {
		pack := mir.PackS
		switch {
		case isMask:
		case from.Lane() == mir.I32:
			x = l.OpImm(mir.ShrS, l.OpImm(mir.Shl, x, 16), 16)
		case from.Lane() == mir.I16:
			x, pack = l.OpImm(mir.And, x, 0xff), mir.PackU
		}
		low, high := l.halves(x)
		if from.Lane() == mir.I64 {
			x = l.Cast(l.shuffle(low, high, 0b10_00_10_00), mir.I32)
		} else {
			x = l.Emit(mir.Instr{Op: pack, Type: l.F.Type(low).As(from.Lane() - 1)}, low, high)
		}
	}
}

// extend doubles the lanes until they are those of the result.
func (l *legalizer) extend(in mir.Instr) {
	x := in.Args[0]
	isMask := l.F.Instrs[x].Op == mir.Mask
	for from := l.F.Type(x); from.Lane() != in.Type.Lane(); from = l.F.Type(x) {
		upper := l.Const(from, 0)
		if signed := in.Op.Is(mir.Signed); signed && isMask {
			upper = x
		} else if signed {
			upper = l.laneMask(mir.Gt, upper, x)
		}
		x = l.Cast(l.Op(mir.Zip, x, upper), from.Lane()+1)
	}
}
