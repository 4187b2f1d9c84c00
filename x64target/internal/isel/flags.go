package isel

// This file selects the instructions that have two results: a word and a flag.
// Machine IR has an op for each result. The later one's site computes both, and the earlier gets no code.
// A carry stays in its flag if the next step of the chain follows with nothing between that changes flags:
//
//	s0 = addcarry x0, y0, 0
//	c0 = carry x0, y0, 0        add s0, y0
//	s1 = addcarry x1, y1, c0    adc s1, y1

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
)

// carryInFlag reports whether the carry flag can hold c from its site up to position i of the block, and if so sees to that.
func carryInFlag(e *emit.Emitter, c value, i int) bool {
	from := e.At.IndexOf(c)
	if in := e.At.Instr(c); !in.Op.GivesCarry() || in.Block != e.At.Block || i-from > match.MaxFlagSpan {
		return false
	}
	for _, v := range e.At.Func.Blocks[e.At.Block].Code[from+1 : i] {
		in := e.At.Instr(v)
		chooses := in.Op == machineir.Select && in.Type.IsGeneral() && in.Args[0] == c && testsCarry(e.At, in.Cond, c, in.Args[1])
		if !emit.IsLeaf(in.Op) && !in.Op.IsAccess() && !chooses || e.At.IsVector(in) {
			return false
		}
	}
	e.InFlag = c
	return true
}

// testsCarry reports whether a relation compares a carry with zero. The flags of a first borrow are only a comparison's.
func testsCarry(at *match.Site, c machineir.Cond, x, y value) bool {
	in := at.Instr(x)
	return c <= machineir.Ne && at.IsZero(y) && (in.Op == machineir.Carry || in.Op == machineir.Borrow && !at.IsZero(in.Args[2]))
}

// compareOrCarry is compare for a jump or a conditional move, which can also test a carry in its flag.
func compareOrCarry(e *emit.Emitter, c machineir.Cond, x, y value) asm.Cond {
	switch {
	case !testsCarry(e.At, c, x, y) || !carryInFlag(e, x, e.At.Index):
		return compare(e, c, x, y)
	case c == machineir.Ne:
		return asm.Below
	}
	return asm.AboveOrEqual
}

// selectCarryStep selects AddCarry, Carry, SubBorrow or Borrow.
func selectCarryStep(e *emit.Emitter, v value, in *machineir.Instr) {
	x, y, c := in.Args[0], in.Args[1], in.Args[2]
	first, later, laterImm, wordOp := asm.AddForFlags, asm.Adc, asm.AdcImm, machineir.AddCarry
	if in.Op.Subtracts() {
		first, later, laterImm, wordOp = asm.Sub, asm.Sbb, asm.SbbImm, machineir.SubBorrow
	} else if e.At.IsZero(x) {
		x, y = y, x
	}
	word, start := v, e.At.Index
	if in.Op.GivesCarry() {
		earlier := e.At.Partner(in, wordOp)
		if earlier != 0 {
			start = e.At.IndexOf(earlier)
		}
		word = e.Adopt(earlier, 8)
	}
	if start != e.At.Index {
		e.At.ShareOperands(in)
	}
	switch {
	case e.At.IsZero(c):
		e.Binary(first, word, x, y)
	case !carryInFlag(e, c, start):
		e.Emit(asm.Neg, 8, e.Temp(asm.General, 8), e.Reg(c), 0)
		fallthrough
	default:
		if e.At.IsZero(y) {
			e.Emit(laterImm, 8, word, e.Reg(x), 0)
		} else {
			e.Binary(later, word, x, y)
		}
	}
	if in.Op.GivesCarry() && e.At.Wanted(v) {
		setIf(e, v, asm.Below)
	}
}

// setIf defines v as 1 if the flags meet a condition, and else as 0.
func setIf(e *emit.Emitter, v value, cond asm.Cond) {
	flag := e.Temp(asm.General, 4)
	e.Emit(asm.SetIf, 1, flag, 0, 0).Cond = cond
	e.Emit(asm.MovZX8, 4, v, 0, flag)
}

// compareOverflow sets the flags by a signed sum, difference or product r, if a relation is the test that lowering gives for it:
//
//	r = add x, y    ge (x ^ r) & (y ^ r), 0
//	r = sub x, y    ge (x ^ r) & (x ^ y), 0
//	r = mul x, y    eq mulhighs(x, y), r >> 63
//
// It defines r if that comes just before the test, and otherwise repeats the operation.
func compareOverflow(e *emit.Emitter, c machineir.Cond, a, b value) (cond asm.Cond, ok bool) {
	r, op, tests := overflowOf(e.At, c, a, b)
	if r == 0 {
		return 0, false
	}
	before := e.At.Nearest(e.At.Index)
	for slices.Contains(tests[:], e.At.Instr(before)) {
		before = e.At.Nearest(e.At.IndexOf(before))
	}
	if before != r {
		before = 0
	}
	args := e.At.Instr(r).Args
	e.Binary(op, e.Adopt(before, 8), args[0], args[1])
	if c == machineir.Eq || c == machineir.Ge {
		return asm.Overflow.Not(), true
	}
	return asm.Overflow, true
}

// overflowOf returns the value whose overflow a relation tests, or else 0, with its op and the instructions of the test.
func overflowOf(at *match.Site, c machineir.Cond, a, b value) (r value, op asm.Op, tests [3]*machineir.Instr) {
	are := func(in *machineir.Instr, x, y value) bool {
		return in.Args[0] == x && in.Args[1] == y || in.Op.Is(machineir.Commutes) && in.Args[0] == y && in.Args[1] == x
	}
	if c > machineir.Ge || at.Func.Type(a) != machineir.I64 {
		return 0, 0, tests
	}
	if high, sign := at.Single(a, machineir.MulHighS), at.Single(b, machineir.ShrS); c <= machineir.Ne && high != nil && sign != nil {
		product := at.Instr(sign.Args[0])
		if count, _ := at.Func.Const(sign.Args[1]); count == 63 && product.Op == machineir.Mul && are(product, high.Args[0], high.Args[1]) {
			return sign.Args[0], asm.IMul, [3]*machineir.Instr{high, sign}
		}
	}
	both := at.Single(a, machineir.And)
	if c <= machineir.Ne || both == nil || !at.IsZero(b) {
		return 0, 0, tests
	}
	first, second := at.Single(both.Args[0], machineir.Xor), at.Single(both.Args[1], machineir.Xor)
	if first == nil || second == nil {
		return 0, 0, tests
	}
	for _, r := range first.Args {
		switch in := at.Instr(r); {
		case in.Op == machineir.Add && (are(first, in.Args[0], r) && are(second, in.Args[1], r) || are(first, in.Args[1], r) && are(second, in.Args[0], r)):
			return r, asm.AddForFlags, [3]*machineir.Instr{first, second, both}
		case in.Op == machineir.Sub && are(first, in.Args[0], r) && are(second, in.Args[0], in.Args[1]):
			return r, asm.Sub, [3]*machineir.Instr{first, second, both}
		}
	}
	return 0, 0, tests
}
