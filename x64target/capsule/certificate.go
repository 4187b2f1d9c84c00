package capsule

import (
	"strconv"

	"github.com/residua/residua/machineir"
)

// Certificate says where the code keeps each value between blocks. The validator
// takes it as a claim to check, never as a fact.
type Certificate struct {
	Funcs []Frame // one for each function of the program
}

// Frame is the certificate of one function. Offsets count up from RSP as it is after the prologue.
type Frame struct {
	Size  int32   // what the prologue takes from RSP: a multiple of 8
	Slots []int32 // the offset of each of the function's Slots; they lie at or above Spills
	// Spills is the size of the area at offset 0 that holds values. Only loads
	// and stores at a fixed offset from RSP reach it.
	Spills int32
	// Maps[MapAt[b]:MapAt[b+1]] says what holds at the label of block b. A value
	// may be in several places, and a parameter that nothing uses may be in none.
	// The map of block 0 is empty: its parameters are where the convention puts them.
	MapAt []int32
	Maps  []Holding
	Homes []Home // in order of Offset
}

// Map returns what holds at the label of a block.
func (f *Frame) Map(b machineir.BlockID) []Holding { return f.Maps[f.MapAt[b]:f.MapAt[b+1]] }

// Holding says that a place holds a value: a parameter of the block, one defined
// in a strict dominator, or one that has no operands.
type Holding struct {
	Value machineir.Value
	Place Place
}

// Home says that a place in the spill area holds a value at the label of every
// block that Block strictly dominates, so that their maps need not repeat it.
// The value is defined in Block or in a dominator of it. No two homes overlap.
type Home struct {
	Value  machineir.Value
	Block  machineir.BlockID
	Offset int32
}

// Place is a register, or an offset in the spill area. A value there takes its
// type's size, rounded up to 8 bytes, and its offset is a multiple of 8.
type Place int32

// The first place of each kind. Registers follow in the processor's numbering, and offsets byte by byte.
const (
	General Place = 0
	Vector  Place = 16
	Mask    Place = 48
	Stack   Place = 64
)

func (p Place) String() string {
	switch {
	case p >= Stack:
		return "[rsp+" + strconv.Itoa(int(p-Stack)) + "]"
	case p >= Mask:
		return "k" + strconv.Itoa(int(p-Mask))
	case p >= Vector:
		return "xmm" + strconv.Itoa(int(p-Vector))
	case p >= 8 || p < General:
		return "r" + strconv.Itoa(int(p))
	}
	return [...]string{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}[p]
}
