package peephole

// A front end that has no short-circuit operators joins a loop's conditions with And. As two branches they take half
// the instructions, and each tells the simplifier something, such as that an index is in bounds:
//
//	branch.ne (cmp.lt i, m) & (cmp.lt j, n), 0 -> body, exit   =>   branch.lt i, m -> rest, exit
//	                                                                rest: branch.lt j, n -> body, exit
//
// Both go the same way until the loop ends, so the second adds no misprediction.

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// SplitConditions splits each test that stays in a loop only if two comparisons both hold, or both fail.
func SplitConditions(e *ssa.Editor) (changed bool) {
	g := e.Flow()
	for _, b := range g.Order() {
		end, loop := e.F.Blocks[b].End, g.LoopOf(b)
		if loop == graph.None || !testsZero(e, &end) {
			continue
		}
		joined, zero := *e.Instr(end.Args[0]), end.Args[1]
		if joined.Op != mir.And && joined.Op != mir.Or || e.Instr(joined.Args[0]).Op != mir.Cmp || e.Instr(joined.Args[1]).Op != mir.Cmp {
			continue
		}
		stays := mir.Ne
		if joined.Op == mir.Or {
			stays = mir.Eq
		}
		on, exit := end.Edges[stays^end.Cond], end.Edges[stays.Not()^end.Cond]
		if g.InLoop(loop, exit.To) || !g.InLoop(loop, on.To) {
			continue
		}
		rest := e.NewBlockLike(b)
		e.Block, e.Pos = rest, end.Pos
		e.Branch(stays, joined.Args[1], zero, on, exit)
		e.Block = b
		e.Branch(stays, joined.Args[0], zero, e.Edge(rest), e.Edge(exit.To, exit.Args...))
		e.F.Blocks[b].End.Edges[0].Count = on.Count
		changed = true
	}
	return changed
}

// testsZero reports whether a block ends in a branch on whether its first operand is zero.
func testsZero(e *ssa.Editor, end *mir.End) bool {
	return end.Kind == mir.Branch && end.Cond <= mir.Ne && e.IsConst(end.Args[1], 0)
}
