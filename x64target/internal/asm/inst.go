// Package asm describes x86-64 instructions in one table and encodes them from it.
package asm

import (
	"math/bits"

	"github.com/residua/residua/x64target/capsule"
)

// Reg is a register, or one of a few markers that stand in for one.
type Reg uint8

// The markers and registers. The low bits of a register are its number in an encoding.
const (
	None   Reg = iota
	Memory     // as operand B: the operand is in memory
	Slots      // as Base: the start of the frame's slots
	Spill      // as Base: the place in the spill area of virtual register Ref
	Pool       // as Base: constant Ref, relative to RIP
	Cases      // as Base: the block's jump table, relative to RIP

	K0      Reg = 8
	X0      Reg = 32
	NumRegs     = 64
)

// The general registers.
const (
	RAX Reg = 16 + iota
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

	Context     = R15
	PollCounter = R14
)

// IntArg returns the register of integer argument or result i.
func IntArg(i int) Reg { return intArgs[i] }

var intArgs = [...]Reg{RDI, RSI, RDX, RCX, R8, R9, R10, R11}

// Class is a kind of register that values are kept in.
type Class uint8

// The classes.
const (
	General Class = iota
	Vector
	NumClasses
)

// Class returns the class of a general or vector register.
func (r Reg) Class() Class { return Class(r >> 5 & 1) }

// number returns the register's number within its class; that of a marker is 0.
func (r Reg) number() byte { return byte(r) & numberMasks[r>>3&7] }

var numberMasks = [8]byte{0, 7, 15, 15, 31, 31, 31, 31}

// Place returns a general or vector register as a certificate names it.
func (r Reg) Place() capsule.Place {
	return capsule.General + capsule.Place(r-RAX) // The vector registers follow the general ones in both.
}

// Set is a set of registers.
type Set uint64

// Set returns the set that holds only r.
func (r Reg) Set() Set { return 1 << (r & 63) }

// Has reports whether r is in the set.
func (s Set) Has(r Reg) bool { return s&r.Set() != 0 }

// First returns the lowest register of a set that is not empty.
func (s Set) First() Reg { return Reg(bits.TrailingZeros64(uint64(s)) & 63) }

// Len returns the number of registers in the set.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// Cond is a condition code. Each differs from its negation in the lowest bit.
type Cond uint8

// The condition codes.
const (
	Overflow     Cond = 0x0
	Below        Cond = 0x2
	AboveOrEqual Cond = 0x3
	Equal        Cond = 0x4
	NotEqual     Cond = 0x5
	BelowOrEqual Cond = 0x6
	Above        Cond = 0x7
	Sign         Cond = 0x8
	Less         Cond = 0xc
	GreaterEqual Cond = 0xd
	LessOrEqual  Cond = 0xe
	Greater      Cond = 0xf
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// The inputs of an instruction, which index Inst.In. The form's Layout says where A and B are encoded.
const (
	A     = iota // the first source, which a two-address form overwrites
	B            // the source that may be in memory
	C            // a third source: named by the immediate byte, or CL
	K            // the EVEX write mask
	Base         // of the memory operand
	Index        //
	NumInputs
)

// Inst is one instruction.
type Inst struct {
	Op    Op
	Size  uint8 // of the operands in bytes: the integer or float, or the whole vector
	Cond  Cond
	Dst   Reg
	In    [NumInputs]Reg
	Scale uint8 // the power of two that multiplies the index
	Disp  int32
	Imm   int64
	Ref   int32 // what a marker in Base, or a directive, refers to
	Site  int32 // the Machine IR instruction that it belongs to, or 0 for the block's end
}

// At makes operand B the memory at base+disp.
func (in Inst) At(base Reg, disp int32) Inst {
	in.In[B], in.In[Base], in.Disp = Memory, base, disp
	return in
}

// Move returns the instruction that copies size bytes between two registers of one class.
func Move(dst, src Reg, size uint8) Inst {
	in := Inst{Op: [NumClasses]Op{Mov, MovAps}[dst.Class()], Size: size, Dst: dst}
	in.In[B] = src
	return in
}

// LoadOp returns the op that loads size bytes into a register of a class.
func LoadOp(c Class, size uint8) Op {
	if c == Vector && size >= 16 {
		return LoadVector
	}
	return [NumClasses]Op{Mov, LoadFloat}[c]
}

// StoreOp returns the op that stores size bytes from a register of a class.
func StoreOp(c Class, size uint8) Op {
	switch {
	case c == Vector && size >= 16:
		return StoreVector
	case size == 1:
		return Store8
	}
	return [NumClasses]Op{Store, StoreFloat}[c]
}
