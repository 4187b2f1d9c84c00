package isel

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
)

// conditions has the code that tests each relation after CMP or UCOMIS.
var conditions = [...]asm.Cond{
	machineir.Eq: asm.Equal, machineir.Ne: asm.NotEqual,
	machineir.Lt: asm.Less, machineir.Ge: asm.GreaterEqual, machineir.Gt: asm.Greater, machineir.Le: asm.LessOrEqual,
	machineir.ULt: asm.Below, machineir.UGe: asm.AboveOrEqual, machineir.UGt: asm.Above, machineir.ULe: asm.BelowOrEqual,
	machineir.FGt: asm.Above, machineir.FNotGt: asm.BelowOrEqual, machineir.FGe: asm.AboveOrEqual, machineir.FNotGe: asm.Below,
}

// orient puts a relation's operands in the order in which they are compared.
func (s *Selector) orient(c machineir.Cond, x, y value) (machineir.Cond, value, value) {
	swap := conditions[c] == 0 // only "above" is false for a NaN
	if !c.IsFloat() {
		_, second := s.immediate(y)
		swap = !second && (s.f.Instrs[x].Op == machineir.Const || s.foldable(x))
	}
	if swap {
		return c.Swap(), y, x
	}
	return c, x, y
}

// relation sets the flags and returns the condition under which c holds of x and y.
func (s *Selector) relation(c machineir.Cond, x, y value) asm.Cond {
	c, x, y = s.orient(c, x, y)
	size := s.size(x)
	imm, constant := s.immediate(y)
	switch {
	case conditions[c] == 0:
		s.unsupported()
	case s.flagsHold(x, y):
	case c.IsFloat():
		s.emitFrom(bySize(size, asm.UComi32, asm.UComi64), size, 0, s.reg(x), y)
	case constant && imm == 0 && !s.foldable(x):
		s.test(c, x)
	case constant:
		s.emitFrom(asm.CmpImm, size, 0, 0, x).Imm = imm
	default:
		s.emitFrom(asm.Cmp, size, 0, s.low(x), y)
	}
	return conditions[c]
}

// test compares x with zero.
func (s *Selector) test(c machineir.Cond, x value) {
	size, y := s.size(x), x
	if and := s.single(x, machineir.And); and != nil && (c == machineir.Eq || c == machineir.Ne) {
		x, y = and.Args[0], and.Args[1]
		if imm, ok := s.immediate(y); ok {
			s.emit(asm.TestImm, size, 0, 0, s.low(x)).Imm = imm
			return
		}
	}
	s.emit(asm.Test, size, 0, s.low(x), s.low(y))
}

// flagsHold reports whether the site before this one is a conditional move that compares x with y.
func (s *Selector) flagsHold(x, y value) bool {
	for _, v := range slices.Backward(s.earlier()) {
		in := &s.f.Instrs[v]
		if in.Op == machineir.Const {
			continue
		}
		if in.Op != machineir.Select || !in.Type.IsInt() || !s.wanted(v) {
			break
		}
		_, first, second := s.orient(in.Cond, in.Args[0], in.Args[1])
		return first == x && second == y
	}
	return false
}
