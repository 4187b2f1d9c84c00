package opt

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// markCold marks the blocks that only cold ones lead to, and those that only lead to traps.
func (o *optimizer) markCold() {
	f, g := o.F, o.Flow()
	for _, b := range slices.Backward(g.Order()[1:]) {
		block := &f.Blocks[b]
		doomed := block.End.Kind == mir.Raise || len(block.End.Edges) > 0
		for _, to := range g.Succs(b) {
			doomed = doomed && f.Blocks[to].Cold && g.Rank(to) > g.Rank(b) && g.LoopOf(to) == g.LoopOf(b)
		}
		block.Cold = block.Cold || doomed
	}
	for _, b := range g.Order()[1:] {
		f.Blocks[b].Cold = f.Blocks[b].Cold ||
			!slices.ContainsFunc(g.Preds(b), func(p mir.BlockID) bool { return g.Rank(p) < g.Rank(b) && !f.Blocks[p].Cold })
	}
}

// compact numbers the blocks in reverse postorder and the values in the order of the code, and drops unused slots.
// Later stages size their tables by these numbers.
func (o *optimizer) compact() {
	f, g := o.F, o.Flow()
	o.scratch, o.slotIndex = ssa.Zeroed(o.scratch, len(f.Instrs)), ssa.Zeroed(o.slotIndex, len(f.Slots))
	instrs, blocks := ssa.Zeroed(o.spareInstrs, 1), o.spareBlocks[:0]
	var slots []mir.Slot
	for rank, b := range g.Order() {
		block := &f.Blocks[b]
		for _, list := range [2][]mir.Value{block.Params, block.Code} {
			for _, v := range list {
				in := f.Instrs[v]
				if in.Block = mir.BlockID(rank); in.Op == mir.SlotAddr {
					if o.slotIndex[in.Imm] == 0 {
						slots = append(slots, f.Slots[in.Imm])
						o.slotIndex[in.Imm] = int64(len(slots))
					}
					in.Imm = o.slotIndex[in.Imm] - 1
				}
				o.scratch[v], instrs = mir.Value(len(instrs)), append(instrs, in)
			}
		}
	}
	for _, b := range g.Order() {
		block := &f.Blocks[b]
		renumber(f, block, o.scratch)
		replaceAll(block.Params, o.scratch)
		replaceAll(block.Code, o.scratch)
		for i := range block.End.Edges {
			block.End.Edges[i].To = mir.BlockID(g.Rank(block.End.Edges[i].To))
		}
		blocks = append(blocks, *block)
	}
	f.Instrs, f.Blocks, f.Slots = append(f.Instrs[:0], instrs...), append(f.Blocks[:0], blocks...), slots
	clear(instrs)
	clear(blocks)
	o.spareInstrs, o.spareBlocks = instrs, blocks
	o.Open(f)
}
