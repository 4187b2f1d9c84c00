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
//
// Package match says what may be folded at the current site, and package emit writes instructions. The rules here are
// functions of those two, in a file for each family of operations. One that takes only a *match.Site emits nothing.
package isel

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

type value = machineir.Value

// A Selector selects one function at a time and keeps its buffers between them.
type Selector struct {
	// Emitter has the program and the target, which the caller sets, and collects the constants of all functions.
	Emitter emit.Emitter
	site    match.Site
}

// Func selects instructions for the blocks of f in the order of l, into out.
func (s *Selector) Func(f *machineir.Func, l *layout.Layout, out *lir.Func) error {
	s.site.Start(f, l, out)
	s.Emitter.Start(&s.site, out)
	for _, b := range slices.Backward(l.Order) {
		out.Blocks[b].From = int32(len(out.Insts))
		selectBlock(&s.Emitter, b, out)
		out.Blocks[b].To = int32(len(out.Insts))
	}
	slices.Reverse(out.Insts)
	for _, b := range l.Order {
		n, span := int32(len(out.Insts)), out.Blocks[b]
		out.Blocks[b] = lir.Span{From: n - span.To, To: n - span.From}
	}
	s.site.Func = nil
	return s.Emitter.Err()
}

// selectBlock appends a block's code backwards. Each site is emitted forwards and then reversed, as the whole function will be.
func selectBlock(e *emit.Emitter, b machineir.BlockID, out *lir.Func) {
	at, block, from := e.At, &e.At.Func.Blocks[b], len(out.Insts)
	at.MoveToEnd(b)
	selectEnd(e, &block.End)
	slices.Reverse(out.Insts[from:])
	for _, v := range slices.Backward(block.Code) {
		in := at.Instr(v)
		if v == e.InFlag {
			e.InFlag = 0
		} else if !in.Op.Is(machineir.Acts) && (!at.Wanted(v) || out.Values[v].Remat != 0 || at.Adopted(v)) {
			continue
		}
		from = len(out.Insts)
		at.MoveTo(v)
		selectInstr(e, v, in)
		slices.Reverse(out.Insts[from:])
	}
	if b == 0 { // The parameters are received as part of the first site that has code.
		at.Value, from = 0, len(out.Insts)
		if int(out.Blocks[0].From) < from {
			at.Value = value(out.Insts[from-1].Site)
		}
		receiveParams(e, block)
		slices.Reverse(out.Insts[from:])
	}
}

func selectInstr(e *emit.Emitter, v value, in *machineir.Instr) {
	info := in.Op.Info()
	switch {
	case e.At.IsVector(in) && selectVector(e, v, in):
	case info.Form == machineir.Loads || in.Op == machineir.CtxLoad:
		selectLoad(e, v, in)
	case info.Form == machineir.Stores || in.Op == machineir.CtxStore:
		selectStore(e, in)
	case in.Op.Is(machineir.Acts) || in.Op == machineir.Result:
		selectAction(e, v, in)
	case e.At.IsVector(in):
		e.Unsupported()
	case emit.IsCopy(in.Op):
		e.Emit(asm.Copy, 8, v, e.Reg(in.Args[0]), 0)
	case in.Op.TakesCarry():
		selectCarryStep(e, v, in)
	case in.Op == machineir.PtrAdd:
		selectPtrAdd(e, v, in)
	case info.Form == machineir.Convert:
		selectConversion(e, v, in)
	case in.Type.IsFloat():
		selectFloat(e, v, in)
	default:
		selectInteger(e, v, in)
	}
}
