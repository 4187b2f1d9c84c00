package x86

// Reg is a register's number in the processor's encoding.
type Reg uint8

// The general registers, and what a memory operand may have in place of one.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	None
	RIP
)

// CC is a condition on the flags. Each is next to its negation.
type CC uint8

// The conditions.
const (
	O CC = iota
	NO
	B
	AE
	E
	NE
	BE
	A
	S
	NS
	P
	NP
	L
	GE
	LE
	G
)

// Instr is a decoded instruction.
type Instr struct {
	*Form
	Encoding Encoding
	Len      uint8
	Size     uint8 // of a general operand: 4, or 8 if W is set
	Length   uint8 // of a vector operand: 16, 32 or 64
	CC       CC
	Masked   bool // whether it is under {k1}

	Reg Reg
	V   Reg // the register in vvvv; in a legacy encoding, Reg
	RM  Reg // None if the operand is memory

	Base, Index Reg
	Scale       uint8 // the index is shifted left by it
	Disp        int32
	Imm         int64 // sign-extended

	// Field and Width locate the bytes that hold a distance from the
	// instruction's end, if Width is not zero.
	Field, Width uint8
	// Target is for the caller to note what that distance leads to.
	Target int32
}

// InMemory reports whether the r/m operand is memory.
func (in *Instr) InMemory() bool { return in.RM == None }

// At reports whether the r/m operand is memory at a fixed distance from base.
func (in *Instr) At(base Reg) bool { return in.RM == None && in.Base == base && in.Index == None }

// NeedsAlignment reports whether the instruction faults unless its memory operand is aligned to 16 bytes.
func (in *Instr) NeedsAlignment() bool {
	return in.Encoding == Legacy && in.Traits&packed != 0 && in.Traits&unaligned == 0 && !in.Scalar()
}
