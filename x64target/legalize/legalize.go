// Package legalize, for tools that drive one stage of the compiler, rewrites Machine IR until each
// operation is about one instruction of a target. What it leaves is the final Machine IR, which the
// code generator encodes and the validator compares the bytes with. Expanding an operation here,
// where the evaluator can test it, spares the validator a pattern.
package legalize

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/internal/isel/match"
)

type value = machineir.Value

type legalizer struct {
	machineir.Cursor
	program *machineir.Program
	target  x64target.Target
	helpers map[helperKind]int64 // the functions that serve MemZero and MemMove

	lastTest     floatTest // the last that went through a mask in this walk over the block
	lastOperands [2]value  // the integers that stand for it
}

// Program legalizes a well-formed program in place. It may add functions after the others.
func Program(p *machineir.Program, t x64target.Target) {
	l := &legalizer{program: p, target: t}
	reports := slices.ContainsFunc(p.Traps, func(t machineir.Trap) bool { return t.Bounds.Form != core.NoBounds })
	for _, f := range p.Funcs {
		l.F = f
		for b, n := 0, len(f.Blocks); reports && b < n; b++ {
			l.Block = machineir.BlockID(b)
			l.splitReportingChecks()
		}
		for b := range machineir.BlockID(len(f.Blocks)) {
			l.Block = b
			l.code()
			l.end()
		}
	}
}

func (l *legalizer) baseline() bool { return l.target == x64target.Baseline }

// An expansion emits the code that replaces an instruction. If that has a value, the last one emitted gives it.
type expansion func(l *legalizer, in machineir.Instr)

// expansionOf returns nil for an instruction that is legal as it is.
func (l *legalizer) expansionOf(in *machineir.Instr) expansion {
	if in.Op.Is(machineir.HasImm) && (in.Imm < -match.MaxOffset || in.Imm > match.MaxOffset) && len(in.Args) > 0 {
		return (*legalizer).farAccess
	}
	if in.Type.IsVector() || len(in.Args) > 0 && l.F.Type(in.Args[len(in.Args)-1]).IsVector() {
		return l.vectorExpansion(in)
	}
	switch in.Op {
	case machineir.MemZero, machineir.MemMove:
		return (*legalizer).blockOp
	case machineir.LoadAtomic:
		return (*legalizer).atomicLoad
	case machineir.Select, machineir.Cmp, machineir.Check:
		if in.Type.IsFloat() {
			return l.floatSelect(in)
		}
		if testsFloatEquality(in.Cond) {
			return (*legalizer).floatEquality
		}
	case machineir.Mask:
		if in.Type.IsInt() {
			return (*legalizer).integerMask
		}
	case machineir.Mul:
		if c, ok := l.F.Const(in.Args[1]); ok && in.Type.IsInt() && shiftsAndAdds(c) {
			return (*legalizer).multiply
		}
	case machineir.Sub:
		if l.magnitudeOf(in) != machineir.NoValue {
			return (*legalizer).magnitude
		}
	case machineir.And:
		if !l.baseline() && (l.isNot(in.Args[0]) || l.isNot(in.Args[1])) {
			return (*legalizer).andNot
		}
	case machineir.AndNot, machineir.Clz, machineir.Ctz, machineir.PopCount:
		if l.baseline() && in.Type.IsInt() {
			return (*legalizer).bitOp
		}
	case machineir.Floor, machineir.Ceil, machineir.Trunc, machineir.Nearest:
		if l.baseline() {
			return (*legalizer).round
		}
	}
	return nil
}

// code legalizes the current block's instructions. Expansions may emit what needs expanding in its turn.
func (l *legalizer) code() {
	for again := true; again; {
		again, l.lastTest = false, floatTest{}
		code := l.F.Blocks[l.Block].Code
		for i, v := range code {
			expand := l.expansionOf(&l.F.Instrs[v])
			if expand != nil && !again {
				again, l.F.Blocks[l.Block].Code = true, append(make([]value, 0, len(code)+16), code[:i]...)
			}
			if expand != nil {
				l.replace(v, expand)
			} else if again {
				l.F.Blocks[l.Block].Code = append(l.F.Blocks[l.Block].Code, v)
			}
		}
	}
}

// replace emits the expansion of v, whose last instruction takes over its number.
func (l *legalizer) replace(v value, expand expansion) {
	in := l.F.Instrs[v]
	l.Pos, l.F.Instrs[v] = in.Pos, machineir.Instr{}
	expand(l, in)
	if code := l.F.Blocks[l.Block].Code; in.Type != machineir.Void {
		last := &code[len(code)-1]
		l.F.Instrs[v], l.F.Instrs[*last], *last = l.F.Instrs[*last], machineir.Instr{}, v
	}
}

func (l *legalizer) end() {
	end := &l.F.Blocks[l.Block].End
	l.Pos = end.Pos
	switch {
	case end.Kind == machineir.Switch:
		l.lowerSwitch(*end)
	case end.Kind == machineir.Branch && testsFloatEquality(end.Cond):
		end.Cond = l.throughMask(end.Cond, end.Args)
	}
}

// atomicLoad emits an ordinary load. The processor keeps loads in order, and atomic stores have their own fences.
func (l *legalizer) atomicLoad(in machineir.Instr) {
	in.Op, in.Memory = machineir.Load, machineir.Atomic
	l.Emit(in, in.Args...)
}

// farAccess adds an offset that no displacement holds to the address of a load or store.
func (l *legalizer) farAccess(in machineir.Instr) {
	in.Args[0], in.Imm = l.Plus(in.Args[0], in.Imm), 0
	l.Emit(in, in.Args...)
}
