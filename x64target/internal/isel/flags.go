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
)

// maxFlagSpan bounds the search for what set the flags. It allows for two loads, a store and their constants.
const maxFlagSpan = 12

// nearest returns the latest instruction before position i of the block that is not a constant, or else 0.
func (s *Selector) nearest(i int) value {
	for _, v := range slices.Backward(s.f.Blocks[s.block].Code[max(0, i-maxFlagSpan):i]) {
		if s.f.Instrs[v].Op != machineir.Const {
			return v
		}
	}
	return 0
}

// partner returns the instruction just before the current one if it is the op o on the same operands, or else 0.
func (s *Selector) partner(in *machineir.Instr, o machineir.Op) value {
	if v := s.nearest(s.index); s.f.Instrs[v].Op == o && slices.Equal(s.f.Instrs[v].Args, in.Args) {
		return v
	}
	return 0
}

// adopt makes the current site the one that defines an earlier value. It returns a temporary if nothing needs that.
func (s *Selector) adopt(v value, size uint8) value {
	if v == 0 || !s.wanted(v) {
		return s.temp(asm.General, size)
	}
	s.facts[v].adopted = true
	return v
}

// shareOperands counts as one use those of an instruction and its partner, so that a load may be folded.
func (s *Selector) shareOperands(in *machineir.Instr) {
	for _, arg := range in.Args[:2] {
		if s.facts[arg].uses == 2 {
			s.facts[arg].uses = 1
		}
	}
}

// carryInFlag reports whether the carry flag can hold c from its site up to position i of the block, and if so sees to that.
func (s *Selector) carryInFlag(c value, i int) bool {
	from := int(s.facts[c].index)
	if in := &s.f.Instrs[c]; !in.Op.GivesCarry() || in.Block != s.block || i-from > maxFlagSpan {
		return false
	}
	for _, v := range s.f.Blocks[s.block].Code[from+1 : i] {
		in := &s.f.Instrs[v]
		chooses := in.Op == machineir.Select && in.Type.IsGeneral() && in.Args[0] == c && s.testsCarry(in.Cond, c, in.Args[1])
		if !isLeaf(in.Op) && !in.Op.IsAccess() && !chooses || s.isVector(in) {
			return false
		}
	}
	s.inFlag = c
	return true
}

// testsCarry reports whether a relation compares a carry with zero. The flags of a first borrow are only a comparison's.
func (s *Selector) testsCarry(c machineir.Cond, x, y value) bool {
	in := &s.f.Instrs[x]
	return c <= machineir.Ne && s.isZero(y) && (in.Op == machineir.Carry || in.Op == machineir.Borrow && !s.isZero(in.Args[2]))
}

// condition is relation for a jump or a conditional move, which can also test a carry in its flag.
func (s *Selector) condition(c machineir.Cond, x, y value) asm.Cond {
	switch {
	case !s.testsCarry(c, x, y) || !s.carryInFlag(x, s.index):
		return s.relation(c, x, y)
	case c == machineir.Ne:
		return asm.Below
	}
	return asm.AboveOrEqual
}

// carryStep selects AddCarry, Carry, SubBorrow or Borrow.
func (s *Selector) carryStep(v value, in *machineir.Instr) {
	x, y, c := in.Args[0], in.Args[1], in.Args[2]
	first, later, laterImm, wordOp := asm.AddForFlags, asm.Adc, asm.AdcImm, machineir.AddCarry
	if in.Op.Subtracts() {
		first, later, laterImm, wordOp = asm.Sub, asm.Sbb, asm.SbbImm, machineir.SubBorrow
	} else if s.isZero(x) {
		x, y = y, x
	}
	word, start := v, s.index
	if in.Op.GivesCarry() {
		earlier := s.partner(in, wordOp)
		if earlier != 0 {
			start = int(s.facts[earlier].index)
		}
		word = s.adopt(earlier, 8)
	}
	if start != s.index {
		s.shareOperands(in)
	}
	switch {
	case s.isZero(c):
		s.binary(first, word, x, y)
	case !s.carryInFlag(c, start):
		s.emit(asm.Neg, 8, s.temp(asm.General, 8), s.reg(c), 0)
		fallthrough
	default:
		if s.isZero(y) {
			s.emit(laterImm, 8, word, s.reg(x), 0)
		} else {
			s.binary(later, word, x, y)
		}
	}
	if in.Op.GivesCarry() && s.wanted(v) {
		s.truth(v, asm.Below)
	}
}

