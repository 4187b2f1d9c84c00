// Package emit writes the instructions that selection chooses, and hands out the virtual registers of their operands.
package emit

import (
	"fmt"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/isel/match"
	"github.com/residua/residua/x64target/internal/lir"
)

type value = machineir.Value

// An Emitter appends instructions for the site At. It keeps its buffers from one function to the next.
type Emitter struct {
	Program *machineir.Program
	Target  x64target.Target
	Pool    lir.Pool
	Polls   bool // whether the image may yield

	At     *match.Site
	InFlag value // a carry that a later site takes from the flags, until its own site is reached

	out       *lir.Func
	leaves    [1 << leafBits]value
	constants []lir.VReg // those that selection has added
	err       error
}

// Start empties out, for the code of the function that at is in.
func (e *Emitter) Start(at *match.Site, out *lir.Func) {
	f := at.Func
	e.At, e.out, e.err = at, out, nil
	dense.Empty(&out.Insts, len(f.Instrs))
	out.IR, out.Remats = f, append(out.Remats[:0], asm.Inst{})
	out.Blocks, out.Values = dense.Zeroed(out.Blocks, len(f.Blocks)), dense.Zeroed(out.Values, len(f.Instrs))
	clear(e.leaves[:])
	e.constants = e.constants[:0]
	e.placeSlots()
}

// Err returns the last error since Start.
func (e *Emitter) Err() error { return e.err }

// MaxSlotBytes bounds the slots of a frame. Its sum with match.MaxOffset and the spill area fits a displacement.
const MaxSlotBytes = 1 << 30

func (e *Emitter) placeSlots() {
	e.out.Slots = e.out.Slots[:0]
	total := int64(0)
	for _, slot := range e.At.Func.Slots {
		e.out.Slots = append(e.out.Slots, int32(total))
		if slot.Size > MaxSlotBytes-total {
			e.err = fmt.Errorf("%s: the frame's slots take more than %d bytes", e.At.Func.Name, MaxSlotBytes)
			continue
		}
		total += (slot.Size + 7) &^ 7
	}
	e.out.SlotBytes = int32(total)
}

// Unsupported records that the current site is not legal on the target.
func (e *Emitter) Unsupported() {
	text := e.At.Func.EndString(e.At.Block)
	if e.At.Value != 0 {
		text = e.At.Func.InstrString(e.At.Value)
	}
	e.err = fmt.Errorf("%s: b%d: the %v target has no code for %q", e.At.Func.Name, e.At.Block, e.Target, text)
}

// AVX reports whether the target has AVX2 and the instructions that come with it.
func (e *Emitter) AVX() bool { return e.Target >= x64target.AVX2 }

// Emit appends an instruction with operands A and B, either of which may be 0.
// The result is valid until the next call.
func (e *Emitter) Emit(op asm.Op, size uint8, def, a, b lir.VReg) *lir.Inst {
	dense.Reserve(&e.out.Insts, 1)
	e.out.Insts = append(e.out.Insts, lir.Inst{})
	in := &e.out.Insts[len(e.out.Insts)-1]
	in.Op, in.Size, in.Site, in.KeepsFlags = op, size, int32(e.At.Value), e.InFlag != 0
	in.Def, in.Uses[asm.A], in.Uses[asm.B] = def, a, b
	return in
}

// EmitAt is Emit with memory as operand B.
func (e *Emitter) EmitAt(op asm.Op, size uint8, def, a lir.VReg, at match.Address) *lir.Inst {
	in := e.Emit(op, size, def, a, 0)
	if base := e.At.Instr(at.Base); base.Op == machineir.SlotAddr {
		at.Fixed, at.Disp = asm.Slots, at.Disp+int64(e.out.Slots[base.Imm])
	} else if at.Base != 0 {
		in.Uses[asm.Base] = e.Reg(at.Base)
	}
	if at.Index != 0 {
		in.Uses[asm.Index] = e.Reg(at.Index)
	}
	in.In[asm.B], in.In[asm.Base], in.Scale, in.Disp = asm.Memory, at.Fixed, at.Scale, int32(at.Disp)
	return in
}

// EmitFrom is Emit with the value b as operand B: from memory if it is a load that can be folded.
func (e *Emitter) EmitFrom(op asm.Op, size uint8, def, a lir.VReg, b value) *lir.Inst {
	if e.At.Foldable(b) {
		return e.EmitAt(op, size, def, a, e.AddressOf(e.At.Instr(b)))
	}
	return e.Emit(op, size, def, a, e.Low(b))
}

// Binary emits an op of two operands, with a load that can be folded as the second if they commute.
func (e *Emitter) Binary(op asm.Op, v, x, y value) *lir.Inst {
	if op.Form().Is(asm.Commutes) && !e.At.Foldable(y) && (e.At.Foldable(x) || e.At.Instr(x).Op == machineir.Const) {
		x, y = y, x
	}
	return e.EmitFrom(op, e.out.Values[v].Size, v, e.Low(x), y)
}

// AddressOf returns the memory that a load or store touches.
func (e *Emitter) AddressOf(in *machineir.Instr) match.Address {
	a := e.At.AddressOf(in)
	if a.Fixed != asm.Context && (in.Imm < -match.MaxOffset || in.Imm > match.MaxOffset) {
		e.Unsupported()
	}
	return a
}
