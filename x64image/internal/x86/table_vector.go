package x86

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
)

// The prefix and maps of most integer forms.
const (
	p   = x66 | x0F
	p38 = x66 | x0F38
	p3A = x66 | x0F3A
)

var vectorForms = []Form{
	{"movups", x0F | 0x10, packed | memOnly | unaligned, base, Load, 0, 0, 0},
	{"movups", x0F | 0x11, packed | memOnly | unaligned, base, Store, 0, 0, 0},
	{"movaps", x0F | 0x28, packed | regOnly, base, Load, 0, 0, 0},
	{"movd", p | 0x6e, l128 | regOnly, base, FromGeneral, 0, 0, 0},
	{"movq", p | 0x6e, l128 | regOnly | w1, base, FromGeneral, 0, 0, 0},
	{"movd", p | 0x7e, l128 | regOnly, base, ToGeneral, 0, 0, 0},
	{"movq", p | 0x7e, l128 | regOnly | w1, base, ToGeneral, 0, 0, 0},

	{"andps", x0F | 0x54, packed | useV, base, Bitwise, ir.And, 0, 0},
	{"andnps", x0F | 0x55, packed | useV, base, Bitwise, ir.AndNot, 0, 0},
	{"orps", x0F | 0x56, packed | useV, base, Bitwise, ir.Or, 0, 0},
	{"xorps", x0F | 0x57, packed | useV, base, Bitwise, ir.Xor, 0, 0},

	{"fmadd231sd", p38 | 0xb9, l128 | scalar | w1 | useV | Floats, avx2, MulAdd, 0, ir.F64, 0},

	{"punpcklbw", p | 0x60, l128 | useV, base, Zip, 0, ir.I8, 0},
	{"punpcklwd", p | 0x61, l128 | useV, base, Zip, 0, ir.I16, 0},
	{"punpckldq", p | 0x62, l128 | useV, base, Zip, 0, ir.I32, 0},
	{"punpcklqdq", p | 0x6c, l128 | useV, base, Zip, 0, ir.I64, 0},
	{"packsswb", p | 0x63, l128 | useV, base, Lanes, ir.PackS, ir.I8, 0},
	{"packssdw", p | 0x6b, l128 | useV, base, Lanes, ir.PackS, ir.I16, 0},
	{"packuswb", p | 0x67, l128 | useV, base, Lanes, ir.PackU, ir.I8, 0},
	{"psadbw", p | 0xf6, packed | useV, base, Lanes, ir.SumDiffs, ir.I64, 0},
	{"pmulhw", p | 0xe5, packed | useV, base, Lanes, ir.MulHighS, ir.I16, 0},
	{"pmulhuw", p | 0xe4, packed | useV, base, Lanes, ir.MulHighU, ir.I16, 0},
	{"pmuldq", p38 | 0x28, packed | useV | evexW1, avx2, Lanes, ir.MulLowS, ir.I64, 0},
	{"pmuludq", p | 0xf4, packed | useV | evexW1, base, Lanes, ir.MulLowU, ir.I64, 0},

	{"pshufb", p38, packed | useV, avx2, Lanes, ir.Lookup, ir.I8, 0},
	{"permd", p38 | 0x36, l256 | l512 | useV, avx2, Permute, ir.Permute, ir.I32, 0},
	{"shufps", x0F | 0xc6, packed | useV | imm8, base, Shuffle, 0, 0, 0},
	{"pshufd", p | 0x70, l128 | regOnly | imm8, base, SplatImm, 0, 0, 0},
	{"pbroadcastd", p38 | 0x58, packed, avx2, Splat, 0, ir.I32, 0},
	{"pbroadcastq", p38 | 0x59, packed | evexW1, avx2, Splat, 0, ir.I64, 0},
	{"extractf128", p3A | 0x19, l256 | regOnly | imm8, avx2, UpperHalf, 0, 0, 0},
	{"extractf32x8", p3A | 0x1b, l512 | regOnly | imm8, avx512, UpperHalf, 0, 0, 0},
	{"pmovmskb", p | 0xd7, l128 | l256 | regOnly, base, Signs, 0, ir.I8, 0},
	{"movmskps", x0F | 0x50, l128 | l256 | regOnly, base, Signs, 0, ir.I32, 0},
	{"movmskpd", p | 0x50, l128 | l256 | regOnly, base, Signs, 0, ir.I64, 0},
	{"pblendvb", p3A | 0x4c, l128 | l256 | useV | imm8, avx2, Blend, 0, ir.I8, 0},
	{"kmovq", xF2 | x0F | 0x93, l128 | vexOnly | w1 | regOnly | maskRM, avx512, MaskToGeneral, 0, 0, 0},

	{"cvtdq2ps", x0F | 0x5b, packed | Floats, base, Convert, ir.IntToFloat, ir.F32, ir.I32},
	{"cvtdq2pd", xF3 | x0F | 0xe6, packed | Floats, base, Convert, ir.IntToFloat, ir.F64, ir.I32},
	{"cvtqq2pd", xF3 | x0F | 0xe6, packed | w1 | Floats, avx512, Convert, ir.IntToFloat, ir.F64, ir.I64},
	{"cvtqq2ps", x0F | 0x5b, packed | w1 | Floats, avx512, Convert, ir.IntToFloat, ir.F32, ir.I64},
	{"cvttps2dq", xF3 | x0F | 0x5b, packed | Floats, base, Convert, ir.FloatToInt, ir.I32, ir.F32},
	{"cvttpd2dq", p | 0xe6, packed | evexW1 | Floats, base, Convert, ir.FloatToInt, ir.I32, ir.F64},
	{"cvttpd2qq", p | 0x7a, packed | w1 | Floats, avx512, Convert, ir.FloatToInt, ir.I64, ir.F64},
	{"cvttps2qq", p | 0x7a, packed | Floats, avx512, Convert, ir.FloatToInt, ir.I64, ir.F32},
}

