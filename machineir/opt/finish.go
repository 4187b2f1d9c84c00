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
	count := 1
	for _, b := range g.Order() {
		count += len(f.Blocks[b].Params) + len(f.Blocks[b].Code)
	}
	instrs, blocks := ssa.Zeroed(withRoom(o.spareInstrs, count), 1), withRoom(o.spareBlocks, len(g.Order()))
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
	clear(f.Instrs)
	clear(f.Blocks)
	o.spareInstrs, o.spareBlocks, f.Instrs, f.Blocks, f.Slots = f.Instrs, f.Blocks, instrs, blocks, slots
	o.Open(f)
}

// borrowBuffers moves a function into the optimizer's own arrays, where it has room to grow, until compact moves it back.
func (o *optimizer) borrowBuffers(f *mir.Func) {
	f.Instrs, o.spareInstrs = append(withRoom(o.spareInstrs, len(f.Instrs)*3/2), f.Instrs...), f.Instrs
	f.Blocks, o.spareBlocks = append(withRoom(o.spareBlocks, len(f.Blocks)*3/2), f.Blocks...), f.Blocks
}

// withRoom returns an empty slice with room for n elements and some more, in the memory of s if it can.
func withRoom[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s[:0]
	}
	return make([]T, 0, n+n/4+4)
}
