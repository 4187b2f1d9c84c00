// Package isel selects x86-64 instructions for legal Machine IR.
//
// It walks the function backwards, so every use of a value is seen before its
// definition. A user either folds the operand's operation into its own
// instruction or asks for the value in a register; an operation that has no effect
// and that nobody asked for gets no code. Only operations of the user's own
// block are folded. Constants and frame addresses get no code here: the
// allocator rematerializes them where it needs them.
//
// For example, of
//
//	a = shl i, 3
//	b = add p, a
//	c = load b
//	d = add s, c
//
// d is seen first. It is the only user of c, so it takes the load as its operand, and
// the load takes b and a as its address: add s, [p+i*8]. Only s, p and i are asked for.
package isel

import (
	"fmt"
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/internal/asm"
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

// A Selector selects one function at a time and keeps its buffers between them.
type Selector struct {
	Program *machineir.Program
	Target  x64target.Target
	Pool    lir.Pool
	Polls   bool // whether the image may yield

	f         *machineir.Func
	layout    *layout.Layout
	out       *lir.Func
	facts     []facts
	leaves    [1 << leafBits]value
	constants []lir.VReg // those that selection has added
	block     machineir.BlockID
	index     int // of the current instruction in the block
	site      value
	epoch     int32
	inFlag    value // a carry that a later site takes from the flags, until its own site is reached
	err       error
}

// Func selects instructions for the blocks of f in the order of l, into out.
func (s *Selector) Func(f *machineir.Func, l *layout.Layout, out *lir.Func) error {
	s.f, s.layout, s.out, s.err = f, l, out, nil
	order := l.Order
	dense.Empty(&out.Insts, len(f.Instrs))
	out.IR, out.Remats = f, append(out.Remats[:0], asm.Inst{})
	out.Blocks, out.Values = dense.Zeroed(out.Blocks, len(f.Blocks)), dense.Zeroed(out.Values, len(f.Instrs))
	clear(s.leaves[:])
	s.constants = s.constants[:0]
	s.placeSlots()
	s.countUses(order)
	for _, b := range slices.Backward(order) {
		out.Blocks[b].From = int32(len(out.Insts))
		s.selectBlock(b)
		out.Blocks[b].To = int32(len(out.Insts))
	}
	slices.Reverse(out.Insts)
	for _, b := range order {
		n, span := int32(len(out.Insts)), out.Blocks[b]
		out.Blocks[b] = lir.Span{From: n - span.To, To: n - span.From}
	}
	s.f = nil
	return s.err
}

func (s *Selector) countUses(order []machineir.BlockID) {
	s.facts = dense.Zeroed(s.facts, len(s.f.Instrs))
	count := func(values []value, terms int) {
		for i, v := range values {
			at := &s.facts[v]
			at.uses, at.exposed = at.uses+1, at.exposed || i >= terms
		}
	}
	epoch := int32(0)
	for _, b := range order {
		block := &s.f.Blocks[b]
		epoch++
		for i, v := range block.Code {
			in := &s.f.Instrs[v]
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

func (s *Selector) selectBlock(b machineir.BlockID) {
	block := &s.f.Blocks[b]
	s.block, s.index, s.site, s.epoch = b, len(block.Code), 0, -1
	if n := len(block.Code); n > 0 && !separates(s.f.Instrs[block.Code[n-1]].Op) {
		s.epoch = s.facts[block.Code[n-1]].epoch
	}
	// Each site is emitted forwards and then reversed, as the whole function will be.
	from := len(s.out.Insts)
	s.noteSuccessors(&block.End)
	s.end(&block.End)
	slices.Reverse(s.out.Insts[from:])
	for i, v := range slices.Backward(block.Code) {
		in := &s.f.Instrs[v]
		if v == s.inFlag {
			s.inFlag = 0
		} else if !in.Op.Is(machineir.Acts) && (!s.wanted(v) || s.out.Values[v].Remat != 0 || s.facts[v].adopted) {
			continue
		}
		s.index, s.site, s.epoch, from = i, v, s.facts[v].epoch, len(s.out.Insts)
		s.instr(v, in)
		slices.Reverse(s.out.Insts[from:])
	}
	if b == 0 {
		s.receiveParams(block)
	}
}

func (s *Selector) instr(v value, in *machineir.Instr) {
	info := in.Op.Info()
	switch {
	case s.isVector(in) && s.vector(v, in):
	case info.Form == machineir.Loads || in.Op == machineir.CtxLoad:
		s.load(v, in)
	case info.Form == machineir.Stores || in.Op == machineir.CtxStore:
		s.store(in)
	case in.Op.Is(machineir.Acts) || in.Op == machineir.Result:
		s.action(v, in)
	case s.isVector(in):
		s.unsupported()
	case isCopy(in.Op):
		s.emit(asm.Copy, 8, v, s.reg(in.Args[0]), 0)
	case in.Op.TakesCarry():
		s.carryStep(v, in)
	case in.Op == machineir.PtrAdd:
		s.ptrAdd(v, in)
	case info.Form == machineir.Convert:
		s.convert(v, in)
	case in.Type.IsFloat():
		s.float(v, in)
	default:
		s.integer(v, in)
	}
}

// isVector reports whether an instruction gives a vector or its last operand is one.
func (s *Selector) isVector(in *machineir.Instr) bool {
	return in.Type.IsVector() || len(in.Args) > 0 && s.f.Type(in.Args[len(in.Args)-1]).IsVector()
}

// unsupported records that the current site is not legal on the target.
func (s *Selector) unsupported() {
	text := s.f.EndString(s.block)
	if s.site != 0 {
		text = s.f.InstrString(s.site)
	}
	s.err = fmt.Errorf("%s: b%d: the %v target has no code for %q", s.f.Name, s.block, s.Target, text)
}

// earlier returns the block's instructions before the current one.
func (s *Selector) earlier() []value { return s.f.Blocks[s.block].Code[:s.index] }

func (s *Selector) avx() bool { return s.Target >= x64target.AVX2 }

// wanted reports whether some instruction after the current one needs v in a register.
func (s *Selector) wanted(v value) bool { return s.out.Values[v].Size != 0 }

func classOf(t machineir.Type) asm.Class {
	if t.IsGeneral() {
		return asm.General
	}
	return asm.Vector
}

func (s *Selector) size(v value) uint8 { return uint8(s.f.Type(v).Size()) }

// isCopy reports whether an op only changes the type of its operand, whose register then serves for both.
func isCopy(o machineir.Op) bool { return o == machineir.Address || o == machineir.ArgPtr }

// extendsForFree reports whether v is the zero extension of an I32 that is no constant, whose register already holds that.
func (s *Selector) extendsForFree(v value) bool {
	in := &s.f.Instrs[v]
	return in.Op == machineir.Ext32U && in.Type == machineir.I64 && s.f.Type(in.Args[0]) == machineir.I32 && s.f.Instrs[in.Args[0]].Op != machineir.Const
}

// reg asks for v in a register and returns the virtual register, which equal constants share.
func (s *Selector) reg(v value) lir.VReg {
	for isCopy(s.f.Instrs[v].Op) || s.extendsForFree(v) {
		v = s.f.Instrs[v].Args[0]
	}
	if in := &s.f.Instrs[v]; isLeaf(in.Op) {
		v = s.shared(v, in)
	}
	s.want(v)
	return v
}

func (s *Selector) want(v value) {
	if s.wanted(v) {
		return
	}
	in := &s.f.Instrs[v]
	s.out.Values[v] = lir.Value{Class: classOf(in.Type), Size: uint8(in.Type.Size())}
	if isLeaf(in.Op) {
		s.setRemake(v, s.rematerialize(in))
	}
}

// low is reg for a user that reads no more than 32 bits, which can look through a Narrow.
func (s *Selector) low(v value) lir.VReg {
	if in := s.single(v, machineir.Narrow); in != nil && in.Type == machineir.I32 {
		v = in.Args[0]
	}
	return s.reg(v)
}

// temp returns a new virtual register for use within the current site.
func (s *Selector) temp(class asm.Class, size uint8) lir.VReg {
	s.out.Values = append(s.out.Values, lir.Value{Class: class, Size: size})
	return lir.VReg(len(s.out.Values) - 1)
}

// single returns the instruction of v if it is an op of this block that only the current site uses.
func (s *Selector) single(v value, o machineir.Op) *machineir.Instr {
	if in := &s.f.Instrs[v]; in.Op == o && in.Block == s.block && s.facts[v].uses == 1 {
		return in
	}
	return nil
}

// emit appends an instruction with operands A and B, either of which may be 0.
// The result is valid until the next call.
func (s *Selector) emit(op asm.Op, size uint8, def, a, b lir.VReg) *lir.Inst {
	dense.Reserve(&s.out.Insts, 1)
	s.out.Insts = append(s.out.Insts, lir.Inst{})
	in := &s.out.Insts[len(s.out.Insts)-1]
	in.Op, in.Size, in.Site, in.KeepsFlags = op, size, int32(s.site), s.inFlag != 0
	in.Def, in.Uses[asm.A], in.Uses[asm.B] = def, a, b
	return in
}

// emitFrom is emit with the value b as operand B: from memory if it is a load that can be folded.
func (s *Selector) emitFrom(op asm.Op, size uint8, def, a lir.VReg, b value) *lir.Inst {
	if s.foldable(b) {
		return s.emitAt(op, size, def, a, s.addressOf(&s.f.Instrs[b]))
	}
	return s.emit(op, size, def, a, s.low(b))
}

// binary emits an op of two operands, with a load that can be folded as the second if they commute.
func (s *Selector) binary(op asm.Op, v, x, y value) *lir.Inst {
	if op.Form().Is(asm.Commutes) && !s.foldable(y) && (s.foldable(x) || s.f.Instrs[x].Op == machineir.Const) {
		x, y = y, x
	}
	return s.emitFrom(op, s.out.Values[v].Size, v, s.low(x), y)
}
