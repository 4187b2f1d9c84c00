package peephole

// Core has no carry flag, so a step of a sum of several words is spelled with comparisons,
// as the front end spells bits.Add64. Where below gives 1 or 0 for an unsigned x < y,
//
//	partial = x + y
//	sum = partial + below(0, c)                      =>   sum = addcarry x, y, c
//	out = below(partial, x) | below(sum, partial)         out = carry x, y, c
//
// and a difference likewise, with out = below(x, y) | below(partial, below(0, c)).

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// FindCarries replaces those two patterns.
func FindCarries(e *ssa.Editor) (changed bool) {
	for b := range e.F.Blocks {
		code := e.F.Blocks[b].Code
		for i, v := range code {
			if in := e.Instr(v); in.Op == mir.Or && in.Type == mir.I64 {
				changed = findCarry(e, v) || findBorrow(e, v, code[max(0, i-maxBorrowSpan):i]) || changed
			}
		}
	}
	return changed
}

// maxBorrowSpan is how far back a difference is sought from its borrow, which does not use it. The pattern has four instructions there.
const maxBorrowSpan = 8

// below takes v apart if it is the truth of x < y for unsigned words, and otherwise gives NoValue twice.
func below(e *ssa.Editor, v mir.Value) (x, y mir.Value) {
	truth, _ := e.Operands(v, mir.Ext32U)
	if in := e.Instr(truth); in.Op == mir.Cmp && in.Cond == mir.ULt && e.F.Type(in.Args[0]) == mir.I64 {
		return in.Args[0], in.Args[1]
	}
	return mir.NoValue, mir.NoValue
}

func findCarry(e *ssa.Editor, out mir.Value) bool {
	first, second := e.Operands(out, mir.Or)
	partial, addend := below(e, first)
	sum, than := below(e, second)
	x, y := e.Operands(partial, mir.Add)
	base, bit := e.Operands(sum, mir.Add)
	zero, c := below(e, bit)
	if x == mir.NoValue || addend != x || than != partial || base != partial || !e.IsConst(zero, 0) {
		return false
	}
	become(e, sum, mir.AddCarry, x, y, c)
	become(e, out, mir.Carry, x, y, c)
	return true
}

func findBorrow(e *ssa.Editor, out mir.Value, before []mir.Value) bool {
	first, second := e.Operands(out, mir.Or)
	x, y := below(e, first)
	partial, bit := below(e, second)
	zero, c := below(e, bit)
	if from, taken := e.Operands(partial, mir.Sub); x == mir.NoValue || from != x || taken != y || !e.IsConst(zero, 0) {
		return false
	}
	for _, v := range before {
		if from, taken := e.Operands(v, mir.Sub); from == partial && taken == bit {
			become(e, v, mir.SubBorrow, x, y, c)
		}
	}
	become(e, out, mir.Borrow, x, y, c)
	return true
}

func become(e *ssa.Editor, v mir.Value, o mir.Op, args ...mir.Value) {
	in := e.Instr(v)
	in.Op, in.Args = o, e.F.List(args...)
}
