package isel

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/lir"
)

var floatTable = [...]asm.Op{
	machineir.Add: asm.FAdd, machineir.Sub: asm.FSub, machineir.Mul: asm.FMul,
	machineir.FDiv: asm.FDiv, machineir.FMin: asm.FMin, machineir.FMax: asm.FMax,
	machineir.And: asm.AndPs, machineir.Or: asm.OrPs, machineir.Xor: asm.XorPs,
}

// roundingModes has the immediate of ROUND for each op; bit 3 keeps the inexact flag clear.
var roundingModes = [...]int64{machineir.Nearest: 8, machineir.Floor: 9, machineir.Ceil: 10, machineir.Trunc: 11}

// bySize chooses between the forms for F32 and F64.
func bySize(size uint8, single, double asm.Op) asm.Op {
	if size == 4 {
		return single
	}
	return double
}

func selectFloat(e *emit.Emitter, v value, in *machineir.Instr) {
	size := e.At.Size(v)
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	switch o := in.Op; o {
	case machineir.Add, machineir.Sub, machineir.Mul, machineir.FDiv, machineir.FMin, machineir.FMax:
		e.Binary(floatTable[o], v, x, y)
	case machineir.And, machineir.Or, machineir.Xor:
		e.Emit(floatTable[o], size, v, e.Reg(x), e.Reg(y))
	case machineir.AndNot:
		e.Emit(asm.AndnPs, size, v, e.Reg(y), e.Reg(x))
	case machineir.Sqrt:
		e.Emit(asm.FSqrt, size, v, e.Reg(x), e.Reg(x))
	case machineir.MulAdd:
		selectMulAdd(e, v, in)
	case machineir.Mask:
		floatMask(e, v, in.Cond, x, y)
	case machineir.Floor, machineir.Ceil, machineir.Trunc, machineir.Nearest:
		if !e.AVX() {
			e.Unsupported()
		}
		e.Emit(bySize(size, asm.Round32, asm.Round64), size, v, e.Reg(x), e.Reg(x)).Imm = roundingModes[o]
	case machineir.Select:
		if !e.AVX() || e.At.Func.Type(x) != in.Type {
			e.Unsupported()
			return
		}
		mask := e.Temp(asm.Vector, size)
		floatMask(e, mask, in.Cond, x, y)
		e.Emit(bySize(size, asm.Blend32, asm.Blend64), size, v, e.Reg(in.Args[3]), e.Reg(in.Args[2])).Uses[asm.C] = mask
	default:
		e.Unsupported()
	}
}

func selectMulAdd(e *emit.Emitter, v value, in *machineir.Instr) {
	if !e.AVX() {
		e.Unsupported()
		return
	}
	x, y := in.Args[0], in.Args[1]
	if !e.At.Foldable(y) && (e.At.Foldable(x) || e.At.Instr(x).Op == machineir.Const) {
		x, y = y, x
	}
	factor := e.Reg(x)
	e.EmitFrom(asm.FMulAdd, e.At.Size(v), v, e.Reg(in.Args[2]), y).Uses[asm.C] = factor
}

// floatPredicate returns the immediate of CMPSS, CMPSD, CMPPS or CMPPD for a relation, and whether the operands change places.
func floatPredicate(c machineir.Cond) (imm int64, swap bool) {
	swap = c == machineir.FGt || c == machineir.FNotGt || c == machineir.FGe || c == machineir.FNotGe
	if swap {
		c = c.Swap()
	}
	return [...]int64{
		machineir.FEq: 0, machineir.FLt: 1, machineir.FLe: 2, machineir.FNe: 4, machineir.FNotLt: 5, machineir.FNotLe: 6,
	}[c], swap
}

func floatMask(e *emit.Emitter, def lir.VReg, c machineir.Cond, x, y value) {
	imm, swap := floatPredicate(c)
	if swap {
		x, y = y, x
	}
	e.EmitFrom(asm.FCmp, e.At.Size(x), def, e.Reg(x), y).Imm = imm
}

func selectConversion(e *emit.Emitter, v value, in *machineir.Instr) {
	x := in.Args[0]
	size, from := e.At.Size(v), e.At.Size(x)
	switch o := in.Op; {
	case o == machineir.Ext32U && from == 4:
		e.Emit(asm.Copy, 4, v, e.Reg(x), 0)
	case o == machineir.Narrow:
		e.Emit(asm.Mov, 4, v, 0, e.Reg(x))
	case o == machineir.IntToFloat:
		// The conversion keeps the other lanes; starting from zero it waits for no earlier instruction.
		zero := e.Temp(asm.Vector, size)
		e.Emit(asm.ZeroVector, size, zero, 0, 0)
		e.EmitFrom(bySize(size, asm.IntToF32, asm.IntToF64), from, v, zero, x)
	case o == machineir.FloatToInt:
		e.Emit(bySize(from, asm.F32ToInt, asm.F64ToInt), size, v, 0, e.Reg(x))
	case o == machineir.FloatToFloat:
		e.Emit(asm.FConvert, from, v, e.Reg(x), e.Reg(x))
	case o == machineir.Bitcast && e.At.Foldable(x):
		e.EmitFrom(asm.LoadOp(emit.ClassOf(in.Type), size), size, v, 0, x)
	case o == machineir.Ext32S && from == 4:
		e.EmitFrom(asm.MovSX32, size, v, 0, x)
	case o == machineir.Bitcast && in.Type.IsFloat():
		e.Emit(asm.MovToVector, size, v, 0, e.Low(x))
	case o == machineir.Bitcast:
		e.Emit(asm.MovFromVector, size, v, e.Reg(x), 0)
	case (o == machineir.Ext8U || o == machineir.Ext16U) && selectBitField(e, v, x, 8*int(o.Info().Width)):
	default:
		op, size := extension(o, size)
		e.Emit(op, size, v, 0, e.Low(x))
	}
}
