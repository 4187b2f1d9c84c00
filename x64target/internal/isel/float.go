package isel

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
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

func (s *Selector) float(v value, in *machineir.Instr) {
	size := s.size(v)
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	switch o := in.Op; o {
	case machineir.Add, machineir.Sub, machineir.Mul, machineir.FDiv, machineir.FMin, machineir.FMax:
		s.binary(floatTable[o], v, x, y)
	case machineir.And, machineir.Or, machineir.Xor:
		s.emit(floatTable[o], size, v, s.reg(x), s.reg(y))
	case machineir.AndNot:
		s.emit(asm.AndnPs, size, v, s.reg(y), s.reg(x))
	case machineir.Sqrt:
		s.emit(asm.FSqrt, size, v, s.reg(x), s.reg(x))
	case machineir.Mask:
		s.floatMask(v, in.Cond, x, y)
	case machineir.Floor, machineir.Ceil, machineir.Trunc, machineir.Nearest:
		if !s.avx() {
			s.unsupported()
		}
		s.emit(bySize(size, asm.Round32, asm.Round64), size, v, s.reg(x), s.reg(x)).Imm = roundingModes[o]
	case machineir.Select:
		if !s.avx() || s.f.Type(x) != in.Type {
			s.unsupported()
			return
		}
		mask := s.temp(asm.Vector, size)
		s.floatMask(mask, in.Cond, x, y)
		s.emit(bySize(size, asm.Blend32, asm.Blend64), size, v, s.reg(in.Args[3]), s.reg(in.Args[2])).Uses[asm.C] = mask
	default:
		s.unsupported()
	}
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

func (s *Selector) floatMask(def lir.VReg, c machineir.Cond, x, y value) {
	imm, swap := floatPredicate(c)
	if swap {
		x, y = y, x
	}
	s.emitFrom(asm.FCmp, s.size(x), def, s.reg(x), y).Imm = imm
}

func (s *Selector) convert(v value, in *machineir.Instr) {
	x := in.Args[0]
	size, from := s.size(v), s.size(x)
	switch o := in.Op; {
	case o == machineir.Ext32U && from == 4:
		s.emit(asm.Copy, 4, v, s.reg(x), 0)
	case o == machineir.Narrow:
		s.emit(asm.Mov, 4, v, 0, s.reg(x))
	case o == machineir.IntToFloat:
		// The conversion keeps the other lanes; starting from zero it waits for no earlier instruction.
		zero := s.temp(asm.Vector, size)
		s.emit(asm.ZeroVector, size, zero, 0, 0)
		s.emitFrom(bySize(size, asm.IntToF32, asm.IntToF64), from, v, zero, x)
	case o == machineir.FloatToInt:
		s.emit(bySize(from, asm.F32ToInt, asm.F64ToInt), size, v, 0, s.reg(x))
	case o == machineir.FloatToFloat:
		s.emit(asm.FConvert, from, v, s.reg(x), s.reg(x))
	case o == machineir.Bitcast && s.foldable(x):
		s.emitFrom(asm.LoadOp(classOf(in.Type), size), size, v, 0, x)
	case o == machineir.Ext32S && from == 4:
		s.emitFrom(asm.MovSX32, size, v, 0, x)
	case o == machineir.Bitcast && in.Type.IsFloat():
		s.emit(asm.MovToVector, size, v, 0, s.low(x))
	case o == machineir.Bitcast:
		s.emit(asm.MovFromVector, size, v, s.reg(x), 0)
	case (o == machineir.Ext8U || o == machineir.Ext16U) && s.bitField(v, x, 8*int(o.Info().Width)):
	default:
		op, size := extension(o, size)
		s.emit(op, size, v, 0, s.low(x))
	}
}
