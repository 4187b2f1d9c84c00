package isel

// This file selects the instructions that give two words: the halves of a product, or a quotient and a
// remainder. As with a carry, the site of the later of two such ops computes both.

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
)

// wideTable has the form of each op that works on RAX and RDX, where its result is, and the op whose result is in the other.
var wideTable = [...]struct {
	op      asm.Op
	result  asm.Reg
	partner machineir.Op
}{
	machineir.Mul:      {asm.MulWide, asm.RAX, machineir.MulHighU},
	machineir.MulHighU: {asm.MulWide, asm.RDX, machineir.Mul},
	machineir.MulHighS: {asm.IMulWide, asm.RDX, machineir.Mul},
	machineir.DivS:     {asm.IDiv, asm.RAX, machineir.RemS},
	machineir.DivU:     {asm.Div, asm.RAX, machineir.RemU},
	machineir.DivWide:  {asm.Div, asm.RAX, machineir.RemWide},
	machineir.RemS:     {asm.IDiv, asm.RDX, machineir.DivS},
	machineir.RemU:     {asm.Div, asm.RDX, machineir.DivU},
	machineir.RemWide:  {asm.Div, asm.RDX, machineir.DivWide},
}

// selectWide selects an op of wideTable. It leaves a Mul alone, and reports false, unless the upper half comes just before it.
func selectWide(e *emit.Emitter, v value, in *machineir.Instr) bool {
	row, size := wideTable[in.Op], e.At.Size(v)
	other := e.At.Partner(in, row.partner)
	switch {
	case other != 0 && e.At.Wanted(other):
		e.Adopt(other, size)
		e.At.ShareOperands(in)
	case in.Op == machineir.Mul:
		return false
	default:
		other = 0
	}
	args, otherResult := in.Args, asm.RAX+asm.RDX-row.result
	switch {
	case row.op == asm.MulWide && e.AVX():
		if in.Op == machineir.Mul {
			v, other = other, v
		}
		e.Binary(asm.Mulx, v, args[0], args[1])
		otherResult = asm.None
	case in.Op.DividesWide():
		divide := e.Emit(row.op, size, v, e.Reg(args[1]), e.Reg(args[2]))
		divide.Dst, divide.Uses[asm.C] = row.result, e.Reg(args[0])
	default:
		e.Emit(row.op, size, v, e.Low(args[0]), e.Low(args[1])).Dst = row.result
	}
	if other != 0 {
		e.Emit(asm.Receive, 0, other, 0, 0).Dst = otherResult
	}
	return true
}
