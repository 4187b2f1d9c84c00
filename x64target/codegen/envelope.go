package codegen

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/capsule"
)

// envelopeOf works out what a program needs of its terminals.
func envelopeOf(p *machineir.Program, evidence bool) capsule.Envelope {
	e := capsule.Envelope{ArgWords: uint8(len(p.Funcs[0].Blocks[0].Params)), Saves: evidence, Floats: evidence}
	for _, f := range p.Funcs {
		for i := range f.Blocks {
			b := &f.Blocks[i]
			e.Traps = e.Traps || b.End.Kind == machineir.Raise
			e.Floats = e.Floats || b.End.Kind == machineir.Branch && b.End.Cond.IsFloat()
			for _, v := range b.Code {
				in := &f.Instrs[v]
				e.Polls = e.Polls || in.Op == machineir.Poll
				e.Traps = e.Traps || in.Op == machineir.Check || in.Op == machineir.StackCheck
				e.Floats = e.Floats || dependsOnFloatMode(f, in)
				e.Wide = e.Wide || in.Type.IsVector() && in.Type.Size() > 16
			}
		}
	}
	return e
}

// dependsOnFloatMode reports whether an instruction computes with floats, and does not merely move their bits.
func dependsOnFloatMode(f *machineir.Func, in *machineir.Instr) bool {
	switch in.Op {
	case machineir.Add, machineir.Sub, machineir.Mul, machineir.IntToFloat, machineir.FloatToInt, machineir.FloatToFloat,
		machineir.FDiv, machineir.FMin, machineir.FMax, machineir.Sqrt,
		machineir.Floor, machineir.Ceil, machineir.Trunc, machineir.Nearest:
		return in.Type.IsFloat() || f.Type(in.Args[0]).IsFloat()
	}
	return in.Op.Is(machineir.HasCond) && in.Cond.IsFloat()
}
