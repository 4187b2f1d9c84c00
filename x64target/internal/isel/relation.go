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
	if cond, ok := s.overflow(c, x, y); ok {
		return cond
	}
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
	if and := &s.f.Instrs[x]; and.Op == machineir.And && and.Block == s.block && !s.wanted(x) && (c == machineir.Eq || c == machineir.Ne) {
		if imm, ok := s.immediate(and.Args[1]); ok {
			s.emit(asm.TestImm, size, 0, 0, s.low(and.Args[0])).Imm = imm
			return
		}
		if s.facts[x].uses == 1 {
			x, y = and.Args[0], and.Args[1]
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
		if in.Op != machineir.Select || !in.Type.IsGeneral() || !s.wanted(v) || s.testsCarry(in.Cond, in.Args[0], in.Args[1]) {
			break
		}
		_, first, second := s.orient(in.Cond, in.Args[0], in.Args[1])
		return first == x && second == y
	}
	return false
}

// carry emits an Add or Sub of the truth of a relation as ADC or SBB, if the carry flag can hold that.
func (s *Selector) carry(v value, in *machineir.Instr) bool {
	if in.Op != machineir.Add && in.Op != machineir.Sub {
		return false
	}
	for i, c := range in.Args {
		if (i == 1 || in.Op == machineir.Add) && s.carryInFlag(c, s.index) {
			op := asm.AdcImm
			if in.Op == machineir.Sub {
				op = asm.SbbImm
			}
			s.emit(op, 8, v, s.reg(in.Args[1-i]), 0)
			return true
		}
	}
	rest := in.Args[0]
	c, x, y, ok := s.asCarry(in.Args[1])
	if !ok && in.Op == machineir.Add {
		rest = in.Args[1]
		c, x, y, ok = s.asCarry(in.Args[0])
	}
	if !ok {
		return false
	}
	op, imm := asm.AdcImm, int64(0)
	negated := s.relation(c, x, y) == asm.AboveOrEqual
	if negated { // The truth is 1 less the carry.
		imm = -1
	}
	if negated == (in.Op == machineir.Add) {
		op = asm.SbbImm
	}
	s.emit(op, s.size(v), v, s.low(rest), 0).Imm = imm
	return true
}

// asCarry returns the relation whose truth is v, turned so that comparing leaves it or its negation in the carry flag.
func (s *Selector) asCarry(v value) (c machineir.Cond, x, y value, ok bool) {
	if ext := s.single(v, machineir.Ext32U); ext != nil {
		v = ext.Args[0]
	}
	cmp := s.single(v, machineir.Cmp)
	if cmp == nil {
		return 0, 0, 0, false
	}
	c, x, y = cmp.Cond, cmp.Args[0], cmp.Args[1]
	if c == machineir.UGt || c == machineir.ULe {
		c, x, y = c.Swap(), y, x
	}
	c, x, y = s.orient(c, x, y)
	imm, constant := s.immediate(y)
	return c, x, y, (c == machineir.ULt || c == machineir.UGe) && (!constant || imm != 0)
}
