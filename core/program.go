// Package core, for all users, is Residua's input language: first-order, typed, and in static single assignment
// form, with blocks that take parameters.
//
// This package holds the types and the program's data structure, with its
// checker, text form and hash. Programs come from the builder, from Go source
// (package gosrc) or from text. A checked program is not changed again: each
// stage that transforms one returns another.
package core

import (
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// Program is a set of functions with all that they refer to.
type Program struct {
	Funcs     []*Func
	Hosts     []Host
	Data      []Data
	Errors    []Sentinel // the values of type Error, from 1
	Externs   []Extern
	Concretes []Concrete
	Positions Positions
	// Bodies names the source functions that a front end compiled, inlined or ran to make
	// the program, so that a grant for one can be refused. The text and the hash leave it out.
	Bodies []string
}

// Extern declares a Go value that the embedder binds by name, such as the address of a variable.
type Extern struct {
	Name string
	Type *Type
}

// Concrete declares a type that the program puts in an interface, or tests one for.
// Its name is its identity: namesakes are one type in different interfaces.
type Concrete struct {
	Name string
	Type *Type // its layout
	In   *Type // the interface
}

// HostKind says where the Go function behind a host declaration comes from.
type HostKind uint8

// The kinds of host function. The last two trap if their first argument is nil.
const (
	Granted HostKind = iota // the embedder supplies it under its name
	Method                  // it is the method of that name of the first argument, an interface
	Apply                   // it is the first argument, an opaque value that is a Go function
)

// Host declares a function of Go's.
type Host struct {
	Name string
	Kind HostKind
	// Keeps says that a granted function may hold on to the views that it is given. Otherwise they are only lent.
	Keeps   bool
	Params  []*Type
	Results []*Type
	// ParamNames and ResultNames are as [Func.ResultNames].
	ParamNames, ResultNames []string
}

// mayKeep reports whether views that are passed to the function may outlive the call, and so must not be of scratch.
func (h *Host) mayKeep() bool {
	return h.Keeps || h.Kind != Granted || slices.ContainsFunc(h.Results, func(t *Type) bool {
		return slices.ContainsFunc(t.appendSlots(nil, 0), func(s slot) bool { return s.view.kind != op.String })
	})
}

// Data is one object of constant data. Nothing may write to it.
type Data struct {
	Type  *Type
	Bytes []byte // the object in its layout, little-endian, with zero for every view's address
	Links []Link // the addresses that are not nil, in order of offset
}

// Link sets the address at Offset in one Data to point Addend bytes into Data[Target].
type Link struct {
	Offset int64
	Target int
	Addend int64
}

// Sentinel is an error value that a program may return.
type Sentinel struct {
	Name    string // such as the package-level variable that holds it
	Message string
}

// Value names a block parameter or an instruction's result within a function.
// It may be used wherever its definition dominates.
type Value int32

// BlockID indexes Func.Blocks.
type BlockID int32

// Func is a function. It starts at block 0, which takes its parameters and which no edge enters.
type Func struct {
	Name       string
	ParamNames []string
	Results    []*Type
	// ResultNames holds the source's names for the results, if it has any. They only
	// help to catch a caller who mixes up the order, and are in neither the text nor the hash.
	ResultNames []string
	Blocks      []Block
	Types       []*Type // of each Value
	// Names holds, for reports, the source variable that each Value stands for.
	// It may be shorter than Types.
	Names []string
	// Effects is the declared effect row, which must cover the inferred one.
	// With InferEffects set there is no declaration.
	Effects      op.Effects
	InferEffects bool
	Pos          Pos
}

// Block is a run of instructions and the transfer that ends it.
type Block struct {
	Params []Value
	Instrs []Instr
	End    End
	// Keys directs the specializer to keep one version of this block, a loop's
	// header, for each combination of their static values. It has no meaning at run time.
	Keys []Key
}

// Key is a variable or a memory cell that tells versions of a block apart.
type Key struct {
	Name string // as the user wrote it
	// Value is a parameter of the block or dominates it. With an empty Path it is
	// the key. Otherwise each step selects that field of an aggregate, looking
	// through any refs on the way, as a selector does in Go.
	Value Value
	Path  []int
}

// Instr is one operation. The op table says what its operands and Imm are.
type Instr struct {
	Op      op.Op
	Pos     Pos
	Imm     uint64
	Args    []Value
	Results []Value
}

// EndKind is the kind of transfer that ends a block.
type EndKind uint8

// The transfers.
const (
	Unfinished EndKind = iota
	Jump               // to Edges[0]
	Branch             // to Edges[0] if the bool Args[0] holds, else to Edges[1]
	Switch             // to Edges[i] if the integer Args[0] is Cases[i], else to the last edge
	Case               // to Edges[i] if the sum Args[0] is of variant i
	Return             // with Args as the results
	TailCall           // to Funcs[Callee] with Args, in constant stack space
	Raise              // trap with Fault and the message fmt.Sprintf(Format, Args...)
)

// End is the transfer that ends a block.
type End struct {
	Kind   EndKind
	Fault  op.Fault
	Pos    Pos
	Callee int
	Args   []Value
	Edges  []Edge
	Cases  []uint64 // distinct canonical bits
	Format string   // with no Args it is the message itself; Args are scalars and strings
}

// Edge passes values to a block's parameters, all at once.
type Edge struct {
	To   BlockID
	Args []Value
	// Count is how often a profile saw the edge taken. It guides layout only, and
	// says nothing when it is zero on all of a block's edges.
	Count uint32
}

// Func returns the index of the function with the given name, or -1.
func (p *Program) Func(name string) int {
	return slices.IndexFunc(p.Funcs, func(f *Func) bool { return f.Name == name })
}

// Params returns the function's parameters.
func (f *Func) Params() []Value { return f.Blocks[0].Params }

// NewValue adds a value of type t, for the caller to define.
func (f *Func) NewValue(t *Type) Value {
	f.Types = push(f.Types, t)
	return Value(len(f.Types) - 1)
}

// NewBlock adds an empty, unfinished block.
func (f *Func) NewBlock() BlockID {
	f.Blocks = push(f.Blocks, Block{})
	return BlockID(len(f.Blocks) - 1)
}

// push is append for a list that grows with the program. It doubles the list when it is full;
// append adds only a quarter to a long one, and so copies each element about five times.
func push[S ~[]E, E any](list S, e E) S {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, e)
}

