package isel

import (
	"math/bits"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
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

func selectInteger(e *emit.Emitter, v value, in *machineir.Instr) {
	size := e.At.Size(v)
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	if _, ok := e.At.Func.Const(x); ok && in.Op.Is(machineir.Commutes) {
		x, y = y, x
	}
	switch in.Op {
	case machineir.Add, machineir.Sub, machineir.And, machineir.Or, machineir.Xor:
		if selectAddOfCarry(e, v, in) || selectLea(e, v, in) || in.Op == machineir.And && selectLowBits(e, v, x, y) {
			return
		}
		if imm, ok := e.At.Immediate(y); ok {
			e.Emit(arithmetic(in.Op).imm, size, v, e.Low(x), 0).Imm = imm
		} else {
			e.Binary(arithmetic(in.Op).reg, v, x, y)
		}
	case machineir.Mul:
		if !selectWide(e, v, in) {
			selectMultiply(e, v, x, y)
		}
	case machineir.Neg, machineir.Not, machineir.ByteSwap:
		e.Emit(unaryTable[in.Op], size, v, e.Low(x), 0)
	case machineir.MulHighS, machineir.MulHighU, machineir.DivS, machineir.DivU, machineir.RemS, machineir.RemU,
		machineir.DivWide, machineir.RemWide:
		selectWide(e, v, in)
	case machineir.Shl, machineir.ShrU, machineir.ShrS, machineir.RotL, machineir.RotR:
		selectShift(e, v, in.Op, x, y)
	case machineir.Cmp:
		setIf(e, v, compare(e, in.Cond, x, y))
	case machineir.Select:
		yes, no := e.Low(in.Args[2]), e.Low(in.Args[3])
		cond := compareOrCarry(e, in.Cond, x, y)
		e.Emit(asm.MovIf, size, v, no, yes).Cond = cond
	default:
		selectBitManipulation(e, v, in)
	}
}

// selectLowBits selects an And that keeps the low bits of x, if an instruction does that without overwriting x.
func selectLowBits(e *emit.Emitter, v, x, y value) bool {
	mask, _ := e.At.Func.Const(y)
	if mask <= 0 || mask&(mask+1) != 0 {
		return false
	}
	switch length := bits.Len64(uint64(mask)); {
	case selectBitField(e, v, x, length):
	case length == 8:
		e.Emit(asm.MovZX8, 4, v, 0, e.Low(x))
	case length == 16:
		e.Emit(asm.MovZX16, 4, v, 0, e.Low(x))
	default:
		return false
	}
	return true
}

// selectBitField selects the low bits of x as one instruction with the shift that gives x, if there is one.
func selectBitField(e *emit.Emitter, v, x value, length int) bool {
	shift := e.At.Single(x, machineir.ShrU)
	if shift == nil || !e.AVX() {
		return false
	}
	start, _ := e.At.Func.Const(shift.Args[1])
	if start <= 0 || start > int64(shift.Type.Bits())-int64(length) {
		return false
	}
	e.EmitFrom(asm.Bextr, e.At.Size(x), v, e.Constant(start|int64(length)<<8), shift.Args[0])
	return true
}

// selectPtrAdd selects a PtrAdd as the integer sum, or difference, that it is to the processor.
func selectPtrAdd(e *emit.Emitter, v value, in *machineir.Instr) {
	sum, args := *in, [2]value(in.Args)
	sum.Op, sum.Args = machineir.Add, args[:]
	if negation := e.At.Single(args[1], machineir.Neg); negation != nil {
		sum.Op, args[1] = machineir.Sub, negation.Args[0]
	}
	selectInteger(e, v, &sum)
}

// selectBitManipulation selects the integer ops that the baseline lacks.
func selectBitManipulation(e *emit.Emitter, v value, in *machineir.Instr) {
	switch o := in.Op; {
	case e.AVX() && o == machineir.AndNot:
		e.Binary(asm.Andn, v, in.Args[1], in.Args[0])
	case e.AVX() && (o == machineir.Clz || o == machineir.Ctz || o == machineir.PopCount):
		e.EmitFrom(unaryTable[o], e.At.Size(v), v, 0, in.Args[0])
	default:
		e.Unsupported()
	}
}

// selectLea emits a sum as one LEA if that takes in another operation. The allocator
// turns the other additions into LEA where that saves a copy.
func selectLea(e *emit.Emitter, v value, in *machineir.Instr) bool {
	a, ok := e.At.AsAddress(in)
	if ok {
		e.EmitAt(asm.Lea, e.At.Size(v), v, 0, a)
	}
	return ok
}

func selectMultiply(e *emit.Emitter, v, x, y value) {
	switch imm, ok := e.At.Immediate(y); {
	case !ok:
		e.Binary(asm.IMul, v, x, y)
	case imm == 3 || imm == 5 || imm == 9:
		e.EmitAt(asm.Lea, e.At.Size(v), v, 0, match.Address{Base: x, Index: x, Scale: uint8(bits.Len64(uint64(imm)) - 1)})
	default:
		e.EmitFrom(asm.IMulImm, e.At.Size(v), v, 0, x).Imm = imm
	}
}

func selectShift(e *emit.Emitter, v value, o machineir.Op, x, y value) {
	size, ops := e.At.Size(v), shiftTable[o]
	mask := 8*int64(size) - 1
	count, constant := e.At.Func.Const(y)
	switch {
	case constant && e.AVX() && ops.free == 0:
		if o == machineir.RotL {
			count = -count
		}
		e.EmitFrom(asm.Rorx, size, v, 0, x).Imm = count & mask
	case constant:
		e.Emit(ops.imm, size, v, e.Low(x), 0).Imm = count & mask
	case e.AVX() && ops.free != 0:
		e.EmitFrom(ops.free, size, v, e.Low(y), x)
	default:
		e.Emit(ops.cl, size, v, e.Low(x), 0).Uses[asm.C] = e.Low(y)
	}
}