// laneLetters ends the mnemonics of lanes of 8, 16, 32 and 64 bits.
const laneLetters = "bwdq"

// laneForms returns the integer forms that come in several lane widths.
func laneForms() (rows []Form) {
	type width struct {
		opcode Opcode // or 0 if the family lacks the width
		needs  x64target.Target
	}
	const binary, immediate, narrow = packed | useV, packed | useV | regOnly | imm8, l128 | l256 | useV
	for _, family := range []struct {
		name   string
		traits Traits
		does   Action
		op     ir.Op
		widths [4]width
	}{
		{"padd", binary, Lanes, ir.Add, [4]width{{p | 0xfc, base}, {p | 0xfd, base}, {p | 0xfe, base}, {p | 0xd4, base}}},
		{"psub", binary, Lanes, ir.Sub, [4]width{{p | 0xf8, base}, {p | 0xf9, base}, {p | 0xfa, base}, {p | 0xfb, base}}},
		{"pmull", binary, Lanes, ir.Mul, [4]width{{}, {p | 0xd5, base}, {p38 | 0x40, avx2}, {p38 | 0x40, avx512}}},
		{"pmins", binary, Lanes, ir.MinS, [4]width{{p38 | 0x38, avx2}, {p | 0xea, base}, {p38 | 0x39, avx2}, {p38 | 0x39, avx512}}},
		{"pminu", binary, Lanes, ir.MinU, [4]width{{p | 0xda, base}, {p38 | 0x3a, avx2}, {p38 | 0x3b, avx2}, {p38 | 0x3b, avx512}}},
		{"pmaxs", binary, Lanes, ir.MaxS, [4]width{{p38 | 0x3c, avx2}, {p | 0xee, base}, {p38 | 0x3d, avx2}, {p38 | 0x3d, avx512}}},
		{"pmaxu", binary, Lanes, ir.MaxU, [4]width{{p | 0xde, base}, {p38 | 0x3e, avx2}, {p38 | 0x3f, avx2}, {p38 | 0x3f, avx512}}},
		{"psll", immediate, ShiftLanes, ir.Shl, [4]width{{}, {p | 0x71 | digit(6), base}, {p | 0x72 | digit(6), base}, {p | 0x73 | digit(6), base}}},
		{"psrl", immediate, ShiftLanes, ir.ShrU, [4]width{{}, {p | 0x71 | digit(2), base}, {p | 0x72 | digit(2), base}, {p | 0x73 | digit(2), base}}},
		{"psra", immediate, ShiftLanes, ir.ShrS, [4]width{{}, {p | 0x71 | digit(4), base}, {p | 0x72 | digit(4), base}, {p | 0x72 | digit(4), avx512}}},
		{"psllv", binary, ShiftEach, ir.Shl, [4]width{{}, {}, {p38 | 0x47, avx2}, {p38 | 0x47, avx2}}},
		{"psrlv", binary, ShiftEach, ir.ShrU, [4]width{{}, {}, {p38 | 0x45, avx2}, {p38 | 0x45, avx2}}},
		{"psrav", binary, ShiftEach, ir.ShrS, [4]width{{}, {}, {p38 | 0x46, avx2}, {p38 | 0x46, avx512}}},
		{"pcmpeq", narrow, MaskEq, 0, [4]width{{p | 0x74, base}, {p | 0x75, base}, {p | 0x76, base}, {p38 | 0x29, avx2}}},
		{"pcmpgt", narrow, MaskGt, 0, [4]width{{p | 0x64, base}, {p | 0x65, base}, {p | 0x66, base}, {p38 | 0x37, avx2}}},
	} {
		for i, w := range family.widths {
			row := Form{family.name + laneLetters[i:i+1], w.opcode, family.traits, w.needs, family.does, family.op, ir.I8 + ir.Type(i), 0}
			if row.Lane == ir.I64 {
				row.Traits |= evexW1
				if family.does == ShiftEach {
					row.Traits |= w1
				}
			}
			if w.opcode != 0 {
				rows = append(rows, row)
			}
		}
	}
	for i, pair := range [][2]ir.Type{{ir.I8, ir.I16}, {ir.I8, ir.I32}, {ir.I8, ir.I64}, {ir.I16, ir.I32}, {ir.I16, ir.I64}, {ir.I32, ir.I64}} {
		n, small, large := Opcode(i), pair[0], pair[1]
		s, l := string(laneLetters[small-ir.I8]), string(laneLetters[large-ir.I8])
		signed := [...]ir.Op{ir.I8: ir.Ext8S, ir.I16: ir.Ext16S, ir.I32: ir.Ext32S}[small]
		unsigned := [...]ir.Op{ir.I8: ir.Ext8U, ir.I16: ir.Ext16U, ir.I32: ir.Ext32U}[small]
		rows = append(rows,
			Form{"pmovsx" + s + l, p38 | (0x20 + n), packed, avx2, Convert, signed, large, small},
			Form{"pmovzx" + s + l, p38 | (0x30 + n), packed, avx2, Convert, unsigned, large, small},
			Form{"pmov" + l + s, xF3 | x0F38 | (0x30 + n), packed | regOnly, avx512, NarrowTo, ir.Narrow, small, large})
	}
	return rows
}

