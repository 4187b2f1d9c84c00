package legalize

import "github.com/residua/residua/machineir"

// splitReportingChecks turns each Check of the current block whose trap reports its
// operands into a branch to a cold block, which stores them and raises the trap.
func (l *legalizer) splitReportingChecks() {
	code, end, first := l.F.Blocks[l.Block].Code, l.F.Blocks[l.Block].End, l.Block
	from := 0
	for i, v := range code {
		l.F.Instrs[v].Block = l.Block
		in := l.F.Instrs[v]
		if !l.program.Reports(&in) {
			continue
		}
		passed, failed := l.F.NewBlock(), l.F.NewBlock()
		l.F.Blocks[passed].Cold, l.F.Blocks[failed].Cold = l.F.Blocks[first].Cold, true
		l.F.Blocks[l.Block].Code, from = code[from:i:i], i+1
		l.Pos, l.F.Instrs[v] = in.Pos, machineir.Instr{}
		l.Branch(in.Cond, in.Args[0], in.Args[1], l.Edge(passed), l.Edge(failed))
		l.Block = failed
		l.Fail(l.program, in)
		l.Block = passed
	}
	l.F.Blocks[l.Block].Code, l.F.Blocks[l.Block].End = code[from:], end
}
