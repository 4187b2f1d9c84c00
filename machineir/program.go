// Package machineir, for tools that drive one stage of the compiler, is the flat intermediate form between Core
// and machine code: static single assignment on machine words, with typed pointers and explicit checks and polls.
// It is what the optimizer transforms, and what the validator shows that an image's bytes compute.
//
// This package holds the data structure with its checker, text form and hash.
package machineir

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Program is everything that goes into one image.
//
// Funcs[0] is the entry, which nothing calls. It takes up to abi.EntryWords I64 or Ptr
// parameters and has no results: it reads further words from the context and
// stores its results there. Other functions take and give at most abi.CallInts
// integers and pointers, and abi.CallFloats floats.
type Program struct {
	Funcs     []*Func
	Traps     []Trap
	Exits     []ExitCall
	Shapes    []Shape
	Patterns  []string // the bytes of constant vectors whose lanes differ
	Data      core.Segment
	Transfer  int // the number of words in the context's transfer area
	Positions core.Positions
	Heap

	// Arguments is for the optimizer, and is in neither the text nor the hash.
	Arguments []Argument

	// The rest is for the proof of safety, and is in neither the text nor the hash.
	// It takes the types of all that Go and the code exchange from Entries and Source.
	Entries   []Signature
	Source    *core.Program
	Hints     []*core.Type // see Hint
	AsLowered bool         // whether no pass has parted the words of a view
}

// A Signature is the types of an entry's parameters and results.
type Signature struct{ Params, Results []*core.Type }

// Trap is a way to fail. Its position is that of the instruction that raises it.
type Trap struct {
	Fault  op.Fault
	Format string       // as in core.End
	Args   []*core.Type // their words are in the transfer area
	// Bounds, if it has a form, says that the first two words of the transfer area hold the numbers of a bounds check.
	// A Check that raises such a trap puts its own operands there.
	Bounds core.BoundsCheck
}

// Reports says whether an instruction is a Check that leaves its operands for its trap.
func (p *Program) Reports(in *Instr) bool {
	return in.Op == Check && p.Traps[in.Imm].Bounds.Form != core.NoBounds
}

// ExitKind is what Go does for an Exit instruction.
type ExitKind uint8

// The kinds of exit. Operands and results are words in Core's canonical bits.
const (
	HostExit  ExitKind = iota // call the Core program's Hosts[Index]; it may read and write any memory
	MathExit                  // compute op.Math(Index); it touches no memory
	DeoptExit                 // interpret the rest of the Core program's Funcs[Index] from a safe point
	HeapExit                  // do Service to values of Types[Index]
)

// ExitCall describes one exit to Go.
type ExitCall struct {
	Kind  ExitKind
	Index int
	Block core.BlockID // where a DeoptExit's safe point is
	Instr int

	Service Service // of a HeapExit
	Other   int     // the second type that it names, if any
}

// Value indexes Func.Instrs: an instruction stands for the value that it defines.
type Value int32

// NoValue is no value: entry 0 of Func.Instrs is never used.
const NoValue Value = 0

// BlockID indexes Func.Blocks.
type BlockID int32

// Func is a function. It starts at block 0, which takes its parameters and which no edge enters.
type Func struct {
	Name    string
	Results []Type
	Instrs  []Instr
	Blocks  []Block
	Slots   []Slot
	// Implements is MemZero or MemMove if the function is what that op is legalized to, and otherwise Nop.
	Implements Op

	spare      []Value // backs operand lists
	spareEdges []Edge  // and lists of edges
}

// Slot is scratch memory in a function's frame, aligned to 8 bytes. It holds nothing until written.
type Slot struct {
	Size int64
	Type int // 1 + its index in Program.Types, if it holds pointers and the program is managed
	// Of is the type that it was made for. Only the proof of safety reads it.
	Of *core.Type
}

// Memory says what a load or store may touch.
type Memory uint8

// The classes of memory. A MemZero or MemMove is Plain if its bytes hold no pointer, and otherwise Pointers.
const (
	Plain    Memory = iota // anything but a view's words
	ViewWord               // a view's address, length or capacity, or a word of an interface
	Constant               // constant data, which never changes
	Pointers               // a run of bytes that holds pointers, perhaps among other words, or a part of such a run
	Atomic                 // of the Load that a LoadAtomic is legalized to, which must run where it stands
)

// Instr is an instruction or a block parameter.
type Instr struct {
	Op     Op
	Type   Type // Void if it defines nothing
	Cond   Cond
	Memory Memory
	Block  BlockID
	Pos    core.Pos
	View   View    // of an op that Addresses memory
	Shape  ShapeID // of a pointer that comes from Go
	Imm    int64
	Args   []Value
}

// Block is a run of instructions and the transfer that ends it.
type Block struct {
	Params []Value
	Code   []Value
	End    End
	Cold   bool // whether it is expected almost never to run
	// Loop names, for the optimizer's report, the innermost loop that the block was in before loops were transformed.
	// It may be zero, and has no bearing on the code.
	Loop core.Pos
}

// EndKind is the kind of transfer that ends a block.
type EndKind uint8

// The transfers.
const (
	Dead     EndKind = iota // of a block that nothing reaches, and that holds nothing
	Jump                    // to Edges[0]
	Branch                  // to Edges[0] if Cond holds of Args[0] and Args[1], else to Edges[1]
	Switch                  // to Edges[i] if the integer Args[0] is Cases[i], else to the last edge
	Table                   // to Edges[Args[0]], where that I64 must be in range
	Return                  // with Args as the results
	TailCall                // to Funcs[Imm] with Args
	Raise                   // Traps[Imm]
)

// End is the transfer that ends a block.
type End struct {
	Kind  EndKind
	Cond  Cond
	Pos   core.Pos
	Imm   int64
	Args  []Value
	Edges []Edge
	Cases []int64 // distinct, as Type.Wrap gives them
}

// Edge passes values to a block's parameters, all at once.
type Edge struct {
	To    BlockID
	Count uint32 // as in core.Edge
	Args  []Value
}

// Features is what the optimizer may assume of the processor.
type Features struct {
	VectorBytes int // 16, 32 or 64; 0 keeps all code scalar
}

// CountsZeros reports whether Clz and Ctz are one instruction each.
func (f Features) CountsZeros() bool { return f.VectorBytes >= 32 }
