package peephole

// A comparison of a few bytes has no branch inside it, which is best where its outcome is hard to predict. But where
// equality ends a loop, it is the rare outcome, and the first part alone mostly rules it out:
//
//	branch.eq (a ^ k) | (c ^ m), 0 -> exit, on   =>   branch.ne a, k -> on, rest
//	                                                  rest: branch.eq c, m -> exit, on

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// SplitExits splits such tests.
func SplitExits(e *ssa.Editor) (changed bool) {
	g := e.Flow()
	for _, b := range g.Order() {
		end, loop := e.F.Blocks[b].End, g.LoopOf(b)
		if loop == graph.None || !testsZero(e, &end) {
			continue
		}
		exit, on := end.Edges[end.Cond-mir.Eq], end.Edges[mir.Ne-end.Cond]
		first, second := e.Operands(end.Args[0], mir.Or)
		a, k := difference(e, first)
		c, m := difference(e, second)
		if a == mir.NoValue || c == mir.NoValue || g.InLoop(loop, exit.To) || !g.InLoop(loop, on.To) {
			continue
		}
		rest := e.NewBlockLike(b)
		e.Block, e.Pos = rest, end.Pos
		e.Branch(mir.Eq, c, m, exit, e.Edge(on.To, on.Args...))
		e.Block, on.Count = b, max(on.Count, 1) // A count keeps the rest out of the loop's way.
		e.Branch(mir.Ne, a, k, on, e.Edge(rest))
		changed = true
	}
	return changed
}

// difference returns the operands of an Xor, or of one that is then extended. Otherwise it returns NoValue twice.
func difference(e *ssa.Editor, v mir.Value) (x, y mir.Value) {
	if in := e.Instr(v); in.Op == mir.Ext32U && e.F.Type(in.Args[0]) == mir.I32 {
		v = in.Args[0]
	}
	return e.Operands(v, mir.Xor)
}
