package sweep

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// MarkCold marks the blocks that only cold ones lead to, and those that only lead to traps.
func MarkCold(e *ssa.Editor) {
	f, g := e.F, e.Flow()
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
