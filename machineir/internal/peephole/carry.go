package peephole

// A carry stays in the processor's flag only if nothing that changes the flags lies between the step that gives
// it and the one that takes it. A bounds check does, so the first step moves down past it:
//
//	s0 = addcarry x0, y0, 0          check.ult 1, n
//	c = carry x0, y0, 0              y1 = load p #8
//	check.ult 1, n             =>    s0 = addcarry x0, y0, 0
//	y1 = load p #8                   c = carry x0, y0, 0
//	s1 = addcarry x1, y1, c          s1 = addcarry x1, y1, c

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxCarryGap is how far a step moves at most, which keeps the pass linear.
const maxCarryGap = 24

// JoinCarries puts each step of a chain of carries next to the instruction that takes its carry.
func JoinCarries(e *ssa.Editor) (changed bool) {
	for _, b := range e.Flow().Order() {
		for v := range e.EachInstr(b) {
			changed = addCarryLast(e, v) || changed
		}
		code := e.F.Blocks[b].Code
		for i := len(code) - 1; i > 0; i-- {
			changed = sinkStep(e, code[max(0, i-maxCarryGap):i], carryTaken(e, code[i])) || changed
		}
	}
	return changed
}

// addCarryLast turns x + (carry + y) into (x + y) + carry.
func addCarryLast(e *ssa.Editor, v mir.Value) bool {
	x, inner := e.Operands(v, mir.Add)
	if e.Instr(inner).Op != mir.Add || e.Instr(x).Op.GivesCarry() {
		return false
	}
	carry := carryTaken(e, inner)
	if carry == mir.NoValue {
		return false
	}
	y, other := e.Operands(inner, mir.Add)
	if y == carry {
		y = other
	}
	rest := e.Op(mir.Add, x, y)
	copy(e.Instr(v).Args, []mir.Value{rest, carry})
	return true
}

// carryTaken returns the operand that v could take from the carry flag, or NoValue.
func carryTaken(e *ssa.Editor, v mir.Value) mir.Value {
	var candidates []mir.Value
	switch in := e.Instr(v); {
	case in.Op.TakesCarry():
		candidates = in.Args[2:]
	case in.Op == mir.Add:
		candidates = in.Args
	case in.Op == mir.Sub:
		candidates = in.Args[1:]
	}
	for _, c := range candidates {
		if e.Instr(c).Op.GivesCarry() {
			return c
		}
	}
	return mir.NoValue
}

// sinkStep moves a carry, and the op before it that gives the same step's word, to the end of some code that uses neither.
func sinkStep(e *ssa.Editor, code []mir.Value, carry mir.Value) bool {
	if carry == mir.NoValue {
		return false
	}
	to := slices.Index(code, carry) + 1
	if to < 2 || to == len(code) {
		return false
	}
	from := to - 1
	if word := e.Instr(code[from-1]); word.Op.TakesCarry() && slices.Equal(word.Args, e.Instr(carry).Args) {
		from--
	}
	step, gap := code[from:to], code[to:]
	for _, v := range gap {
		if args := e.Instr(v).Args; slices.Contains(args, step[0]) || slices.Contains(args, carry) {
			return false
		}
	}
	slices.Reverse(step)
	slices.Reverse(gap)
	slices.Reverse(code[from:])
	return true
}
