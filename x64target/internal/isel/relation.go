package isel

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
)

// conditions has the code that tests each relation after CMP or UCOMIS.
var conditions = [...]asm.Cond{
	machineir.Eq: asm.Equal, machineir.Ne: asm.NotEqual,
	machineir.Lt: asm.Less, machineir.Ge: asm.GreaterEqual, machineir.Gt: asm.Greater, machineir.Le: asm.LessOrEqual,
	machineir.ULt: asm.Below, machineir.UGe: asm.AboveOrEqual, machineir.UGt: asm.Above, machineir.ULe: asm.BelowOrEqual,
	machineir.FGt: asm.Above, machineir.FNotGt: asm.BelowOrEqual, machineir.FGe: asm.AboveOrEqual, machineir.FNotGe: asm.Below,
}

// orient puts a relation's operands in the order in which they are compared.
func orient(at *match.Site, c machineir.Cond, x, y value) (machineir.Cond, value, value) {
	swap := conditions[c] == 0 // only "above" is false for a NaN
	if !c.IsFloat() {
		_, second := at.Immediate(y)
		swap = !second && (at.Instr(x).Op == machineir.Const || at.Foldable(x))
	}
	if swap {
		return c.Swap(), y, x
	}
	return c, x, y
}

// compare sets the flags and returns the condition under which c holds of x and y.
func compare(e *emit.Emitter, c machineir.Cond, x, y value) asm.Cond {
	if cond, ok := compareOverflow(e, c, x, y); ok {
		return cond
	}
	c, x, y = orient(e.At, c, x, y)
	size := e.At.Size(x)
	imm, constant := e.At.Immediate(y)
	switch {
	case conditions[c] == 0:
		e.Unsupported()
	case flagsHold(e.At, x, y):
	case c.IsFloat():
		e.EmitFrom(bySize(size, asm.UComi32, asm.UComi64), size, 0, e.Reg(x), y)
	case constant && imm == 0 && !e.At.Foldable(x):
		testZero(e, c, x)
	case constant:
		e.EmitFrom(asm.CmpImm, size, 0, 0, x).Imm = imm
	default:
		e.EmitFrom(asm.Cmp, size, 0, e.Low(x), y)
	}
	return conditions[c]
}

// testZero compares x with zero.
func testZero(e *emit.Emitter, c machineir.Cond, x value) {
	size, y := e.At.Size(x), x
	if and := e.At.Instr(x); and.Op == machineir.And && and.Block == e.At.Block && !e.At.Wanted(x) && (c == machineir.Eq || c == machineir.Ne) {
		if imm, ok := e.At.Immediate(and.Args[1]); ok {
			e.Emit(asm.TestImm, size, 0, 0, e.Low(and.Args[0])).Imm = imm
			return
		}
		if e.At.Uses(x) == 1 {
			x, y = and.Args[0], and.Args[1]
		}
	}
	e.Emit(asm.Test, size, 0, e.Low(x), e.Low(y))
}

// flagsHold reports whether the site before this one is a conditional move that compares x with y.
func flagsHold(at *match.Site, x, y value) bool {
	for _, v := range slices.Backward(at.Earlier()) {
		in := at.Instr(v)
		if in.Op == machineir.Const {
			continue
		}
		if in.Op != machineir.Select || !in.Type.IsGeneral() || !at.Wanted(v) || testsCarry(at, in.Cond, in.Args[0], in.Args[1]) {
			break
		}
		_, first, second := orient(at, in.Cond, in.Args[0], in.Args[1])
		return first == x && second == y
	}
	return false
}

// selectAddOfCarry emits an Add or Sub of the truth of a relation as ADC or SBB, if the carry flag can hold that.
func selectAddOfCarry(e *emit.Emitter, v value, in *machineir.Instr) bool {
	if in.Op != machineir.Add && in.Op != machineir.Sub {
		return false
	}
	for i, c := range in.Args {
		if (i == 1 || in.Op == machineir.Add) && carryInFlag(e, c, e.At.Index) {
			op := asm.AdcImm
			if in.Op == machineir.Sub {
				op = asm.SbbImm
			}
			e.Emit(op, 8, v, e.Reg(in.Args[1-i]), 0)
			return true
		}
	}
	rest := in.Args[0]
	c, x, y, ok := asCarry(e.At, in.Args[1])
	if !ok && in.Op == machineir.Add {
		rest = in.Args[1]
		c, x, y, ok = asCarry(e.At, in.Args[0])
	}
	if !ok {
		return false
	}
	op, imm := asm.AdcImm, int64(0)
	negated := compare(e, c, x, y) == asm.AboveOrEqual
	if negated { // The truth is 1 less the carry.
		imm = -1
	}
	if negated == (in.Op == machineir.Add) {
		op = asm.SbbImm
	}
	e.Emit(op, e.At.Size(v), v, e.Low(rest), 0).Imm = imm
	return true
}

// asCarry returns the relation whose truth is v, turned so that comparing leaves it or its negation in the carry flag.
func asCarry(at *match.Site, v value) (c machineir.Cond, x, y value, ok bool) {
	if ext := at.Single(v, machineir.Ext32U); ext != nil {
		v = ext.Args[0]
	}
	cmp := at.Single(v, machineir.Cmp)
	if cmp == nil {
		return 0, 0, 0, false
	}
	c, x, y = cmp.Cond, cmp.Args[0], cmp.Args[1]
	if c == machineir.UGt || c == machineir.ULe {
		c, x, y = c.Swap(), y, x
	}
	c, x, y = orient(at, c, x, y)
	imm, constant := at.Immediate(y)
	return c, x, y, (c == machineir.ULt || c == machineir.UGe) && (!constant || imm != 0)
}
