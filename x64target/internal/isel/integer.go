package isel

import (
	"math/bits"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
)

// arithmeticOps are the forms of an op that can also change memory.
type arithmeticOps struct{ reg, imm, to, immTo, to8, immTo8 asm.Op }

var arithmeticTable = [...]arithmeticOps{
	machineir.Add:    {asm.Add, asm.AddImm, asm.AddTo, asm.AddImmTo, asm.AddTo8, asm.AddImmTo8},
	machineir.PtrAdd: {asm.Add, asm.AddImm, asm.AddTo, asm.AddImmTo, asm.AddTo8, asm.AddImmTo8},
	machineir.Sub:    {asm.Sub, asm.SubImm, asm.SubTo, asm.SubImmTo, asm.SubTo8, asm.SubImmTo8},
	machineir.And:    {asm.And, asm.AndImm, asm.AndTo, asm.AndImmTo, asm.AndTo8, asm.AndImmTo8},
	machineir.Or:     {asm.Or, asm.OrImm, asm.OrTo, asm.OrImmTo, asm.OrTo8, asm.OrImmTo8},
	machineir.Xor:    {asm.Xor, asm.XorImm, asm.XorTo, asm.XorImmTo, asm.XorTo8, asm.XorImmTo8},
}

func arithmetic(o machineir.Op) *arithmeticOps {
	if int(o) < len(arithmeticTable) && arithmeticTable[o].reg != 0 {
		return &arithmeticTable[o]
	}
	return nil
}

// shiftTable has the forms of each shift: by an immediate, by CL, and by any register.
var shiftTable = [...]struct{ imm, cl, free asm.Op }{
	machineir.Shl:  {asm.ShlImm, asm.ShlCL, asm.Shlx},
	machineir.ShrU: {asm.ShrImm, asm.ShrCL, asm.Shrx},
	machineir.ShrS: {asm.SarImm, asm.SarCL, asm.Sarx},
	machineir.RotL: {asm.RolImm, asm.RolCL, 0},
	machineir.RotR: {asm.RorImm, asm.RorCL, 0},
}

var unaryTable = [...]asm.Op{
	machineir.Neg: asm.Neg, machineir.Not: asm.Not, machineir.ByteSwap: asm.Bswap,
	machineir.Clz: asm.Lzcnt, machineir.Ctz: asm.Tzcnt, machineir.PopCount: asm.Popcnt,
}

func (s *Selector) integer(v value, in *machineir.Instr) {
	size := s.size(v)
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	if _, ok := s.f.Const(x); ok && in.Op.Is(machineir.Commutes) {
		x, y = y, x
	}
	switch in.Op {
	case machineir.Add, machineir.Sub, machineir.And, machineir.Or, machineir.Xor:
		if s.carry(v, in) || s.lea(v, in) || in.Op == machineir.And && s.lowBits(v, x, y) {
			return
		}
		if imm, ok := s.immediate(y); ok {
			s.emit(arithmetic(in.Op).imm, size, v, s.low(x), 0).Imm = imm
		} else {
			s.binary(arithmetic(in.Op).reg, v, x, y)
		}
	case machineir.Mul:
		if !s.wide(v, in) {
			s.multiply(v, x, y)
		}
	case machineir.Neg, machineir.Not, machineir.ByteSwap:
		s.emit(unaryTable[in.Op], size, v, s.low(x), 0)
	case machineir.MulHighS, machineir.MulHighU, machineir.DivS, machineir.DivU, machineir.RemS, machineir.RemU,
		machineir.DivWide, machineir.RemWide:
		s.wide(v, in)
	case machineir.Shl, machineir.ShrU, machineir.ShrS, machineir.RotL, machineir.RotR:
		s.shift(v, in.Op, x, y)
	case machineir.Cmp:
		s.truth(v, s.relation(in.Cond, x, y))
	case machineir.Select:
		yes, no := s.low(in.Args[2]), s.low(in.Args[3])
		cond := s.condition(in.Cond, x, y)
		s.emit(asm.MovIf, size, v, no, yes).Cond = cond
	default:
		s.bitManipulation(v, in)
	}
}

