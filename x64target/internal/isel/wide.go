package isel

// This file selects the instructions that give two words: the halves of a product, or a quotient and a
// remainder. As with a carry, the site of the later of two such ops computes both.

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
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

// wide selects an op of wideTable. It leaves a Mul alone, and reports false, unless the upper half comes just before it.
func (s *Selector) wide(v value, in *machineir.Instr) bool {
	row, size := wideTable[in.Op], s.size(v)
	other := s.partner(in, row.partner)
	switch {
	case other != 0 && s.wanted(other):
		s.adopt(other, size)
		s.shareOperands(in)
	case in.Op == machineir.Mul:
		return false
	default:
		other = 0
	}
	args, otherResult := in.Args, asm.RAX+asm.RDX-row.result
	switch {
	case row.op == asm.MulWide && s.avx():
		if in.Op == machineir.Mul {
			v, other = other, v
		}
		s.binary(asm.Mulx, v, args[0], args[1])
		otherResult = asm.None
	case in.Op.DividesWide():
		divide := s.emit(row.op, size, v, s.reg(args[1]), s.reg(args[2]))
		divide.Dst, divide.Uses[asm.C] = row.result, s.reg(args[0])
	default:
		s.emit(row.op, size, v, s.low(args[0]), s.low(args[1])).Dst = row.result
	}
	if other != 0 {
		s.emit(asm.Receive, 0, other, 0, 0).Dst = otherResult
	}
	return true
}
