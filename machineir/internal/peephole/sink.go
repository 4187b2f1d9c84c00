package peephole

// The processor adds a base and an index scaled by up to 8 for free, if they are computed in the block of the access.

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// FoldAddresses gives each access a copy, in its own block, of the parts of its address that are free there.
// It indexes by an induction variable's next value where the block has computed that already, so that the two can share a register.
func FoldAddresses(e *ssa.Editor) (changed bool) {
	for _, b := range e.Flow().Order() {
		for v := range e.EachInstr(b) {
			if in := e.Instr(v); in.Op.IsAccess() && e.Instr(in.Args[0]).Op == mir.PtrAdd {
				changed = sinkAddress(e, v) || changed
			}
		}
	}
	return changed
}

// nearby reports whether v is computed at least as often as the cursor's block runs, as far as loops tell.
func nearby(e *ssa.Editor, v mir.Value) bool {
	g := e.Flow()
	l := g.LoopOf(e.Block)
	return l == graph.None || g.InLoop(l, e.Instr(v).Block)
}

func sinkAddress(e *ssa.Editor, access mir.Value) bool {
	address := e.Instr(access).Args[0]
	if !nearby(e, address) {
		return false
	}
	base, index := e.Operands(address, mir.PtrAdd)
	unscaled, shift, scaled := e.WithConst(index, mir.Shl)
	scaled = scaled && uint64(shift) <= 3 && nearby(e, index)
	if !scaled {
		unscaled, shift = index, 0
	}
	next, by := advanced(e, unscaled)
	if next == unscaled && e.Instr(address).Block == e.Block && (!scaled || e.Instr(index).Block == e.Block) {
		return false
	}
	if scaled {
		next = e.Op(mir.Shl, next, e.Instr(index).Args[1])
	}
	address = e.Add(base, next)
	in := e.Instr(access)
	in.Args[0], in.Imm = address, in.Imm-by<<shift
	return true
}

// advanced returns the next value of an induction variable, and its step, if the cursor's
// block has computed that already. Otherwise it returns v.
func advanced(e *ssa.Editor, v mir.Value) (next mir.Value, by int64) {
	if in := e.Instr(v); in.Op == mir.Param && in.Block != 0 {
		entries, code := e.Entries(in.Block), e.F.Blocks[e.Block].Code
		next = e.EdgeAt(entries[len(entries)-1]).Args[slices.Index(e.F.Blocks[in.Block].Params, v)]
		if x, by, ok := e.WithConst(next, mir.Add); ok && x == v && facts.Magnitude(by) < 1<<16 && slices.Contains(code[max(0, len(code)-64):], next) {
			return next, by
		}
	}
	return v, 0
}
