package calls

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// LoopTailCalls turns the tail calls that the open function, fn, makes of itself into jumps to its start.
func LoopTailCalls(e *ssa.Editor, g *Graph, fn int32) (changed bool) {
	f, start := e.F, ssa.None
	for b := 0; b < len(f.Blocks); b++ {
		if end := &f.Blocks[b].End; end.Kind != mir.TailCall || end.Imm != int64(fn) {
			continue
		}
		if start == ssa.None {
			start = displaceEntry(e)
			if b == 0 {
				continue // Its code is now in the last block.
			}
		}
		e.Block, e.Pos = mir.BlockID(b), f.Blocks[b].End.Pos
		e.Jump(start, f.Blocks[b].End.Args...)
		g.Funcs[fn].calls--
	}
	return start != ssa.None
}

// displaceEntry moves block 0 to a new block, which edges may enter.
func displaceEntry(e *ssa.Editor) mir.BlockID {
	f := e.F
	moved := e.Funnel(0)
	f.Blocks[0], f.Blocks[moved] = f.Blocks[moved], f.Blocks[0]
	f.Blocks[0].End.Edges[0].To = moved
	for _, b := range [2]mir.BlockID{0, moved} {
		for _, list := range [2][]mir.Value{f.Blocks[b].Params, f.Blocks[b].Code} {
			for _, v := range list {
				e.Instr(v).Block = b
			}
		}
	}
	f.RenumberViews(mir.ParamView, func(int) int { return -1 })
	e.Invalidate()
	return moved
}
