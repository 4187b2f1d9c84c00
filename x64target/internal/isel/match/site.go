// Package match answers the questions that instruction selection asks about Machine IR: which operands the
// current instruction alone uses, which loads it may take in, and what address a sum is. It emits nothing.
package match

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

type value = machineir.Value

// facts is what selection knows of a value.
type facts struct {
	uses    int32
	exposed bool // whether it has a use that no address can take in
	adopted bool // whether a later site defines it
	// epoch is equal for two instructions of one block when nothing between them can change memory.
	epoch     int32
	index     int32 // in its block
	successor value // the value plus a constant, if an edge carries that
}

// A Site is the instruction, or the end of a block, for which code is being selected. It keeps its buffers from one function to the next.
type Site struct {
	Func  *machineir.Func
	Block machineir.BlockID
	Index int   // of the instruction in the block, or the block's length at its end
	Value value // the instruction, or 0 at the block's end

	layout   *layout.Layout
	selected *lir.Func // only read, for the values that later sites have asked for
	facts    []facts
	epoch    int32
}

// Start counts the uses of the values of f, whose code will be selected into out.
func (s *Site) Start(f *machineir.Func, l *layout.Layout, out *lir.Func) {
	s.Func, s.layout, s.selected = f, l, out
	s.countUses(l.Order)
}

// MoveToEnd makes the end of a block the current site.
func (s *Site) MoveToEnd(b machineir.BlockID) {
	block := &s.Func.Blocks[b]
	s.Block, s.Index, s.Value, s.epoch = b, len(block.Code), 0, -1
	if n := len(block.Code); n > 0 && !separates(s.Func.Instrs[block.Code[n-1]].Op) {
		s.epoch = s.facts[block.Code[n-1]].epoch
	}
	s.noteSuccessors(&block.End)
}

// MoveTo makes an instruction of the current block the current site.
func (s *Site) MoveTo(v value) { s.Index, s.Value, s.epoch = s.IndexOf(v), v, s.facts[v].epoch }

func (s *Site) countUses(order []machineir.BlockID) {
	s.facts = dense.Zeroed(s.facts, len(s.Func.Instrs))
	count := func(values []value, terms int) {
		for i, v := range values {
			at := &s.facts[v]
			at.uses, at.exposed = at.uses+1, at.exposed || i >= terms
		}
	}
	epoch := int32(0)
	for _, b := range order {
		block := &s.Func.Blocks[b]
		epoch++
		for i, v := range block.Code {
			in := &s.Func.Instrs[v]
			s.facts[v].index = int32(i)
			count(in.Args, addressTerms(in.Op))
			s.facts[v].epoch = epoch
			if separates(in.Op) {
				epoch++
			}
		}
		count(block.End.Args, 0)
		for _, e := range block.End.Edges {
			count(e.Args, 0)
		}
		s.noteSuccessors(&block.End)
	}
}

// addressTerms returns how many of an op's first operands may be parts of an address.
func addressTerms(o machineir.Op) int {
	switch form := o.Info().Form; {
	case o.IsAdd():
		return 2
	case form == machineir.Loads || form == machineir.Stores || o == machineir.Sub || o == machineir.Shl || o == machineir.Address ||
		o == machineir.LoadMasked || o == machineir.StoreMasked || o == machineir.Prefetch:
		return 1
	}
	return 0
}

// separates reports whether a load may not be moved past an op.
func separates(o machineir.Op) bool { return o.Is(machineir.Acts) && o != machineir.Check }

// Instr returns the instruction that defines v.
func (s *Site) Instr(v value) *machineir.Instr { return &s.Func.Instrs[v] }

// IndexOf returns the position of v in its block.
func (s *Site) IndexOf(v value) int { return int(s.facts[v].index) }

// Uses returns how many operands are v.
func (s *Site) Uses(v value) int { return int(s.facts[v].uses) }

// Size returns the bytes that v takes.
func (s *Site) Size(v value) uint8 { return uint8(s.Func.Type(v).Size()) }

