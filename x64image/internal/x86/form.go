// Package x86 decodes the closed set of instructions that an image may hold.
//
// One table row describes each form: its encoding, the least target that has
// it, and its meaning. Whatever has no row is refused, and so is any encoding
// with a prefix, bit or displacement byte that it does not need.
package x86

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
)

// Form is a row of the instruction table.
type Form struct {
	Name   string // the mnemonic, without a condition or the v of VEX
	Opcode Opcode
	Traits Traits
	Needs  x64target.Target
	Does   Action
	Op     machineir.Op   // the operation of an action that has several
	Lane   machineir.Type // the type of the result's lanes, or of a narrow operand
	From   machineir.Type // the type of the lanes that a conversion reads
}

// Opcode is an opcode byte with its map, its mandatory prefix and any digit in the reg field.
type Opcode uint16

// The maps and prefixes, numbered as VEX numbers them, and the digits.
const (
	x0F   Opcode = 1 << 8
	x0F38 Opcode = 2 << 8
	x0F3A Opcode = 3 << 8
	x66   Opcode = 1 << 10
	xF3   Opcode = 2 << 10
	xF2   Opcode = 3 << 10

	hasDigit Opcode = 1 << 15
	opcodes         = 1 << 12 // the number of combinations of byte, map and prefix
)

func digit(n Opcode) Opcode { return hasDigit | n<<12 }

// Map returns 0 for the one-byte map, and 1, 2 and 3 for 0F, 0F38 and 0F3A.
func (o Opcode) Map() uint8 { return uint8(o >> 8 & 3) }

// Prefix returns 0 for no prefix, and 1, 2 and 3 for 66, F3 and F2.
func (o Opcode) Prefix() uint8 { return uint8(o >> 10 & 3) }

// Digit returns what the reg field must hold, if it is part of the opcode.
func (o Opcode) Digit() (uint8, bool) { return uint8(o >> 12 & 7), o&hasDigit != 0 }

// Traits says which encodings and operands a form has.
type Traits uint32

// The traits. W must be 0 unless one of the first three says otherwise.
const (
	sized  Traits = 1 << iota // W chooses between 32 and 64 bits
	w1                        // W is 1
	evexW1                    // W is 1 under EVEX

	bare    // there is no ModRM byte
	plusReg // the opcode's low three bits are a register
	plusCC  // the opcode's low four bits are a condition
	regOnly // r/m is a register
	memOnly // r/m is memory
	byteReg // reg is a byte register
	byteRM  // r/m, if a register, is a byte register
	maskReg // reg is K1
	maskRM  // r/m is K1

	imm8
	imm16
	imm32
	immSized // the immediate has the operand's size
	relative // the immediate is a distance

	l128 // a form with a length is SSE on the baseline, and VEX or EVEX above it
	l256
	l512
	scalar  // it works on one lane
	vexOnly // VEX even though it needs AVX-512
	useV    // VEX and EVEX have an operand in vvvv

	mayMask  // it may be under {k1}
	mustMask // it is under {k1}
	zeroes   // it has {z}

	// Floats marks a form that obeys MXCSR or sets its flags.
	Floats
	unaligned // a packed form whose SSE encoding takes any address

	packed = l128 | l256 | l512
)

// Action is what a form does, in the terms of its operands: reg, v (which
// is reg in an SSE encoding), r/m and the immediate.
type Action uint8

// The actions on general registers.
const (
	Move       Action = iota // reg = r/m
	MoveTo                   // r/m = reg, cut to Lane if there is one
	MoveImm                  // r/m = imm, likewise
	Extend                   // reg = Op of the Lane in r/m
	Address                  // reg = the address of r/m
	Exchange                 // reg and r/m change places
	Arith                    // reg = reg Op r/m
	ArithTo                  // r/m = r/m Op reg, on Lane if there is one
	ArithImm                 // r/m = r/m Op imm, likewise
	Compare                  // the flags of reg Op r/m, where Op is Sub or And
	CompareTo                // the flags of r/m Op reg
	CompareImm               // the flags of r/m Op imm
	MulImm                   // reg = r/m * imm
	Unary                    // r/m = Op r/m
	Count                    // reg = Op r/m
	MulWide                  // RDX:RAX = RAX * r/m
	MulHalves                // v, and then reg = the lower and the upper half of RDX * r/m
	Prefetch                 // nothing, whatever the address of r/m
	Divide                   // RAX, RDX = the quotient and remainder of RDX:RAX by r/m
	SignFill                 // RDX = the sign of RAX
	ShiftImm                 // r/m = r/m Op imm
	ShiftCL                  // r/m = r/m Op CL
	ShiftV                   // reg = r/m Op v
	RotateImm                // reg = r/m rotated right by imm
	BitField                 // reg = the bits of r/m whose start and number are the low bytes of v
	AndNot                   // reg = r/m &^ v
	Carry                    // reg = reg Op (r/m + the carry flag)
	CarryImm                 // r/m = r/m Op (imm + the carry flag)
	SetIf                    // the byte r/m = whether the condition holds
	MoveIf                   // reg = r/m if the condition holds
)

