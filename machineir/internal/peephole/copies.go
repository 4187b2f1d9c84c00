package peephole

// Most copies in a loop are of a few bytes, as when text is appended to a buffer. A call of the general
// routine then costs more than the copy: it polls, and every live value leaves its register.

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/support/shortcopy"
)

const shortCopySize = 32 // about the instructions and blocks that each takes

// InlineShortCopies gives each copy in a loop whose size varies a path without a call, for a few bytes.
func InlineShortCopies(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	g := e.Flow()
	for _, b := range g.Order() {
		if g.LoopOf(b) == graph.None || e.F.Blocks[b].Cold {
			continue
		}
		for i, v := range slices.Backward(e.F.Blocks[b].Code) {
			in := e.Instr(v)
			if in.Op == mir.MemMove && in.Memory == mir.Plain && countsBytes(e.Instr(in.Args[2])) && budget.Spend(shortCopySize) {
				inlineShortCopy(e, b, i)
				changed = true
			}
		}
	}
	return changed
}

// countsBytes reports whether a size varies, and is not that of larger elements, of which few fit a short copy.
func countsBytes(size *mir.Instr) bool {
	return size.Op != mir.Const && size.Op != mir.Shl && size.Op != mir.Mul
}

// inlineShortCopy takes the MemMove at position i of a block.
func inlineShortCopy(e *ssa.Editor, b mir.BlockID, i int) {
	in := *e.Instr(e.F.Blocks[b].Code[i])
	done, long, short := e.Split(b, i+1), e.Split(b, i), e.F.NewBlock()
	e.Block, e.Pos = long, in.Pos
	e.Jump(done)
	e.Block = b
	e.Branch(mir.ULe, in.Args[2], e.Const(mir.I64, shortcopy.Max), e.Edge(short), e.Edge(long))
	e.Block = short
	shortcopy.Emit(&e.Cursor, in, done)
}