func (s *Selector) isZero(v value) bool {
	c, ok := s.f.Const(v)
	return ok && c == 0
}

// truth defines v as 1 if the flags meet a condition, and else as 0.
func (s *Selector) truth(v value, cond asm.Cond) {
	flag := s.temp(asm.General, 4)
	s.emit(asm.SetIf, 1, flag, 0, 0).Cond = cond
	s.emit(asm.MovZX8, 4, v, 0, flag)
}

// overflow sets the flags by a signed sum, difference or product r, if a relation is the test that lowering gives for it:
//
//	r = add x, y    ge (x ^ r) & (y ^ r), 0
//	r = sub x, y    ge (x ^ r) & (x ^ y), 0
//	r = mul x, y    eq mulhighs(x, y), r >> 63
//
// It defines r if that comes just before the test, and otherwise repeats the operation.
func (s *Selector) overflow(c machineir.Cond, a, b value) (cond asm.Cond, ok bool) {
	r, op, tests := s.overflowOf(c, a, b)
	if r == 0 {
		return 0, false
	}
	before := s.nearest(s.index)
	for slices.Contains(tests[:], &s.f.Instrs[before]) {
		before = s.nearest(int(s.facts[before].index))
	}
	if before != r {
		before = 0
	}
	args := s.f.Instrs[r].Args
	s.binary(op, s.adopt(before, 8), args[0], args[1])
	if c == machineir.Eq || c == machineir.Ge {
		return asm.Overflow.Not(), true
	}
	return asm.Overflow, true
}

// overflowOf returns the value whose overflow a relation tests, or else 0, with its op and the instructions of the test.
func (s *Selector) overflowOf(c machineir.Cond, a, b value) (r value, op asm.Op, tests [3]*machineir.Instr) {
	are := func(in *machineir.Instr, x, y value) bool {
		return in.Args[0] == x && in.Args[1] == y || in.Op.Is(machineir.Commutes) && in.Args[0] == y && in.Args[1] == x
	}
	if c > machineir.Ge || s.f.Type(a) != machineir.I64 {
		return 0, 0, tests
	}
	if high, sign := s.single(a, machineir.MulHighS), s.single(b, machineir.ShrS); c <= machineir.Ne && high != nil && sign != nil {
		product := &s.f.Instrs[sign.Args[0]]
		if count, _ := s.f.Const(sign.Args[1]); count == 63 && product.Op == machineir.Mul && are(product, high.Args[0], high.Args[1]) {
			return sign.Args[0], asm.IMul, [3]*machineir.Instr{high, sign}
		}
	}
	both := s.single(a, machineir.And)
	if c <= machineir.Ne || both == nil || !s.isZero(b) {
		return 0, 0, tests
	}
	first, second := s.single(both.Args[0], machineir.Xor), s.single(both.Args[1], machineir.Xor)
	if first == nil || second == nil {
		return 0, 0, tests
	}
	for _, r := range first.Args {
		switch in := &s.f.Instrs[r]; {
		case in.Op == machineir.Add && (are(first, in.Args[0], r) && are(second, in.Args[1], r) || are(first, in.Args[1], r) && are(second, in.Args[0], r)):
			return r, asm.AddForFlags, [3]*machineir.Instr{first, second, both}
		case in.Op == machineir.Sub && are(first, in.Args[0], r) && are(second, in.Args[0], in.Args[1]):
			return r, asm.Sub, [3]*machineir.Instr{first, second, both}
		}
	}
	return 0, 0, tests
}
