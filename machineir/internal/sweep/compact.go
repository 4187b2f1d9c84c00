package sweep

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A Compactor renumbers functions. It has a spare pair of arrays, which it trades with each function's.
type Compactor struct {
	numbers     []mir.Value // by old value
	slotIndex   []int64     // by old slot: 1 + the new one
	spareInstrs []mir.Instr
	spareBlocks []mir.Block
}

// Run numbers the blocks in reverse postorder and the values in the order of the code, and drops unused slots.
// Later stages size their tables by these numbers.
func (c *Compactor) Run(e *ssa.Editor) {
	f, g := e.F, e.Flow()
	c.numbers, c.slotIndex = ssa.Zeroed(c.numbers, len(f.Instrs)), ssa.Zeroed(c.slotIndex, len(f.Slots))
	count := 1
	for _, b := range g.Order() {
		count += len(f.Blocks[b].Params) + len(f.Blocks[b].Code)
	}
	instrs, blocks := ssa.Zeroed(withRoom(c.spareInstrs, count), 1), withRoom(c.spareBlocks, len(g.Order()))
	var slots []mir.Slot
	for rank, b := range g.Order() {
		block := &f.Blocks[b]
		for _, list := range [2][]mir.Value{block.Params, block.Code} {
			for _, v := range list {
				in := f.Instrs[v]
				in.Block = mir.BlockID(rank)
				if in.Op == mir.SlotAddr {
					if c.slotIndex[in.Imm] == 0 {
						slots = append(slots, f.Slots[in.Imm])
						c.slotIndex[in.Imm] = int64(len(slots))
					}
					in.Imm = c.slotIndex[in.Imm] - 1
				}
				c.numbers[v], instrs = mir.Value(len(instrs)), append(instrs, in)
			}
		}
	}
	for _, b := range g.Order() {
		block := &f.Blocks[b]
		ssa.Renumber(f, block, c.numbers)
		ssa.ReplaceAll(block.Params, c.numbers)
		ssa.ReplaceAll(block.Code, c.numbers)
		for i := range block.End.Edges {
			block.End.Edges[i].To = mir.BlockID(g.Rank(block.End.Edges[i].To))
		}
		blocks = append(blocks, *block)
	}
	clear(f.Instrs)
	clear(f.Blocks)
	c.spareInstrs, c.spareBlocks, f.Instrs, f.Blocks, f.Slots = f.Instrs, f.Blocks, instrs, blocks, slots
	if len(c.slotIndex) > 0 {
		f.RenumberViews(mir.SlotView, func(i int) int { return int(c.slotIndex[i]) - 1 })
	}
	e.Open(f)
}

// MakeRoom moves a function into the spare arrays, where it has room to grow, until Run moves it back.
func (c *Compactor) MakeRoom(f *mir.Func) {
	f.Instrs, c.spareInstrs = append(withRoom(c.spareInstrs, len(f.Instrs)*3/2), f.Instrs...), f.Instrs
	f.Blocks, c.spareBlocks = append(withRoom(c.spareBlocks, len(f.Blocks)*3/2), f.Blocks...), f.Blocks
}

// withRoom returns an empty slice with room for n elements and some more, in the memory of s if it can.
func withRoom[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s[:0]
	}
	return make([]T, 0, n+n/4+4)
}
