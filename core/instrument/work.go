package instrument

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// mathWork is the work of a call of package math, or of a floating-point remainder.
const mathWork = 32

// MeterWork is a [Meter] under which fuel bounds time. A block uses a unit for itself and for each
// instruction but constants, and more for those on large values. What is known only at run time,
// such as the length of a copy, is left to the interpreter: see its Env.WeighsWork.
func MeterWork(checked *core.Checked) *core.Program {
	p := checked.Program.Fork()
	for _, f := range p.Funcs {
		f.Effects |= op.OutOfFuel.Effect()
		for b := range f.Blocks {
			block := &f.Blocks[b]
			work := 1 + extraWork(f, block.Params)
			for i := range block.Instrs {
				work += instrWork(f, &block.Instrs[i])
			}
			block.Instrs = append([]core.Instr{{Op: op.Fuel, Imm: uint64(work), Pos: startOf(f, core.BlockID(b))}}, block.Instrs...)
		}
	}
	return p
}

func instrWork(f *core.Func, in *core.Instr) int {
	switch {
	case in.Op == op.Const:
		return 0
	case in.Op == op.CallMath, in.Op == op.Rem && !f.Types[in.Args[0]].Kind().IsInt():
		return mathWork
	}
	return 1 + extraWork(f, in.Args) + extraWork(f, in.Results)
}

// extraWork is that of moving some values, beyond what a few small ones take.
func extraWork(f *core.Func, values []core.Value) int {
	words := 0
	for _, v := range values {
		words += f.Types[v].NumWords()
	}
	return words / 8
}