// Callees yields the function of each call in the block, and whether it is a tail call.
func (b *Block) Callees(yield func(fn int, tail bool) bool) {
	for i := range b.Instrs {
		if b.Instrs[i].Op == op.Call && !yield(int(b.Instrs[i].Imm), false) {
			return
		}
	}
	if b.End.Kind == TailCall {
		yield(b.End.Callee, true)
	}
}

// Callees yields those of each block.
func (f *Func) Callees(yield func(fn int, tail bool) bool) {
	for b := range f.Blocks {
		for fn, tail := range f.Blocks[b].Callees {
			if !yield(fn, tail) {
				return
			}
		}
	}
}

// Flow rebuilds g as the function's control-flow graph.
func (f *Func) Flow(g *graph.Graph[BlockID]) {
	g.Reset(len(f.Blocks))
	for b := range f.Blocks {
		for _, e := range f.Blocks[b].End.Edges {
			g.AddEdge(BlockID(b), e.To)
		}
	}
	g.Finish()
}

// Fork returns a copy for a transformation to change. Its functions and their
// blocks are its own; the lists in them are shared, to be replaced and not written to.
func (p *Program) Fork() *Program {
	fork := *p
	fork.Funcs = make([]*Func, len(p.Funcs))
	for i, f := range p.Funcs {
		own := *f
		own.Blocks, own.Types = slices.Clone(f.Blocks), slices.Clip(f.Types)
		fork.Funcs[i] = &own
	}
	return &fork
}