// IsVector reports whether an instruction gives a vector or its last operand is one.
func (s *Site) IsVector(in *machineir.Instr) bool {
	return in.Type.IsVector() || len(in.Args) > 0 && s.Func.Type(in.Args[len(in.Args)-1]).IsVector()
}

// IsZero reports whether v is the constant 0.
func (s *Site) IsZero(v value) bool {
	c, ok := s.Func.Const(v)
	return ok && c == 0
}

// Fits32 reports whether x is the sign extension of 32 bits.
func Fits32(x int64) bool { return x == int64(int32(x)) }

// Immediate returns v if it is a constant that an instruction of its size can hold.
func (s *Site) Immediate(v value) (int64, bool) {
	in := &s.Func.Instrs[v]
	if in.Op != machineir.Const || in.Type.IsVector() {
		return 0, false
	}
	if in.Type == machineir.F32 {
		return int64(int32(in.Imm)), true
	}
	return in.Imm, Fits32(in.Imm)
}

// Wanted reports whether some instruction after the current one needs v in a register.
func (s *Site) Wanted(v value) bool { return s.selected.Values[v].Size != 0 }

// Single returns the instruction of v if it is an op of this block that only the current site uses.
func (s *Site) Single(v value, o machineir.Op) *machineir.Instr {
	if in := &s.Func.Instrs[v]; in.Op == o && in.Block == s.Block && s.facts[v].uses == 1 {
		return in
	}
	return nil
}

// Own returns the instruction of v if only the current site uses it.
func (s *Site) Own(v value) *machineir.Instr { return s.Single(v, s.Func.Instrs[v].Op) }

// Uncast returns what a vector is a Bitcast of, and whether each cast on the way has one use.
func (s *Site) Uncast(v value) (value, bool) {
	once := true
	for in := &s.Func.Instrs[v]; in.Op == machineir.Bitcast && in.Type.IsVector() && in.Block == s.Block; in = &s.Func.Instrs[v] {
		v, once = in.Args[0], once && s.facts[v].uses == 1
	}
	return v, once
}

// Foldable reports whether v is a full-width load that may run as an operand of the current site.
func (s *Site) Foldable(v value) bool {
	o := s.Func.Instrs[v].Op
	return (o == machineir.Load || o == machineir.CtxLoad) && s.Movable(v)
}

// Movable reports whether the current site is a load's only user, and finds memory as the load did.
func (s *Site) Movable(v value) bool {
	return s.facts[v].uses == 1 && s.facts[v].epoch == s.epoch && s.Func.Instrs[v].Memory != machineir.Atomic
}

// Earlier returns the block's instructions before the current one.
func (s *Site) Earlier() []value { return s.Func.Blocks[s.Block].Code[:s.Index] }

// MaxFlagSpan bounds the search for what set the flags. It allows for two loads, a store and their constants.
const MaxFlagSpan = 12

// Nearest returns the latest instruction before position i of the block that is not a constant, or else 0.
func (s *Site) Nearest(i int) value {
	for _, v := range slices.Backward(s.Func.Blocks[s.Block].Code[max(0, i-MaxFlagSpan):i]) {
		if s.Func.Instrs[v].Op != machineir.Const {
			return v
		}
	}
	return 0
}

// Partner returns the instruction just before the current one if it is the op o on the same operands, or else 0.
func (s *Site) Partner(in *machineir.Instr, o machineir.Op) value {
	if v := s.Nearest(s.Index); s.Func.Instrs[v].Op == o && slices.Equal(s.Func.Instrs[v].Args, in.Args) {
		return v
	}
	return 0
}

// ShareOperands counts as one use those of an instruction and its partner, so that a load may be folded.
func (s *Site) ShareOperands(in *machineir.Instr) {
	for _, arg := range in.Args[:2] {
		if s.facts[arg].uses == 2 {
			s.facts[arg].uses = 1
		}
	}
}

// Adopt notes that the current site defines an earlier value, which then needs no code of its own.
func (s *Site) Adopt(v value) { s.facts[v].adopted = true }

// Adopted reports whether a later site defines v.
func (s *Site) Adopted(v value) bool { return s.facts[v].adopted }
