package asm

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
)

// Variant tells apart the instructions for one operation on one type of lane.
type Variant uint8

// The variants. That of a conversion is the type of the lanes that it takes.
const (
	Plain Variant = iota
	FromI8
	FromI16
	FromI32
	FromI64
	FromF32
	FromF64
	Immediately // takes a count or a choice of lanes as an immediate
	Widest      // takes 64 bytes
	IfEqual
	IfGreater
	ToK       // turns a mask into bits
	FromK     // and back
	SignedToK // compares signed integers, or floats, into bits
	UnsignedToK
	UnderK // is masked by bits
	numVariants
)

// A vectorRow is the instruction for an operation that gives lanes of a type, or any lanes if that is Void.
type vectorRow struct {
	op      mir.Op
	lane    mir.Type
	variant Variant
	form    Form
}

// All four roundings have the rows of Nearest, and the narrow loads those of the extensions.
var vectorRows = [...]vectorRow{
	// Integer arithmetic.
	{mir.Add, mir.I8, Plain, Form{"paddb", DstAB, 0x66, Map0F, 0xfc, 0, NoImm, SSE | Commutes}},
	{mir.Add, mir.I16, Plain, Form{"paddw", DstAB, 0x66, Map0F, 0xfd, 0, NoImm, SSE | Commutes}},
	{mir.Add, mir.I32, Plain, Form{"paddd", DstAB, 0x66, Map0F, 0xfe, 0, NoImm, SSE | Commutes}},
	{mir.Add, mir.I64, Plain, Form{"paddq", DstAB, 0x66, Map0F, 0xd4, 0, NoImm, SSE | EvexW1 | Commutes}},
	{mir.Sub, mir.I8, Plain, Form{"psubb", DstAB, 0x66, Map0F, 0xf8, 0, NoImm, SSE}},
	{mir.Sub, mir.I16, Plain, Form{"psubw", DstAB, 0x66, Map0F, 0xf9, 0, NoImm, SSE}},
	{mir.Sub, mir.I32, Plain, Form{"psubd", DstAB, 0x66, Map0F, 0xfa, 0, NoImm, SSE}},
	{mir.Sub, mir.I64, Plain, Form{"psubq", DstAB, 0x66, Map0F, 0xfb, 0, NoImm, SSE | EvexW1}},
	{mir.Mul, mir.I16, Plain, Form{"pmullw", DstAB, 0x66, Map0F, 0xd5, 0, NoImm, SSE | Commutes}},
	{mir.Mul, mir.I32, Plain, Form{"pmulld", DstAB, 0x66, Map0F38, 0x40, 0, NoImm, VEX | Commutes}},
	{mir.Mul, mir.I64, Plain, Form{"pmullq", DstAB, 0x66, Map0F38, 0x40, 0, NoImm, EVEX | EvexW1 | Commutes}},
	{mir.MulHighS, mir.I16, Plain, Form{"pmulhw", DstAB, 0x66, Map0F, 0xe5, 0, NoImm, SSE | Commutes}},
	{mir.MulHighU, mir.I16, Plain, Form{"pmulhuw", DstAB, 0x66, Map0F, 0xe4, 0, NoImm, SSE | Commutes}},
	{mir.MulLowS, mir.I64, Plain, Form{"pmuldq", DstAB, 0x66, Map0F38, 0x28, 0, NoImm, VEX | EvexW1 | Commutes}},
	{mir.MulLowU, mir.I64, Plain, Form{"pmuludq", DstAB, 0x66, Map0F, 0xf4, 0, NoImm, SSE | EvexW1 | Commutes}},
	{mir.MinS, mir.I8, Plain, Form{"pminsb", DstAB, 0x66, Map0F38, 0x38, 0, NoImm, VEX | Commutes}},
	{mir.MinS, mir.I16, Plain, Form{"pminsw", DstAB, 0x66, Map0F, 0xea, 0, NoImm, SSE | Commutes}},
	{mir.MinS, mir.I32, Plain, Form{"pminsd", DstAB, 0x66, Map0F38, 0x39, 0, NoImm, VEX | Commutes}},
	{mir.MinS, mir.I64, Plain, Form{"pminsq", DstAB, 0x66, Map0F38, 0x39, 0, NoImm, EVEX | EvexW1 | Commutes}},
	{mir.MinU, mir.I8, Plain, Form{"pminub", DstAB, 0x66, Map0F, 0xda, 0, NoImm, SSE | Commutes}},
	{mir.MinU, mir.I16, Plain, Form{"pminuw", DstAB, 0x66, Map0F38, 0x3a, 0, NoImm, VEX | Commutes}},
	{mir.MinU, mir.I32, Plain, Form{"pminud", DstAB, 0x66, Map0F38, 0x3b, 0, NoImm, VEX | Commutes}},
	{mir.MinU, mir.I64, Plain, Form{"pminuq", DstAB, 0x66, Map0F38, 0x3b, 0, NoImm, EVEX | EvexW1 | Commutes}},
	{mir.MaxS, mir.I8, Plain, Form{"pmaxsb", DstAB, 0x66, Map0F38, 0x3c, 0, NoImm, VEX | Commutes}},
	{mir.MaxS, mir.I16, Plain, Form{"pmaxsw", DstAB, 0x66, Map0F, 0xee, 0, NoImm, SSE | Commutes}},
	{mir.MaxS, mir.I32, Plain, Form{"pmaxsd", DstAB, 0x66, Map0F38, 0x3d, 0, NoImm, VEX | Commutes}},
	{mir.MaxS, mir.I64, Plain, Form{"pmaxsq", DstAB, 0x66, Map0F38, 0x3d, 0, NoImm, EVEX | EvexW1 | Commutes}},
	{mir.MaxU, mir.I8, Plain, Form{"pmaxub", DstAB, 0x66, Map0F, 0xde, 0, NoImm, SSE | Commutes}},
	{mir.MaxU, mir.I16, Plain, Form{"pmaxuw", DstAB, 0x66, Map0F38, 0x3e, 0, NoImm, VEX | Commutes}},
	{mir.MaxU, mir.I32, Plain, Form{"pmaxud", DstAB, 0x66, Map0F38, 0x3f, 0, NoImm, VEX | Commutes}},
	{mir.MaxU, mir.I64, Plain, Form{"pmaxuq", DstAB, 0x66, Map0F38, 0x3f, 0, NoImm, EVEX | EvexW1 | Commutes}},
	{mir.SumDiffs, mir.I64, Plain, Form{"psadbw", DstAB, 0x66, Map0F, 0xf6, 0, NoImm, SSE | Commutes}},

	// Shifts.
	{mir.Shl, mir.I16, Immediately, Form{"psllw", DstA, 0x66, Map0F, 0x71, 6, Imm8, SSE}},
	{mir.Shl, mir.I32, Immediately, Form{"pslld", DstA, 0x66, Map0F, 0x72, 6, Imm8, SSE}},
	{mir.Shl, mir.I64, Immediately, Form{"psllq", DstA, 0x66, Map0F, 0x73, 6, Imm8, SSE | EvexW1}},
	{mir.ShrU, mir.I16, Immediately, Form{"psrlw", DstA, 0x66, Map0F, 0x71, 2, Imm8, SSE}},
	{mir.ShrU, mir.I32, Immediately, Form{"psrld", DstA, 0x66, Map0F, 0x72, 2, Imm8, SSE}},
	{mir.ShrU, mir.I64, Immediately, Form{"psrlq", DstA, 0x66, Map0F, 0x73, 2, Imm8, SSE | EvexW1}},
	{mir.ShrS, mir.I16, Immediately, Form{"psraw", DstA, 0x66, Map0F, 0x71, 4, Imm8, SSE}},
	{mir.ShrS, mir.I32, Immediately, Form{"psrad", DstA, 0x66, Map0F, 0x72, 4, Imm8, SSE}},
	{mir.ShrS, mir.I64, Immediately, Form{"psraq", DstA, 0x66, Map0F, 0x72, 4, Imm8, EVEX | EvexW1}},
	{mir.Shl, mir.I32, Plain, Form{"psllvd", DstAB, 0x66, Map0F38, 0x47, 0, NoImm, VEX}},
	{mir.Shl, mir.I64, Plain, Form{"psllvq", DstAB, 0x66, Map0F38, 0x47, 0, NoImm, VEX | W1}},
	{mir.ShrU, mir.I32, Plain, Form{"psrlvd", DstAB, 0x66, Map0F38, 0x45, 0, NoImm, VEX}},
	{mir.ShrU, mir.I64, Plain, Form{"psrlvq", DstAB, 0x66, Map0F38, 0x45, 0, NoImm, VEX | W1}},
	{mir.ShrS, mir.I32, Plain, Form{"psravd", DstAB, 0x66, Map0F38, 0x46, 0, NoImm, VEX}},
	{mir.ShrS, mir.I64, Plain, Form{"psravq", DstAB, 0x66, Map0F38, 0x46, 0, NoImm, EVEX | EvexW1}},

	// Float arithmetic.
	{mir.Sqrt, mir.F32, Plain, Form{"sqrtps", DstB, 0, Map0F, 0x51, 0, NoImm, SSE}},
	{mir.Sqrt, mir.F64, Plain, Form{"sqrtpd", DstB, 0x66, Map0F, 0x51, 0, NoImm, SSE | EvexW1}},
	{mir.Add, mir.F32, Plain, Form{"addps", DstAB, 0, Map0F, 0x58, 0, NoImm, SSE | Commutes}},
	{mir.Add, mir.F64, Plain, Form{"addpd", DstAB, 0x66, Map0F, 0x58, 0, NoImm, SSE | EvexW1 | Commutes}},
	{mir.Mul, mir.F32, Plain, Form{"mulps", DstAB, 0, Map0F, 0x59, 0, NoImm, SSE | Commutes}},
	{mir.Mul, mir.F64, Plain, Form{"mulpd", DstAB, 0x66, Map0F, 0x59, 0, NoImm, SSE | EvexW1 | Commutes}},
	{mir.Sub, mir.F32, Plain, Form{"subps", DstAB, 0, Map0F, 0x5c, 0, NoImm, SSE}},
	{mir.Sub, mir.F64, Plain, Form{"subpd", DstAB, 0x66, Map0F, 0x5c, 0, NoImm, SSE | EvexW1}},
	{mir.FMin, mir.F32, Plain, Form{"minps", DstAB, 0, Map0F, 0x5d, 0, NoImm, SSE}},
	{mir.FMin, mir.F64, Plain, Form{"minpd", DstAB, 0x66, Map0F, 0x5d, 0, NoImm, SSE | EvexW1}},
	{mir.FDiv, mir.F32, Plain, Form{"divps", DstAB, 0, Map0F, 0x5e, 0, NoImm, SSE}},
	{mir.FDiv, mir.F64, Plain, Form{"divpd", DstAB, 0x66, Map0F, 0x5e, 0, NoImm, SSE | EvexW1}},
	{mir.FMax, mir.F32, Plain, Form{"maxps", DstAB, 0, Map0F, 0x5f, 0, NoImm, SSE}},
	{mir.FMax, mir.F64, Plain, Form{"maxpd", DstAB, 0x66, Map0F, 0x5f, 0, NoImm, SSE | EvexW1}},
	{mir.Nearest, mir.F32, Plain, Form{"roundps", DstB, 0x66, Map0F3A, 0x08, 0, Imm8, VEX}},
	{mir.Nearest, mir.F64, Plain, Form{"roundpd", DstB, 0x66, Map0F3A, 0x09, 0, Imm8, VEX | EvexW1}},

	// Bitwise operations and moves between lanes.
	{mir.And, mir.Void, Plain, Form{"andps", DstAB, 0, Map0F, 0x54, 0, NoImm, SSE | Commutes}},
	{mir.AndNot, mir.Void, Plain, Form{"andnps", DstAB, 0, Map0F, 0x55, 0, NoImm, SSE}},
	{mir.Or, mir.Void, Plain, Form{"orps", DstAB, 0, Map0F, 0x56, 0, NoImm, SSE | Commutes}},
	{mir.Xor, mir.Void, Plain, Form{"xorps", DstAB, 0, Map0F, 0x57, 0, NoImm, SSE | Commutes}},
	{mir.Shuffle, mir.Void, Plain, Form{"shufps", DstAB, 0, Map0F, 0xc6, 0, Imm8, SSE}},
	{mir.Lookup, mir.I8, Plain, Form{"pshufb", DstAB, 0x66, Map0F38, 0x00, 0, NoImm, VEX}},
	{mir.Permute, mir.I32, Plain, Form{"permd", DstAB, 0x66, Map0F38, 0x36, 0, NoImm, VEX}},
	{mir.Zip, mir.I8, Plain, Form{"punpcklbw", DstAB, 0x66, Map0F, 0x60, 0, NoImm, SSE}},
	{mir.Zip, mir.I16, Plain, Form{"punpcklwd", DstAB, 0x66, Map0F, 0x61, 0, NoImm, SSE}},
	{mir.Zip, mir.I32, Plain, Form{"punpckldq", DstAB, 0x66, Map0F, 0x62, 0, NoImm, SSE}},
	{mir.Zip, mir.I64, Plain, Form{"punpcklqdq", DstAB, 0x66, Map0F, 0x6c, 0, NoImm, SSE}},
	{mir.PackS, mir.I8, Plain, Form{"packsswb", DstAB, 0x66, Map0F, 0x63, 0, NoImm, SSE}},
	{mir.PackU, mir.I8, Plain, Form{"packuswb", DstAB, 0x66, Map0F, 0x67, 0, NoImm, SSE}},
	{mir.PackS, mir.I16, Plain, Form{"packssdw", DstAB, 0x66, Map0F, 0x6b, 0, NoImm, SSE}},
	{mir.Splat, mir.Void, Immediately, Form{"pshufd", DstB, 0x66, Map0F, 0x70, 0, Imm8, SSE | RegisterB}},
	{mir.Splat, mir.F32, Plain, Form{"pbroadcastd", DstB, 0x66, Map0F38, 0x58, 0, NoImm, VEX}},
	{mir.Splat, mir.F64, Plain, Form{"pbroadcastq", DstB, 0x66, Map0F38, 0x59, 0, NoImm, VEX | EvexW1}},
	{mir.Half, mir.Void, Plain, Form{"extractf128", DstFromA, 0x66, Map0F3A, 0x19, 0, Imm8, VEX}},
	{mir.Half, mir.Void, Widest, Form{"extractf32x8", DstFromA, 0x66, Map0F3A, 0x1b, 0, Imm8, EVEX}},

	// Conversions.
	{mir.Ext8S, mir.I16, FromI8, Form{"pmovsxbw", DstB, 0x66, Map0F38, 0x20, 0, NoImm, VEX | RegisterB}},
	{mir.Ext8S, mir.I32, FromI8, Form{"pmovsxbd", DstB, 0x66, Map0F38, 0x21, 0, NoImm, VEX | RegisterB}},
	{mir.Ext8S, mir.I64, FromI8, Form{"pmovsxbq", DstB, 0x66, Map0F38, 0x22, 0, NoImm, VEX | RegisterB}},
	{mir.Ext16S, mir.I32, FromI16, Form{"pmovsxwd", DstB, 0x66, Map0F38, 0x23, 0, NoImm, VEX | RegisterB}},
	{mir.Ext16S, mir.I64, FromI16, Form{"pmovsxwq", DstB, 0x66, Map0F38, 0x24, 0, NoImm, VEX | RegisterB}},
	{mir.Ext32S, mir.I64, FromI32, Form{"pmovsxdq", DstB, 0x66, Map0F38, 0x25, 0, NoImm, VEX | RegisterB}},
	{mir.Ext8U, mir.I16, FromI8, Form{"pmovzxbw", DstB, 0x66, Map0F38, 0x30, 0, NoImm, VEX | RegisterB}},
	{mir.Ext8U, mir.I32, FromI8, Form{"pmovzxbd", DstB, 0x66, Map0F38, 0x31, 0, NoImm, VEX | RegisterB}},
	{mir.Ext8U, mir.I64, FromI8, Form{"pmovzxbq", DstB, 0x66, Map0F38, 0x32, 0, NoImm, VEX | RegisterB}},
	{mir.Ext16U, mir.I32, FromI16, Form{"pmovzxwd", DstB, 0x66, Map0F38, 0x33, 0, NoImm, VEX | RegisterB}},
	{mir.Ext16U, mir.I64, FromI16, Form{"pmovzxwq", DstB, 0x66, Map0F38, 0x34, 0, NoImm, VEX | RegisterB}},
	{mir.Ext32U, mir.I64, FromI32, Form{"pmovzxdq", DstB, 0x66, Map0F38, 0x35, 0, NoImm, VEX | RegisterB}},
	{mir.Narrow, mir.I8, FromI16, Form{"pmovwb", DstFromA, 0xf3, Map0F38, 0x30, 0, NoImm, EVEX}},
	{mir.Narrow, mir.I8, FromI32, Form{"pmovdb", DstFromA, 0xf3, Map0F38, 0x31, 0, NoImm, EVEX}},
	{mir.Narrow, mir.I8, FromI64, Form{"pmovqb", DstFromA, 0xf3, Map0F38, 0x32, 0, NoImm, EVEX}},
	{mir.Narrow, mir.I16, FromI32, Form{"pmovdw", DstFromA, 0xf3, Map0F38, 0x33, 0, NoImm, EVEX}},
	{mir.Narrow, mir.I16, FromI64, Form{"pmovqw", DstFromA, 0xf3, Map0F38, 0x34, 0, NoImm, EVEX}},
	{mir.Narrow, mir.I32, FromI64, Form{"pmovqd", DstFromA, 0xf3, Map0F38, 0x35, 0, NoImm, EVEX}},
	{mir.IntToFloat, mir.F32, FromI32, Form{"cvtdq2ps", DstB, 0, Map0F, 0x5b, 0, NoImm, SSE | RegisterB}},
	{mir.IntToFloat, mir.F64, FromI32, Form{"cvtdq2pd", DstB, 0xf3, Map0F, 0xe6, 0, NoImm, SSE | RegisterB}},
	{mir.IntToFloat, mir.F64, FromI64, Form{"cvtqq2pd", DstB, 0xf3, Map0F, 0xe6, 0, NoImm, EVEX | RegisterB | EvexW1}},
	{mir.IntToFloat, mir.F32, FromI64, Form{"cvtqq2ps", DstB, 0, Map0F, 0x5b, 0, NoImm, EVEX | RegisterB | EvexW1}},
	{mir.FloatToInt, mir.I32, FromF32, Form{"cvttps2dq", DstB, 0xf3, Map0F, 0x5b, 0, NoImm, SSE | RegisterB}},
	{mir.FloatToInt, mir.I32, FromF64, Form{"cvttpd2dq", DstB, 0x66, Map0F, 0xe6, 0, NoImm, SSE | RegisterB | EvexW1}},
	{mir.FloatToInt, mir.I64, FromF64, Form{"cvttpd2qq", DstB, 0x66, Map0F, 0x7a, 0, NoImm, EVEX | RegisterB | EvexW1}},
	{mir.FloatToInt, mir.I64, FromF32, Form{"cvttps2qq", DstB, 0x66, Map0F, 0x7a, 0, NoImm, EVEX | RegisterB}},
	{mir.FloatToFloat, mir.F64, FromF32, Form{"cvtps2pd", DstB, 0, Map0F, 0x5a, 0, NoImm, SSE | RegisterB}},
	{mir.FloatToFloat, mir.F32, FromF64, Form{"cvtpd2ps", DstB, 0x66, Map0F, 0x5a, 0, NoImm, SSE | RegisterB | EvexW1}},

	// Masks in vector registers.
	{mir.Mask, mir.I8, IfEqual, Form{"pcmpeqb", DstAB, 0x66, Map0F, 0x74, 0, NoImm, SSE | Commutes}},
	{mir.Mask, mir.I16, IfEqual, Form{"pcmpeqw", DstAB, 0x66, Map0F, 0x75, 0, NoImm, SSE | Commutes}},
	{mir.Mask, mir.I32, IfEqual, Form{"pcmpeqd", DstAB, 0x66, Map0F, 0x76, 0, NoImm, SSE | Commutes}},
	{mir.Mask, mir.I64, IfEqual, Form{"pcmpeqq", DstAB, 0x66, Map0F38, 0x29, 0, NoImm, VEX | EvexW1 | Commutes}},
	{mir.Mask, mir.I8, IfGreater, Form{"pcmpgtb", DstAB, 0x66, Map0F, 0x64, 0, NoImm, SSE}},
	{mir.Mask, mir.I16, IfGreater, Form{"pcmpgtw", DstAB, 0x66, Map0F, 0x65, 0, NoImm, SSE}},
	{mir.Mask, mir.I32, IfGreater, Form{"pcmpgtd", DstAB, 0x66, Map0F, 0x66, 0, NoImm, SSE}},
	{mir.Mask, mir.I64, IfGreater, Form{"pcmpgtq", DstAB, 0x66, Map0F38, 0x37, 0, NoImm, VEX | EvexW1}},
	{mir.Mask, mir.F32, Plain, Form{"cmpps", DstAB, 0, Map0F, 0xc2, 0, Imm8, SSE}},
	{mir.Mask, mir.F64, Plain, Form{"cmppd", DstAB, 0x66, Map0F, 0xc2, 0, Imm8, SSE | EvexW1}},
	{mir.Signs, mir.I8, Plain, Form{"pmovmskb", DstB, 0x66, Map0F, 0xd7, 0, NoImm, SSE | RegisterB}},
	{mir.Signs, mir.I32, Plain, Form{"movmskps", DstB, 0, Map0F, 0x50, 0, NoImm, SSE | RegisterB}},
	{mir.Signs, mir.I64, Plain, Form{"movmskpd", DstB, 0x66, Map0F, 0x50, 0, NoImm, SSE | RegisterB}},
	{mir.Blend, mir.I8, Plain, Form{"pblendvb", DstAB, 0x66, Map0F3A, 0x4c, 0, ImmReg, VEX}},
	{mir.Blend, mir.I32, Plain, Form{"blendvps", DstAB, 0x66, Map0F3A, 0x4a, 0, ImmReg, VEX}},
	{mir.Blend, mir.I64, Plain, Form{"blendvpd", DstAB, 0x66, Map0F3A, 0x4b, 0, ImmReg, VEX}},
	{mir.LoadMasked, mir.I32, Plain, Form{"maskmovps", DstAB, 0x66, Map0F38, 0x2c, 0, NoImm, VEX}},
	{mir.StoreMasked, mir.I32, Plain, Form{"maskmovps", CAB, 0x66, Map0F38, 0x2e, 0, NoImm, VEX}},
	{mir.LoadMasked, mir.I64, Plain, Form{"maskmovpd", DstAB, 0x66, Map0F38, 0x2d, 0, NoImm, VEX}},
	{mir.StoreMasked, mir.I64, Plain, Form{"maskmovpd", CAB, 0x66, Map0F38, 0x2f, 0, NoImm, VEX}},

	// Masks in K1.
	{mir.Mask, mir.I8, ToK, Form{"pmovb2m", DstB, 0xf3, Map0F38, 0x29, 0, NoImm, EVEX | RegisterB}},
	{mir.Mask, mir.I16, ToK, Form{"pmovw2m", DstB, 0xf3, Map0F38, 0x29, 0, NoImm, EVEX | RegisterB | W1}},
	{mir.Mask, mir.I32, ToK, Form{"pmovd2m", DstB, 0xf3, Map0F38, 0x39, 0, NoImm, EVEX | RegisterB}},
	{mir.Mask, mir.I64, ToK, Form{"pmovq2m", DstB, 0xf3, Map0F38, 0x39, 0, NoImm, EVEX | RegisterB | W1}},
	{mir.Mask, mir.I8, FromK, Form{"pmovm2b", DstB, 0xf3, Map0F38, 0x28, 0, NoImm, EVEX}},
	{mir.Mask, mir.I16, FromK, Form{"pmovm2w", DstB, 0xf3, Map0F38, 0x28, 0, NoImm, EVEX | W1}},
	{mir.Mask, mir.I32, FromK, Form{"pmovm2d", DstB, 0xf3, Map0F38, 0x38, 0, NoImm, EVEX}},
	{mir.Mask, mir.I64, FromK, Form{"pmovm2q", DstB, 0xf3, Map0F38, 0x38, 0, NoImm, EVEX | W1}},
	{mir.Mask, mir.I8, SignedToK, Form{"pcmpb", DstAB, 0x66, Map0F3A, 0x3f, 0, Imm8, EVEX}},
	{mir.Mask, mir.I16, SignedToK, Form{"pcmpw", DstAB, 0x66, Map0F3A, 0x3f, 0, Imm8, EVEX | W1}},
	{mir.Mask, mir.I32, SignedToK, Form{"pcmpd", DstAB, 0x66, Map0F3A, 0x1f, 0, Imm8, EVEX}},
	{mir.Mask, mir.I64, SignedToK, Form{"pcmpq", DstAB, 0x66, Map0F3A, 0x1f, 0, Imm8, EVEX | W1}},
	{mir.Mask, mir.I8, UnsignedToK, Form{"pcmpub", DstAB, 0x66, Map0F3A, 0x3e, 0, Imm8, EVEX}},
	{mir.Mask, mir.I16, UnsignedToK, Form{"pcmpuw", DstAB, 0x66, Map0F3A, 0x3e, 0, Imm8, EVEX | W1}},
	{mir.Mask, mir.I32, UnsignedToK, Form{"pcmpud", DstAB, 0x66, Map0F3A, 0x1e, 0, Imm8, EVEX}},
	{mir.Mask, mir.I64, UnsignedToK, Form{"pcmpuq", DstAB, 0x66, Map0F3A, 0x1e, 0, Imm8, EVEX | W1}},
	{mir.Mask, mir.F32, SignedToK, Form{"cmpps", DstAB, 0, Map0F, 0xc2, 0, Imm8, EVEX}},
	{mir.Mask, mir.F64, SignedToK, Form{"cmppd", DstAB, 0x66, Map0F, 0xc2, 0, Imm8, EVEX | EvexW1}},
	{mir.Blend, mir.I8, UnderK, Form{"pblendmb", DstAB, 0x66, Map0F38, 0x66, 0, NoImm, EVEX}},
	{mir.Blend, mir.I16, UnderK, Form{"pblendmw", DstAB, 0x66, Map0F38, 0x66, 0, NoImm, EVEX | W1}},
	{mir.Blend, mir.I32, UnderK, Form{"pblendmd", DstAB, 0x66, Map0F38, 0x64, 0, NoImm, EVEX}},
	{mir.Blend, mir.I64, UnderK, Form{"pblendmq", DstAB, 0x66, Map0F38, 0x64, 0, NoImm, EVEX | W1}},
	{mir.LoadMasked, mir.I8, UnderK, Form{"movdqu8", DstB, 0xf2, Map0F, 0x6f, 0, NoImm, EVEX | Zeroing}},
	{mir.LoadMasked, mir.I16, UnderK, Form{"movdqu16", DstB, 0xf2, Map0F, 0x6f, 0, NoImm, EVEX | Zeroing | W1}},
	{mir.LoadMasked, mir.I32, UnderK, Form{"movdqu32", DstB, 0xf3, Map0F, 0x6f, 0, NoImm, EVEX | Zeroing}},
	{mir.LoadMasked, mir.I64, UnderK, Form{"movdqu64", DstB, 0xf3, Map0F, 0x6f, 0, NoImm, EVEX | Zeroing | W1}},
	{mir.StoreMasked, mir.I8, UnderK, Form{"movdqu8", AB, 0xf2, Map0F, 0x7f, 0, NoImm, EVEX}},
	{mir.StoreMasked, mir.I16, UnderK, Form{"movdqu16", AB, 0xf2, Map0F, 0x7f, 0, NoImm, EVEX | W1}},
	{mir.StoreMasked, mir.I32, UnderK, Form{"movdqu32", AB, 0xf3, Map0F, 0x7f, 0, NoImm, EVEX}},
	{mir.StoreMasked, mir.I64, UnderK, Form{"movdqu64", AB, 0xf3, Map0F, 0x7f, 0, NoImm, EVEX | W1}},
	{mir.Signs, mir.Void, FromK, Form{"kmovq", DstB, 0xf2, Map0F, 0x93, 0, NoImm, VEX | W1}},
}

// vectorForms holds the rows of the ops from firstVectorOp on, and vectorOps finds them.
var vectorForms, vectorOps = func() (forms [len(vectorRows)]Form, ops [mir.StoreMasked + 1][mir.F64 + 1][numVariants]Op) {
	for i, row := range vectorRows {
		forms[i] = row.form
		forms[i].Traits |= Packed
		ops[row.op][row.lane][row.variant] = firstVectorOp + Op(i)
	}
	return forms, ops
}()

// VectorOp returns the instruction for an operation on lanes of a type, if the target has one.
func VectorOp(t x64target.Target, o mir.Op, lane mir.Type, variant Variant) (Op, bool) {
	op := max(vectorOps[o][lane][variant], vectorOps[o][mir.Void][variant])
	f := op.Form()
	return op, op != 0 && (f.Is(SSE) || f.Is(VEX) && t >= x64target.AVX2 || t >= x64target.AVX512)
}
