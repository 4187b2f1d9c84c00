package interp

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// The interpreter runs a register code. Each word of each value has a register
// in its function's frame, which is a run of words on one stack:
//
//	return address | parameters, and later results | temporaries | constants | values
//
// A callee's frame starts where its caller's ends, so a caller moves arguments
// just past its own frame and finds results there. Scratch has addresses, so it
// lives apart, in memory that never moves.

// A register is the index of a word in a frame.
type register = int32

const (
	returnWord register = 0
	firstWord  register = 1
)

// haltPC is the address of the instruction that the first function returns to.
const haltPC = 0

// unparkPC is that of the instruction that the frame at the bottom of the stack returns to if its callers are parked.
const unparkPC = 1

type opcode uint8

// Unless it says otherwise, an instruction sets register a from registers b and c.
// Jumps lead to the address e; conditional ones to e if they hold and else to d.
const (
	move     opcode = iota
	constant        // the bits d and e
	address         // of byte e of the constant data
	choose          // b if register d holds, else c

	add
	sub
	mul
	divSigned
	divUnsigned
	remSigned
	remUnsigned
	addChecked
	subChecked
	and
	or
	xor
	shl
	shrSigned
	shrUnsigned
	wrapSigned   // drops the top e bits
	wrapUnsigned //
	minSigned
	maxSigned

	add64
	sub64
	mul64
	div64
	sqrt64
	add32
	sub32
	mul32
	div32
	widenFloat
	intToFloat
	floatToInt

	// The relations, as values and then as conditional jumps, in one order.
	eq
	ne
	ltSigned
	leSigned
	ltUnsigned
	leUnsigned
	eqFloat
	neFloat
	ltFloat
	leFloat
	ifEq
	ifNe
	ifLtSigned
	ifLeSigned
	ifLtUnsigned
	ifLeUnsigned
	ifEqFloat
	ifNeFloat
	ifLtFloat
	ifLeFloat

	// These trap if the address b is nil, and reach e bytes past it. A store reads a.
	field
	load8
	load16
	load32
	load64
	store8
	store16
	store32
	store64
	storePointer // with a write barrier
	loadPointer  // of c elements of d bytes, which become a root

	// These trap unless c is below the length in register d, and reach element c of those at b.
	index // of elements of e bytes
	loadAt8
	loadAt16
	loadAt32
	loadAt64
	storeAt8
	storeAt16
	storeAt32
	storeAt64

	needAtMost // traps if b is above c
	needCount  // traps if b is negative
	needType   // traps unless b is c
	fuel       // uses up the units d and e

	ifTrue
	jump
	loop  // a jump that counts as work
	table // jumps by b through tables[e]
	call  // from a frame of d registers
	enter // sets up the frame of funcs[d]
	leave

	// The rest are carried out by machine.step.
	halt
	evaluate // the scalar op of the instruction
	search   // as table, by binary search
	count    // edge e of the profile
	release  // gives back the scratch of the frame
	reserve  // takes it again, for funcs[d]
	unpark
	zeroMemory     // the c elements of e bytes at b
	copyMemory     // c elements of e bytes from b to the address d
	compareBytes   // the views b and c, or tests them for equality
	compareExtents // whether the views b and c, of the instruction's kinds and elements of d and e bytes, are apart
	loadBytes      // of the instruction's kind and order at b
	storeBytes
	callHost     // Hosts[e], with the d words at b and the c results after them
	callMath     // op.Math(e) of b, c and d
	evaluateWide // op of b, c and d
	raise        // raises[e], with the words at b

	// These are carried out by machine.onHeap. Where they name a type, it is types[e].
	holdPointer // makes a root of the d bytes at b
	atomicOp    // of the instruction's op and kind, at b, with the operands c and d
	concatenate // the c pairs of an address and a length from register b on
	assert
	equalAny
	newObject
	newScratch    // as newObject, but free of charge
	newSlice      // of length b and capacity c
	growSlice     // b by c elements
	clearPointers // as zeroMemory, with write barriers
	copyPointers  // as copyMemory, with write barriers

	numOpcodes
)

// faults holds what it means that an opcode could not go on.
var faults = func() (table [numOpcodes]op.Fault) {
	for code := field; code <= loadPointer; code++ {
		table[code] = op.NilRef
	}
	for code := index; code <= needAtMost; code++ {
		table[code] = op.Bounds
	}
	table[needCount], table[needType], table[fuel] = op.NegativeShift, op.WrongType, op.OutOfFuel
	return table
}()

type instr struct {
	code opcode
	// What op.Eval needs, for evaluate and for the cases that a faster opcode leaves to it.
	op          op.Op
	kind, other op.Kind

	a, b, c, d, e int32
}

func (in *instr) bits() uint64 { return uint64(uint32(in.d)) | uint64(in.e)<<32 }

func withBits(in instr, bits uint64) instr {
	in.d, in.e = int32(bits), int32(bits>>32)
	return in
}

// code is a translated program.
type code struct {
	src       *core.Program
	instrs    []instr
	positions []core.Pos // of each instruction
	funcs     []function
	tables    []jumpTable
	raises    []raiseSite
	types     []heapType
	maxReach  int                        // of any function
	frames    int64                      // the bytes in one frame of each function, with its scratch
	callSites func() map[int32]*callSite // by return address; only a deep run asks
}

type function struct {
	entry           int32
	params, results int // in words
	reach           int // the registers of its frame, and those past it that it uses
	constants       []uint64
	firstConstant   register
	scratch         int      // in words
	scratchAt       register // holds its address, and the next register the mark to release
	safePoints      map[place]safePoint
}

type place struct {
	block core.BlockID
	instr int
}

type safePoint struct {
	pc    int32
	state []register
}

// A jumpTable leads from cases[i], or from low+i if there are no cases, to targets[i].
type jumpTable struct {
	low       uint64
	cases     []uint64 // sorted
	targets   []int32
	otherwise int32
}

type raiseSite struct {
	end   *core.End
	types []*core.Type
}
