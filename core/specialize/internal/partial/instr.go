package partial

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// An Instr is a drafted instruction. It reaches the residual function if it is kept or its result is needed.
type Instr struct {
	Op      op.Op
	Keep    bool
	Live    bool
	Pos     Position
	Imm     uint64
	Args    []*Value
	Results []*Value
	Callee  int32 // of a call: 1 + the index of the residual function
	// An allocation, or a write to scratch at a static address, matters only if that
	// memory is read. A store lacks its first operand, and has the offset as imm.
	Into *Object
}

// Written returns the bytes of scratch that a drafted write changes.
func (in *Instr) Written() analysis.Span {
	if in.Op == op.Store {
		return analysis.Span{Lo: int64(in.Imm), Hi: int64(in.Imm) + in.Args[0].Type.Size()}
	}
	return in.Args[0].Extent()
}

// A Position is a place in the source, within the calls that were unfolded to reach it.
type Position struct {
	Pos   core.Pos
	Label int32 // of the iteration that it is in, or 0
	Chain *Chain
}

// A Chain is a call that was unfolded.
type Chain struct {
	Position
}

// A Slot is a cell of an object, or part of a live value in one of a state's frames.
type Slot struct {
	Object *Object
	Index  int64 // an offset, or an index among live values or parameters
	Depth  int32
	Path   int32 // 1 + an index in the pool's steps, or 0 for the whole value
}

// A pathStep selects a part of what an earlier step selects.
type pathStep struct{ from, part int32 }

// CellSlot returns the slot of a cell.
func CellSlot(obj *Object, offset int64) Slot { return Slot{Object: obj, Index: offset} }

// A Source says where an input comes from.
type Source struct {
	Version  int32 // its index in the residual function
	Number   int32 // among the parameters of all versions, if it is one
	Slot     Slot
	Resolved *Value   // the value that it turned out to be
	Args     []*Value // or else what each of the version's predecessors passes
}

// NewInput returns a value like n that stands for what a slot holds on entry to one evaluation of a version.
func NewInput(n *Value, version, stamp int32, s Slot) *Value {
	both := &struct {
		Value
		Source
	}{Value{Type: n.Type, Form: Input, Place: n.Place, Parts: n.Parts, Stamp: stamp}, Source{Version: version, Slot: s}}
	both.In = &both.Source
	return &both.Value
}

// StaleIn reports whether n is a dynamic value that the evaluation with the given stamp may not use.
func (n *Value) StaleIn(stamp int32) bool { return n.Form > Argument && n.Stamp != stamp }

// Actual returns the value that n stands for, once inputs are resolved.
func Actual(n *Value) *Value {
	end := n
	for end.Form == Input && end.In.Resolved != nil {
		end = end.In.Resolved
	}
	for n != end {
		n, n.In.Resolved = n.In.Resolved, end
	}
	return end
}
