package ifconv

// A counter that wraps round, such as a ring buffer's position, is tested in a pattern that the processor learns:
//
//	i++; if i >= n { i -= n }
//
// With the branch, the next iteration waits one cycle for i. With a Select it waits for the comparison and the move
// too, which makes three. Keeping the branch makes the generator of math/rand 1.6 times as fast.

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// wrapsCounter reports whether a branch compares a loop's parameter with an invariant, and v is that parameter, both but for a constant.
func wrapsCounter(e *ssa.Editor, branch *mir.End, v mir.Value) bool {
	counter, _ := e.Offset(v)
	tested, step := e.Offset(branch.Args[0])
	in, bound := e.Instr(counter), e.Instr(branch.Args[1]).Block
	if counter != tested || step == 0 || in.Op != mir.Param {
		return false
	}
	g := e.Flow()
	l := g.LoopOf(in.Block)
	return l != graph.None && g.Loops()[l].Header == in.Block && int(bound) < g.Len() && !g.InLoop(l, bound)
}
