// Package capsule, for tools that drive one stage of the compiler, holds what the code generator
// hands to the composer, and what both hand to the validator: unlinked code in two sealed capsules,
// the certificate that says where values are, and the composed image.
//
// It is plain data. Nothing here is trusted, and nothing here can be run.
// docs/machine-code.md gives the layout and the instructions.
package capsule

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
)

// Set is the code of one program.
type Set struct {
	Target   x64target.Target
	Policy   seal.Version
	Envelope Envelope
	// Body lists every fragment of the image in the order of the layout. Those
	// of kind Transition and the terminals have no bytes in it.
	Body Capsule
	// Transitions has one fragment for each Transition of the body, in the same
	// order and with the same Func, Block and Index.
	Transitions Capsule
	Certificate Certificate
}

// Envelope says which parts the entry, return and trap terminals of the executable image have.
type Envelope struct {
	ArgWords uint8 // the entry's parameters; the context pointer follows them
	Saves    bool  // keeps the registers that System V callers rely on
	Floats   bool  // sets MXCSR and restores it
	Polls    bool  // R14 is the poll counter
	Traps    bool  // has a trap terminal
	Wide     bool  // clears the upper halves of the vector registers on leaving
}

// Capsule is a run of fragments whose relative fields are still zero.
type Capsule struct {
	Code      []byte // the fragments' bytes, one after another
	Fragments []Fragment
	Fixups    []Fixup // in order of At
	Seal      seal.Hash
}

// Kind says what owns a fragment.
type Kind uint8

// The kinds of fragment. Func, Block and Index are zero unless they are named here.
const (
	EntryTerminal  Kind = iota // the first fragment
	Prologue                   // of Func; calls go to its start. It is empty if the frame is
	Label                      // the start of Block of Func; always empty
	Site                       // the code of instruction Index of Block, or of its end if Index is 0; never empty
	Transition                 // the moves and the jump of edge Index of Block; never empty
	YieldStub                  // of the Poll, or StackCheck in an image that polls, that is instruction Index of Block
	TrapExit                   // of the Check, or any other StackCheck, that is instruction Index of Block
	Padding                    // no-operation instructions in code, INT3 in data; never empty
	ReturnTerminal             //
	TrapTerminal               //
	Table                      // the jump table that ends Block of Func
	Constant                   // a float or vector that code loads
	NumKinds
)

var kindNames = [NumKinds]string{
	"entry terminal", "prologue", "label", "site", "transition", "yield stub", "trap exit",
	"padding", "return terminal", "trap terminal", "table", "constant",
}

func (k Kind) String() string {
	if k >= NumKinds {
		return "unknown fragment"
	}
	return kindNames[k]
}

// IsTerminal reports whether the composer supplies the fragment's bytes.
func (k Kind) IsTerminal() bool {
	return k == EntryTerminal || k == ReturnTerminal || k == TrapTerminal
}

// IsFrontier reports whether the fragment is code or filler at a boundary between blocks.
func (k Kind) IsFrontier() bool {
	return k == Prologue || k == YieldStub || k == TrapExit || k == Padding
}

// Fragment is a run of bytes with one owner.
type Fragment struct {
	Kind Kind
	// Stops is whether its last instruction, in this capsule, is a jump, a
	// return or the call of the trap terminal.
	Stops bool
	Func  int32
	Block machineir.BlockID
	Index int32
	Size  int32
}

// Link says what a relative field is part of.
type Link uint8

// The links. All but Address are edges of the control-flow graph.
const (
	Jump    Link = iota // JMP
	Branch              // Jcc
	Call                // CALL
	Case                // an entry of a jump table
	Address             // a RIP-relative operand
	NumLinks
)

// Fixup is a field that is to hold the distance to the start of a fragment.
type Fixup struct {
	Link   Link
	Width  uint8 // 1 or 4 bytes
	At     int32 // the field's offset in the capsule
	Base   int32 // the offset that the distance counts from: the end of the instruction, or the start of the table
	Target int32 // an index of Body.Fragments
}
