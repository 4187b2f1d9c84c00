package asm

import "slices"

// Op names a row of the instruction table.
type Op uint16

// Layout says which operands a form has and where they are encoded.
type Layout uint8

// The layouts.
const (
	Directive Layout = iota // no encoding of its own: the allocator or the emitter expands it
	Bare                    // no operands
	DstB                    // reg = Dst, r/m = B
	DstAB                   // reg = Dst, r/m = B; vvvv = A, or without VEX Dst is A
	AB                      // reg = A, r/m = B
	CAB                     // reg = C, vvvv = A, r/m = B
	ACB                     // reg = A, which is Dst; vvvv = C, r/m = B
	DstFromA                // r/m = Dst, reg = A
	OnlyB                   // r/m = B, reg = Ext
	DstA                    // r/m = A, reg = Ext; vvvv = Dst, or without VEX Dst is A
	OnlyDst                 // r/m = Dst, reg = Ext
	InOpcode                // Dst is added to the opcode
	Self                    // Dst is every operand
)

// Traits says how a form is encoded and what it does besides computing Dst.
type Traits uint32

// The traits.
const (
	Sized       Traits = 1 << iota // Size 8 sets W, and Size 2 adds the prefix 66
	W1                             // W is always set
	EvexW1                         // W is set in the EVEX encoding
	Scalar                         // Size 4 or 8 gives the prefix f3 or f2
	Packed                         // Size 32 or 64 gives the vector length
	SSE                            // has a legacy encoding, used on the baseline, and a VEX one
	VEX                            // has no legacy encoding
	EVEX                           // has only the EVEX encoding
	Zeroing                        // a write mask clears the other lanes
	ByteRM                         // r/m is a byte register
	ByteReg                        // reg is a byte register
	HasCond                        // Cond is added to the opcode, and the flags are read
	ReadsCarry                     // the carry flag is an operand
	Commutes                       // A and B may change places; with HasCond that negates Cond
	Overwrites                     // Dst is A in every encoding
	RegisterB                      // B may not be taken from the spill area
	Accumulates                    // A is in RAX, and RAX and RDX are overwritten; Dst is set to one of them beforehand, and any C is in RDX
	CountInCL                      // C is in RCX
	Compares                       // sets the flags and nothing else
	Calls                          // keeps no allocatable register
)

// Immediate is the kind of a form's last field.
type Immediate uint8

// The kinds of immediate.
const (
	NoImm     Immediate = iota
	Imm8                //
	ImmFull             // of Size bytes, but at most 4
	ImmShort            // one byte with the opcode's bit 1 set if that holds it, else four
	ImmOfSize           // of Size bytes
	ImmReg              // operand C, in the upper half of a byte
)

// The opcode maps.
const (
	Map0F = 1 + iota
	Map0F38
	Map0F3A
)

// Form is a row of the instruction table.
type Form struct {
	Name   string
	Layout Layout
	Prefix byte // 0, 0x66, 0xf3 or 0xf2
	Map    byte
	Opcode byte
	Ext    byte // the reg field, where no operand is in it
	Imm    Immediate
	Traits Traits
}

var forms = slices.Concat(scalarForms[:], vectorForms[:])

// Form returns the op's row, which callers must not change.
func (o Op) Form() *Form { return &forms[o] }

func (o Op) String() string { return forms[o].Name }

// Is reports whether the form has any of the traits.
func (f *Form) Is(t Traits) bool { return f.Traits&t != 0 }

func (f *Form) usesVEX(avx bool) bool { return f.Is(VEX|EVEX) || avx && f.Is(SSE) }

// TwoAddress reports whether Dst must be the register of A.
func (f *Form) TwoAddress(avx bool) bool {
	return f.Is(Overwrites) || (f.Layout == DstAB || f.Layout == DstA) && !f.usesVEX(avx)
}
