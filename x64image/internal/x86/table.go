package x86

import (
	"slices"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
)

const (
	base   = x64target.Baseline
	avx2   = x64target.AVX2
	avx512 = x64target.AVX512
)

// forms is the whole instruction set. It never changes.
var forms = slices.Concat(generalForms, arithmeticForms(), floatForms(), vectorForms, laneForms(), maskForms())

// Forms returns a copy of the table.
func Forms() []Form { return slices.Clone(forms) }

var generalForms = []Form{
	{"mov", 0x8b, sized, base, Move, 0, 0, 0},
	{"mov", 0x89, sized | memOnly, base, MoveTo, 0, 0, 0},
	{"mov", x66 | 0x89, memOnly, base, MoveTo, 0, ir.I16, 0},
	{"mov", 0x88, memOnly | byteReg, base, MoveTo, 0, ir.I8, 0},
	{"mov", 0xb8, sized | bare | plusReg | immSized, base, MoveImm, 0, 0, 0},
	{"mov", 0xc7 | digit(0), sized | imm32, base, MoveImm, 0, 0, 0},
	{"mov", x66 | 0xc7 | digit(0), memOnly | imm16, base, MoveImm, 0, ir.I16, 0},
	{"mov", 0xc6 | digit(0), memOnly | imm8, base, MoveImm, 0, ir.I8, 0},
	{"movzx", x0F | 0xb6, byteRM, base, Extend, ir.Ext8U, ir.I8, 0},
	{"movzx", x0F | 0xb7, 0, base, Extend, ir.Ext16U, ir.I16, 0},
	{"movsx", x0F | 0xbe, sized | byteRM, base, Extend, ir.Ext8S, ir.I8, 0},
	{"movsx", x0F | 0xbf, sized, base, Extend, ir.Ext16S, ir.I16, 0},
	{"movsxd", 0x63, w1, base, Extend, ir.Ext32S, ir.I32, 0},
	{"lea", 0x8d, sized | memOnly, base, Address, 0, 0, 0},
	{"xchg", 0x87, w1 | regOnly, base, Exchange, 0, 0, 0},

	{"cmp", 0x3b, sized, base, Compare, ir.Sub, 0, 0},
	{"cmp", 0x39, sized | memOnly, base, CompareTo, ir.Sub, 0, 0},
	{"cmp", 0x83 | digit(7), sized | imm8, base, CompareImm, ir.Sub, 0, 0},
	{"cmp", 0x81 | digit(7), sized | imm32, base, CompareImm, ir.Sub, 0, 0},
	{"test", 0x85, sized | regOnly, base, CompareTo, ir.And, 0, 0},
	{"test", 0xf7 | digit(0), sized | regOnly | imm32, base, CompareImm, ir.And, 0, 0},

	{"not", 0xf7 | digit(2), sized | regOnly, base, Unary, ir.Not, 0, 0},
	{"neg", 0xf7 | digit(3), sized | regOnly, base, Unary, ir.Neg, 0, 0},
	{"bswap", x0F | 0xc8, sized | bare | plusReg, base, Unary, ir.ByteSwap, 0, 0},
	{"mul", 0xf7 | digit(4), sized | regOnly, base, MulWide, ir.MulHighU, 0, 0},
	{"imul", 0xf7 | digit(5), sized | regOnly, base, MulWide, ir.MulHighS, 0, 0},
	{"div", 0xf7 | digit(6), sized | regOnly, base, Divide, ir.DivU, 0, 0},
	{"idiv", 0xf7 | digit(7), sized | regOnly, base, Divide, ir.DivS, 0, 0},
	{"cdq", 0x99, bare, base, SignFill, 0, 0, 0},
	{"cqo", 0x99, bare | w1, base, SignFill, 0, 0, 0},
	{"imul", x0F | 0xaf, sized, base, Arith, ir.Mul, 0, 0},
	{"imul", 0x6b, sized | imm8, base, MulImm, 0, 0, 0},
	{"imul", 0x69, sized | imm32, base, MulImm, 0, 0, 0},
	{"adc", 0x13, sized, base, Carry, ir.Add, 0, 0},
	{"sbb", 0x1b, sized, base, Carry, ir.Sub, 0, 0},
	{"adc", 0x83 | digit(2), sized | regOnly | imm8, base, CarryImm, ir.Add, 0, 0},
	{"sbb", 0x83 | digit(3), sized | regOnly | imm8, base, CarryImm, ir.Sub, 0, 0},
	{"set", x0F | 0x90 | digit(0), plusCC | regOnly | byteRM, base, SetIf, 0, 0, 0},
	{"cmov", x0F | 0x40, sized | plusCC, base, MoveIf, 0, 0, 0},
	{"prefetcht0", x0F | 0x18 | digit(1), memOnly, base, Prefetch, 0, 0, 0},

	{"popcnt", xF3 | x0F | 0xb8, sized, avx2, Count, ir.PopCount, 0, 0},
	{"tzcnt", xF3 | x0F | 0xbc, sized, avx2, Count, ir.Ctz, 0, 0},
	{"lzcnt", xF3 | x0F | 0xbd, sized, avx2, Count, ir.Clz, 0, 0},
	{"shlx", x66 | x0F38 | 0xf7, sized | l128 | useV, avx2, ShiftV, ir.Shl, 0, 0},
	{"shrx", xF2 | x0F38 | 0xf7, sized | l128 | useV, avx2, ShiftV, ir.ShrU, 0, 0},
	{"sarx", xF3 | x0F38 | 0xf7, sized | l128 | useV, avx2, ShiftV, ir.ShrS, 0, 0},
	{"rorx", xF2 | x0F3A | 0xf0, sized | l128 | imm8, avx2, RotateImm, ir.RotR, 0, 0},
	{"andn", x0F38 | 0xf2, sized | l128 | useV, avx2, AndNot, ir.AndNot, 0, 0},
	{"bextr", x0F38 | 0xf7, sized | l128 | useV, avx2, BitField, 0, 0, 0},
	{"mulx", xF2 | x0F38 | 0xf6, sized | l128 | useV, avx2, MulHalves, ir.MulHighU, 0, 0},

	{"jmp", 0xeb, bare | imm8 | relative, base, Jump, 0, 0, 0},
	{"jmp", 0xe9, bare | imm32 | relative, base, Jump, 0, 0, 0},
	{"j", 0x70, bare | plusCC | imm8 | relative, base, JumpIf, 0, 0, 0},
	{"j", x0F | 0x80, bare | plusCC | imm32 | relative, base, JumpIf, 0, 0, 0},
	{"jmp", 0xff | digit(4), regOnly, base, JumpIndirect, 0, 0, 0},
	{"call", 0xe8, bare | imm32 | relative, base, Call, 0, 0, 0},
	{"call", 0xff | digit(2), memOnly, base, CallIndirect, 0, 0, 0},
	{"ret", 0xc3, bare, base, Return, 0, 0, 0},
}

