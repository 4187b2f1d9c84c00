package poll

import (
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// CheckStack guards a function that may be called again while a call that it made is running.
func CheckStack(e *ssa.Editor, mayReenter func(callee int64) bool) {
	p := e.Program
	for b := range e.F.Blocks {
		for _, v := range e.F.Blocks[b].Code {
			if in := e.Instr(v); in.Op == mir.Call && mayReenter(in.Imm) {
				trap := slices.IndexFunc(p.Traps, func(t mir.Trap) bool { return t.Fault == op.StackOverflow })
				if trap < 0 {
					trap, p.Traps = len(p.Traps), append(p.Traps, mir.Trap{Fault: op.StackOverflow})
				}
				e.Block, e.Pos = 0, in.Pos
				e.Emit(mir.Instr{Op: mir.StackCheck, Imm: int64(trap)})
				e.MoveToFront(0, 1)
				return
			}
		}
	}
}
