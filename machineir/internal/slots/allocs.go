package slots

// Escape analysis. If an object's address is only ever used to reach its bytes, and is never
// stored, passed, compared or merged, then only the latest object that its Alloc made can be
// reached. So one slot, zeroed each time, serves for all of them:
//
//	p = alloc #0                p = slot #0; memzero p, 8
//	store p, x           =>     store p, x
//	y = load p                  y = load p
//
// Promotion then mostly leaves nothing of it.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxLocalBytes is the most that a frame grows by in one run of the pass. A recursive function has many frames.
const maxLocalBytes = 1 << 10

// Localize gives a slot to each Alloc whose object does not escape, and reports whether there was one.
func Localize(e *ssa.Editor) (changed bool) {
	f, escapes, room := e.F, findEscapes(e), int64(maxLocalBytes)
	for _, b := range e.Flow().Order() {
		code := f.Blocks[b].Code
		e.Block, f.Blocks[b].Code = b, make([]mir.Value, 0, len(code))
		for _, v := range code {
			f.Blocks[b].Code = append(f.Blocks[b].Code, v)
			if in := e.Instr(v); in.Op == mir.Alloc && !escapes[v] && e.Program.Types[in.Imm].Size() <= room {
				room -= makeSlot(e, v)
				changed = true
			}
		}
	}
	return changed
}

// findEscapes returns, for each pointer that is no PtrAdd, whether it or one derived from it is used other than as an address.
func findEscapes(e *ssa.Editor) []bool {
	f := e.F
	origin, escapes := make([]mir.Value, len(f.Instrs)), make([]bool, len(f.Instrs))
	escape := func(values []mir.Value) {
		for _, v := range values {
			escapes[origin[v]] = true
		}
	}
	for _, b := range e.Flow().Order() {
		block := &f.Blocks[b]
		for _, v := range block.Code {
			origin[v] = v
			switch in := e.Instr(v); {
			case in.Op == mir.PtrAdd:
				origin[v] = origin[in.Args[0]]
			case in.Op == mir.MemMove:
			case in.Op.Is(mir.Addresses):
				escape(in.Args[1:])
			default:
				escape(in.Args)
			}
		}
		escape(block.End.Args)
		for _, edge := range block.End.Edges {
			escape(edge.Args)
		}
	}
	return escapes
}

// makeSlot turns an Alloc at the cursor into the address of a zeroed slot, and returns the slot's size.
func makeSlot(e *ssa.Editor, alloc mir.Value) int64 {
	in := e.Instr(alloc)
	t := e.Program.Types[in.Imm]
	slot, zero := mir.Slot{Size: max(t.Size()+7, 8) &^ 7, Of: t}, mir.Instr{Op: mir.MemZero}
	if t.HasPointers() {
		slot.Type, zero.Memory = 1+int(in.Imm), mir.Pointers
	}
	in.Op, in.Imm, e.Pos = mir.SlotAddr, int64(len(e.F.Slots)), in.Pos
	e.F.Slots = append(e.F.Slots, slot)
	e.Emit(zero, alloc, e.Const(mir.I64, slot.Size))
	return slot.Size
}
