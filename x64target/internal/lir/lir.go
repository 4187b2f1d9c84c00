// Package lir is a function between instruction selection and register
// allocation: x86-64 instructions on virtual registers, in the blocks and with
// the edges of its Machine IR.
package lir

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
)

// VReg is a virtual register, defined once. It has the number of the Machine IR
// value that it holds; higher numbers are temporaries, which stay within a block.
type VReg = machineir.Value

// Inst is an instruction. The allocator fills in the register of each operand
// that names a virtual register; the others stay as selection set them.
type Inst struct {
	asm.Inst
	Def  VReg
	Uses [asm.NumInputs]VReg
	// Dies has bit i set if Uses[i] is not needed afterwards. The allocator sets it.
	Dies uint8
	// KeepsFlags says that a later instruction reads flags that an earlier one set.
	KeepsFlags bool
}

// Value describes a virtual register.
type Value struct {
	Class asm.Class
	Size  uint8 // in bytes; 0 if no instruction needs the value in a register
	// Remat, if not 0, indexes the instruction of Func.Remats that makes the
	// value from nothing. Such a value has no definition and is never spilled.
	Remat int32
}

// Span is a range of a list of instructions.
type Span struct{ From, To int32 }

// Func is a function after selection.
type Func struct {
	IR     *machineir.Func
	Insts  []Inst // block after block, in the order of the layout
	Blocks []Span
	Values []Value
	Remats []asm.Inst
	Slots  []int32 // the offset of each slot from the first
	// SlotBytes is the size of all slots.
	SlotBytes int32
}

// Code returns the instructions of a block.
func (f *Func) Code(b machineir.BlockID) []Inst { return f.Insts[f.Blocks[b].From:f.Blocks[b].To] }

// Constant is the bytes of a float or vector that code loads.
type Constant struct {
	Size  uint8
	Bytes [64]byte
}

// Pool numbers the distinct constants of a program.
type Pool struct {
	List  []Constant
	index map[Constant]int32
}

// Reset empties the pool.
func (p *Pool) Reset() {
	const large = 256 // clearing a map takes as long as it has ever been
	if len(p.List) > large {
		p.index = nil
	}
	p.List = p.List[:0]
	clear(p.index)
}

// Add returns the number of a constant.
func (p *Pool) Add(c Constant) int32 {
	i, ok := p.index[c]
	if !ok {
		if p.index == nil {
			p.index = make(map[Constant]int32)
		}
		i = int32(len(p.List))
		p.List, p.index[c] = append(p.List, c), i
	}
	return i
}