// lowBits selects an And that keeps the low bits of x, if an instruction does that without overwriting x.
func (s *Selector) lowBits(v, x, y value) bool {
	mask, _ := s.f.Const(y)
	if mask <= 0 || mask&(mask+1) != 0 {
		return false
	}
	switch length := bits.Len64(uint64(mask)); {
	case s.bitField(v, x, length):
	case length == 8:
		s.emit(asm.MovZX8, 4, v, 0, s.low(x))
	case length == 16:
		s.emit(asm.MovZX16, 4, v, 0, s.low(x))
	default:
		return false
	}
	return true
}

// bitField selects the low bits of x as one instruction with the shift that gives x, if there is one.
func (s *Selector) bitField(v, x value, length int) bool {
	shift := s.single(x, machineir.ShrU)
	if shift == nil || !s.avx() {
		return false
	}
	start, _ := s.f.Const(shift.Args[1])
	if start <= 0 || start > int64(shift.Type.Bits())-int64(length) {
		return false
	}
	s.emitFrom(asm.Bextr, s.size(x), v, s.constant(start|int64(length)<<8), shift.Args[0])
	return true
}

// ptrAdd selects a PtrAdd as the integer sum, or difference, that it is to the processor.
func (s *Selector) ptrAdd(v value, in *machineir.Instr) {
	sum, args := *in, [2]value(in.Args)
	sum.Op, sum.Args = machineir.Add, args[:]
	if negation := s.single(args[1], machineir.Neg); negation != nil {
		sum.Op, args[1] = machineir.Sub, negation.Args[0]
	}
	s.integer(v, &sum)
}

// bitManipulation selects the integer ops that the baseline lacks.
func (s *Selector) bitManipulation(v value, in *machineir.Instr) {
	switch o := in.Op; {
	case s.avx() && o == machineir.AndNot:
		s.binary(asm.Andn, v, in.Args[1], in.Args[0])
	case s.avx() && (o == machineir.Clz || o == machineir.Ctz || o == machineir.PopCount):
		s.emitFrom(unaryTable[o], s.size(v), v, 0, in.Args[0])
	default:
		s.unsupported()
	}
}

// lea emits a sum as one LEA if that takes in another operation. The allocator
// turns the other additions into LEA where that saves a copy.
func (s *Selector) lea(v value, in *machineir.Instr) bool {
	if in.Op != machineir.Add && in.Op != machineir.Sub {
		return false
	}
	var a address
	late := false // whether it starts from the next value of a counter
	if x, c, ok := s.offset(in); ok {
		a.disp = c
		a.base = s.peel(&a, x, 0, false)
		if add := s.part(a.base, machineir.Add, false); add != nil && !s.foldable(add.Args[0]) && !s.foldable(add.Args[1]) {
			s.sum(&a, add.Args[0], add.Args[1], false)
		} else if index, scale := s.scaled(a.base, false); scale != 0 {
			a.base, a.index, a.scale = 0, index, scale
		} else if next := s.latest(&a, a.base, 0); next != a.base {
			a.base, late = next, true
		}
	} else if in.Op == machineir.Add {
		s.sum(&a, in.Args[0], in.Args[1], false)
	}
	if !late && a.scale == 0 && (a.index == 0 || a.disp == 0) && s.f.Instrs[a.base].Op != machineir.SlotAddr {
		return false
	}
	s.emitAt(asm.Lea, s.size(v), v, 0, a)
	return true
}

func (s *Selector) multiply(v, x, y value) {
	switch imm, ok := s.immediate(y); {
	case !ok:
		s.binary(asm.IMul, v, x, y)
	case imm == 3 || imm == 5 || imm == 9:
		s.emitAt(asm.Lea, s.size(v), v, 0, address{base: x, index: x, scale: uint8(bits.Len64(uint64(imm)) - 1)})
	default:
		s.emitFrom(asm.IMulImm, s.size(v), v, 0, x).Imm = imm
	}
}

func (s *Selector) shift(v value, o machineir.Op, x, y value) {
	size, ops := s.size(v), shiftTable[o]
	mask := 8*int64(size) - 1
	count, constant := s.f.Const(y)
	switch {
	case constant && s.avx() && ops.free == 0:
		if o == machineir.RotL {
			count = -count
		}
		s.emitFrom(asm.Rorx, size, v, 0, x).Imm = count & mask
	case constant:
		s.emit(ops.imm, size, v, s.low(x), 0).Imm = count & mask
	case s.avx() && ops.free != 0:
		s.emitFrom(ops.free, size, v, s.low(y), x)
	default:
		s.emit(ops.cl, size, v, s.low(x), 0).Uses[asm.C] = s.low(y)
	}
}
