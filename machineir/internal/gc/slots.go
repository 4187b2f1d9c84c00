package gc

import (
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxClearedWords is the size of the largest object that is zeroed by stores, and not by Go.
const maxClearedWords = 16

// moveSlots replaces each slot that holds pointers with an object in the heap, where the collector sees
// them. A function that recurs allocates one in each activation, and any other always uses the same.
// The former keeps the slot's room in its frame, so that the limit on the stack bounds those objects too.
func moveSlots(p *mir.Program, f *mir.Func, recursive bool) {
	if len(f.Slots) == 0 {
		return
	}
	for b := range mir.BlockID(len(f.Blocks)) {
		expandClears(p, f, b)
	}
	objects := make([]mir.Value, len(f.Slots))
	rest := f.Blocks[0].Code
	var first []mir.Value
	for v := range mir.Value(len(f.Instrs)) {
		in := f.Instrs[v]
		if in.Op != mir.SlotAddr || f.Slots[in.Imm].Type == 0 {
			continue
		}
		if objects[in.Imm] == mir.NoValue {
			t := f.Slots[in.Imm].Type - 1
			object := mir.Instr{Op: mir.Alloc, Type: mir.Ptr, Imm: int64(t), Pos: in.Pos}
			if !recursive {
				object.Op, object.Imm = mir.CtxLoad, abi.Batch(addBatch(p, mir.Batch{Type: t, Single: true}))
			}
			objects[in.Imm] = f.New(object)
			first = append(first, objects[in.Imm])
		}
	}
	if first == nil {
		return
	}
	replace := func(values []mir.Value) {
		for i, v := range values {
			if in := &f.Instrs[v]; in.Op == mir.SlotAddr && objects[in.Imm] != mir.NoValue {
				values[i] = objects[in.Imm]
			}
		}
	}
	f.Blocks[0].Code = append(first, rest...)
	for b := range f.Blocks {
		ssa.EachOperand(f, &f.Blocks[b], replace)
	}
	f.RenumberViews(mir.SlotView, func(slot int) int {
		if objects[slot] != mir.NoValue {
			return -1
		}
		return slot
	})
	for slot, object := range objects {
		if object != mir.NoValue {
			size := f.Slots[slot].Size
			if !recursive {
				size = 8
			}
			f.Slots[slot] = mir.Slot{Size: size} // Its address has no use left.
		}
	}
}

// expandClears rewrites the MemZeros of a block that begin the life of a slot that holds pointers, so that they have barriers.
func expandClears(p *mir.Program, f *mir.Func, b mir.BlockID) {
	code := f.Blocks[b].Code
	f.Blocks[b].Code = nil
	for _, v := range code {
		in := f.Instrs[v]
		if in.Op != mir.MemZero || in.Memory != mir.Pointers {
			f.Blocks[b].Code = append(f.Blocks[b].Code, v)
			continue
		}
		at, object := mir.Cursor{F: f, Block: b, Pos: in.Pos}, in.Args[0]
		index := f.Slots[slotOf(f, &in)].Type - 1
		if t := p.Types[index]; t.Size() <= 8*maxClearedWords {
			var types [maxClearedWords]mir.Type
			for _, word := range t.AppendWords(nil) {
				if word.Kind == op.Ref {
					types[word.Offset/8] = mir.Ptr
				}
			}
			for i, t := range types[:t.Size()/8] {
				at.Emit(mir.Instr{Op: mir.Store, Imm: 8 * int64(i)}, object, at.Const(max(t, mir.I64), 0))
			}
			continue
		}
		p.Transfer = max(p.Transfer, 2)
		at.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Word(0)}, object)
		at.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Word(1)}, at.Const(mir.I64, 1))
		at.Emit(mir.Instr{Op: mir.Exit, Imm: p.AddExit(mir.ExitCall{Kind: mir.HeapExit, Service: mir.ClearService, Index: index})}, object)
	}
}

// slotOf returns the slot that such a MemZero clears. Lowering names it, unless there are too many.
func slotOf(f *mir.Func, in *mir.Instr) int {
	if in.View.Kind() == mir.SlotView {
		return in.View.Index()
	}
	return int(f.Instrs[in.Args[0]].Imm)
}