// maskForms returns the forms that make or use K1 with integer lanes. The opcode
// chooses between lanes of 8 or 16 bits and those of 32 or 64, and W between the two.
func maskForms() (rows []Form) {
	for i, bits := range []string{"8", "16", "32", "64"} {
		lane, letter, t := ir.I8+ir.Type(i), laneLetters[i:i+1], packed|Traits(i&1)*w1
		pick := func(small, large Opcode) Opcode { return [...]Opcode{small, large}[i/2] }
		const compare = useV | imm8 | maskReg | mayMask
		rows = append(rows, []Form{
			{"pmov" + letter + "2m", xF3 | x0F38 | pick(0x29, 0x39), t | regOnly | maskReg, avx512, Signs, 0, lane, 0},
			{"pmovm2" + letter, xF3 | x0F38 | pick(0x28, 0x38), t | regOnly | maskRM, avx512, FromMask, 0, lane, 0},
			{"pcmp" + letter, p3A | pick(0x3f, 0x1f), t | compare, avx512, MaskSigned, 0, lane, 0},
			{"pcmpu" + letter, p3A | pick(0x3e, 0x1e), t | compare, avx512, MaskUnsigned, 0, lane, 0},
			{"pblendm" + letter, p38 | pick(0x66, 0x64), t | useV | mustMask, avx512, Blend, 0, lane, 0},
			{"movdqu" + bits, pick(xF2, xF3) | x0F | 0x6f, t | memOnly | mustMask | zeroes, avx512, LoadMasked, 0, lane, 0},
			{"movdqu" + bits, pick(xF2, xF3) | x0F | 0x7f, t | memOnly | mustMask, avx512, StoreMasked, 0, lane, 0},
		}...)
	}
	return rows
}