// A member is one operation of a family of forms that differ in a number.
type member struct {
	name string
	n    Opcode
	op   ir.Op
}

func arithmeticForms() (rows []Form) {
	for _, m := range []member{{"add", 0, ir.Add}, {"or", 1, ir.Or}, {"and", 4, ir.And}, {"sub", 5, ir.Sub}, {"xor", 6, ir.Xor}} {
		rows = append(rows,
			Form{m.name, m.n<<3 | 3, sized, base, Arith, m.op, 0, 0},
			Form{m.name, m.n<<3 | 1, sized | memOnly, base, ArithTo, m.op, 0, 0},
			Form{m.name, m.n << 3, memOnly | byteReg, base, ArithTo, m.op, ir.I8, 0},
			Form{m.name, 0x80 | digit(m.n), memOnly | imm8, base, ArithImm, m.op, ir.I8, 0},
			Form{m.name, 0x83 | digit(m.n), sized | imm8, base, ArithImm, m.op, 0, 0},
			Form{m.name, 0x81 | digit(m.n), sized | imm32, base, ArithImm, m.op, 0, 0})
	}
	for _, m := range []member{{"rol", 0, ir.RotL}, {"ror", 1, ir.RotR}, {"shl", 4, ir.Shl}, {"shr", 5, ir.ShrU}, {"sar", 7, ir.ShrS}} {
		rows = append(rows,
			Form{m.name, 0xc1 | digit(m.n), sized | regOnly | imm8, base, ShiftImm, m.op, 0, 0},
			Form{m.name, 0xd3 | digit(m.n), sized | regOnly, base, ShiftCL, m.op, 0, 0})
	}
	return rows
}