// The transfers of control.
const (
	Jump Action = iota + MoveIf + 1
	JumpIf
	JumpIndirect
	Call
	CallIndirect
	Return
)

// The actions on vector registers. They work on one lane if the form is scalar.
const (
	Load          Action = iota + Return + 1 // reg = r/m
	Store                                    // r/m = reg
	FromGeneral                              // reg = the general register r/m
	ToGeneral                                // the general register r/m = reg
	Lanes                                    // reg = v Op r/m
	LanesUnary                               // reg = Op r/m
	MulAdd                                   // reg = v * r/m + reg, rounded once
	Bitwise                                  // reg = v Op r/m, on the whole register
	Round                                    // reg = r/m rounded as imm says
	CompareFloat                             // the flags of comparing reg with r/m
	MaskFloat                                // reg = the mask of v and r/m by the predicate imm
	MaskEq                                   // reg = the mask of v = r/m
	MaskGt                                   // reg = the mask of v > r/m
	MaskSigned                               // K1 = the signed predicate imm of v and r/m
	MaskUnsigned                             // K1 = the unsigned predicate imm of v and r/m
	IntToFloat                               // reg = the general r/m, converted
	FloatToInt                               // the general reg = r/m, converted
	Convert                                  // reg = r/m, converted by Op from lanes of From
	NarrowTo                                 // r/m = reg, narrowed from lanes of From
	ShiftLanes                               // v = r/m Op imm; in SSE, r/m = r/m Op imm
	ShiftEach                                // reg = v Op r/m, saturating the counts
	Shuffle                                  // reg = the lanes of v and r/m that imm picks
	Permute                                  // reg = the lanes of r/m that those of v name
	Zip                                      // reg = the lanes of the low eight bytes of v and r/m in turn
	SplatImm                                 // reg = the first lane of r/m in every lane, 32 or 64 bits as imm says
	Splat                                    // reg = the first Lane of r/m in every lane
	UpperHalf                                // r/m = the upper half of reg
	Signs                                    // the general reg, or K1, = the top bit of each lane of r/m
	FromMask                                 // reg = all bits of each lane from K1
	MaskToGeneral                            // the general reg = K1
	Blend                                    // reg = r/m where the mask is set, else v; the mask is K1 or named by imm
	LoadMasked                               // reg = r/m where the mask is set, else zero; the mask is K1 or v
	StoreMasked                              // r/m = reg where the mask is set
)

// Transfers reports whether the action is a transfer of control.
func (a Action) Transfers() bool { return Jump <= a && a <= Return }

// Encoding is a family of encodings.
type Encoding uint8

// The encodings.
const (
	Legacy Encoding = iota
	VEX
	EVEX
	numEncodings
)

// Has reports whether the form exists in an encoding.
func (f *Form) Has(e Encoding) bool {
	vector := f.Traits&packed != 0
	switch e {
	case Legacy:
		return !vector || f.Needs == x64target.Baseline
	case VEX:
		return f.Traits&(l128|l256) != 0 && !f.evexOnly()
	}
	return f.Traits&l512 != 0 || f.evexOnly()
}

func (f *Form) evexOnly() bool { return f.Needs == x64target.AVX512 && f.Traits&vexOnly == 0 }

// Scalar reports whether a vector form works on one lane.
func (f *Form) Scalar() bool { return f.Traits&scalar != 0 }

// WritesMask reports whether the form's result is K1.
func (f *Form) WritesMask() bool { return f.Traits&maskReg != 0 }

// UsesV reports whether the form has an operand in vvvv.
func (f *Form) UsesV() bool { return f.Traits&useV != 0 }
