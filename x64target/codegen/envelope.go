package codegen

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/capsule"
)

// envelopeOf works out what a program needs of its terminals. Only a System V caller may have
// another floating-point mode than the one that the code needs: Go's convention fixes it.
func envelopeOf(p *machineir.Program, evidence bool) capsule.Envelope {
	e := capsule.Envelope{ArgWords: uint8(len(p.Funcs[0].Blocks[0].Params)), Saves: evidence, Floats: evidence}
	for _, f := range p.Funcs {
		for i := range f.Blocks {
			b := &f.Blocks[i]
			e.Traps = e.Traps || b.End.Kind == machineir.Raise
			for _, v := range b.Code {
				in := &f.Instrs[v]
				e.Polls = e.Polls || in.Op == machineir.Poll
				e.Traps = e.Traps || in.Op == machineir.Check || in.Op == machineir.StackCheck
				e.Wide = e.Wide || in.Type.IsVector() && in.Type.Size() > 16
			}
		}
	}
	return e
}