// floatForms returns the forms that come in single and double precision.
func floatForms() (rows []Form) {
	const one = l128 | scalar
	for _, p := range []struct {
		s, other   string // the letters of this precision and of the other
		lane, from ir.Type
		scalar     Opcode // the prefix and map of scalar forms
		packed     Opcode // and of packed ones
		n          Opcode // what distinguishes the opcodes in the maps 0F38 and 0F3A
		w          Traits
	}{
		{"s", "d", ir.F32, ir.F64, xF3 | x0F, x0F, 0, 0},
		{"d", "s", ir.F64, ir.F32, xF2 | x0F, x66 | x0F, 1, evexW1},
	} {
		for _, m := range []member{{"add", 0x58, ir.Add}, {"mul", 0x59, ir.Mul}, {"sub", 0x5c, ir.Sub}, {"min", 0x5d, ir.FMin}, {"div", 0x5e, ir.FDiv}, {"max", 0x5f, ir.FMax}} {
			rows = append(rows,
				Form{m.name + "s" + p.s, p.scalar | m.n, one | useV | Floats, base, Lanes, m.op, p.lane, 0},
				Form{m.name + "p" + p.s, p.packed | m.n, packed | p.w | useV | Floats, base, Lanes, m.op, p.lane, 0})
		}
		rows = append(rows, []Form{
			{"movs" + p.s, p.scalar | 0x10, one | memOnly, base, Load, 0, p.lane, 0},
			{"movs" + p.s, p.scalar | 0x11, one | memOnly, base, Store, 0, p.lane, 0},
			{"sqrts" + p.s, p.scalar | 0x51, one | useV | Floats, base, LanesUnary, ir.Sqrt, p.lane, 0},
			{"sqrtp" + p.s, p.packed | 0x51, packed | p.w | Floats, base, LanesUnary, ir.Sqrt, p.lane, 0},
			{"rounds" + p.s, x66 | x0F3A | (0x0a + p.n), one | useV | imm8 | Floats, avx2, Round, 0, p.lane, 0},
			{"roundp" + p.s, x66 | x0F3A | (0x08 + p.n), packed | p.w | imm8 | Floats, avx2, Round, 0, p.lane, 0},
			{"ucomis" + p.s, p.packed | 0x2e, one | Floats, base, CompareFloat, 0, p.lane, 0},
			{"cmps" + p.s, p.scalar | 0xc2, one | useV | imm8 | Floats, base, MaskFloat, 0, p.lane, 0},
			{"cmpp" + p.s, p.packed | 0xc2, l128 | l256 | useV | imm8 | Floats, base, MaskFloat, 0, p.lane, 0},
			{"cmpp" + p.s, p.packed | 0xc2, packed | p.w | useV | imm8 | maskReg | mayMask | Floats, avx512, MaskFloat, 0, p.lane, 0},
			{"cvtsi2s" + p.s, p.scalar | 0x2a, one | sized | useV | Floats, base, IntToFloat, 0, p.lane, 0},
			{"cvtts" + p.s + "2si", p.scalar | 0x2c, one | sized | Floats, base, FloatToInt, 0, p.lane, 0},
			{"cvts" + p.s + "2s" + p.other, p.scalar | 0x5a, one | useV | Floats, base, Convert, ir.FloatToFloat, p.from, p.lane},
			{"cvtp" + p.s + "2p" + p.other, p.packed | 0x5a, packed | p.w | Floats, base, Convert, ir.FloatToFloat, p.from, p.lane},
			{"blendvp" + p.s, x66 | x0F3A | (0x4a + p.n), l128 | l256 | useV | imm8, avx2, Blend, 0, p.lane, 0},
			{"maskmovp" + p.s, x66 | x0F38 | (0x2c + p.n), l128 | l256 | useV | memOnly, avx2, LoadMasked, 0, p.lane, 0},
			{"maskmovp" + p.s, x66 | x0F38 | (0x2e + p.n), l128 | l256 | useV | memOnly, avx2, StoreMasked, 0, p.lane, 0},
		}...)
	}
	return rows
}
