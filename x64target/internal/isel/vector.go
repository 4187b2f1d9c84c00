package isel

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/lir"
)

// selectVector selects an instruction on vectors and reports whether it did. Plain loads are left to the caller.
func selectVector(e *emit.Emitter, v value, in *mir.Instr) bool {
	if in.Op == mir.Load {
		return false
	}
	t, size := in.Type, e.At.Size(v)
	x, y := in.Args[0], in.Args[len(in.Args)-1]
	from := e.At.Func.Type(x)
	switch o := in.Op; {
	case o == mir.Store:
		e.EmitAt(asm.StoreVector, e.At.Size(y), 0, vectorReg(e, y), e.AddressOf(in))
	case o.Info().Form == mir.Loads:
		lane := asm.FromI8 + asm.Variant(o.Info().Width/2)
		e.EmitAt(vectorOp(e, o-mir.Load8S+mir.Ext8S, t, lane), size, v, 0, e.AddressOf(in))
	case o == mir.Bitcast, o == mir.Half && in.Imm == 0, o == mir.First && t.IsFloat():
		e.Emit(asm.Copy, size, v, vectorReg(e, x), 0)
	case e.Target >= x64target.AVX512 && selectUnderK(e, v, in):
	case o == mir.Narrow:
		e.Emit(vectorOp(e, o, t, asm.Variant(from.Lane())), e.At.Size(x), v, vectorReg(e, x), 0)
	case o.Info().Form == mir.Convert:
		e.Emit(vectorOp(e, o, t, asm.Variant(from.Lane())), max(size, e.At.Size(x)), v, 0, vectorReg(e, x))
	case o == mir.Half && size == 32:
		e.Emit(vectorOp(e, o, t, asm.Widest), 64, v, vectorReg(e, x), 0).Imm = 1
	case o == mir.Half:
		e.Emit(vectorOp(e, o, t, asm.Plain), 32, v, vectorReg(e, x), 0).Imm = 1
	case o == mir.Splat && e.AVX():
		emitPacked(e, vectorOp(e, o, t, asm.Plain), size, v, 0, x)
	case o == mir.Splat && t.IsFloat():
		e.Emit(vectorOp(e, o, t, asm.Immediately), size, v, 0, e.Reg(x)).Imm = int64(bySize(e.At.Size(x), 0x00, 0x44))
	case o == mir.Shl || o == mir.ShrU || o == mir.ShrS:
		if count, ok := e.At.Func.Const(y); ok {
			e.Emit(vectorOp(e, o, t, asm.Immediately), size, v, vectorReg(e, x), 0).Imm = count & int64(t.Bits()-1)
		} else {
			emitPacked(e, vectorOp(e, o, t, asm.Plain), size, v, vectorReg(e, x), y)
		}
	case o == mir.Sqrt:
		emitPacked(e, vectorOp(e, o, t, asm.Plain), size, v, 0, x)
	case mir.Floor <= o && o <= mir.Nearest:
		emitPacked(e, vectorOp(e, mir.Nearest, t, asm.Plain), size, v, 0, x).Imm = roundingModes[o]
	case o == mir.AndNot || o == mir.Permute:
		emitPacked(e, vectorOp(e, o, t, asm.Plain), size, v, vectorReg(e, y), x)
	case o == mir.Zip:
		packedBinary(e, vectorOp(e, o, t.AsInt(), asm.Plain), v, lowWord(e, x), lowWord(e, y))
	case selectMasked(e, v, in):
	default:
		packedBinary(e, vectorOp(e, o, t, asm.Plain), v, x, y).Imm = in.Imm
	}
	return true
}

// vectorOp returns the instruction for an operation that gives type t.
func vectorOp(e *emit.Emitter, o mir.Op, t mir.Type, variant asm.Variant) asm.Op {
	op, ok := asm.VectorOp(e.Target, o, t.Lane(), variant)
	if !ok {
		e.Unsupported()
	}
	return op
}

// vectorReg asks for a vector in a register, whatever its lanes.
func vectorReg(e *emit.Emitter, v value) lir.VReg {
	v, _ = e.At.Uncast(v)
	return e.Reg(v)
}

// packedLoad returns the load that v is, if it can be an operand. On the baseline it would have to be aligned.
func packedLoad(e *emit.Emitter, v value) *mir.Instr {
	if v, once := e.At.Uncast(v); once && e.AVX() && e.At.Foldable(v) {
		return e.At.Instr(v)
	}
	return nil
}

// emitPacked is EmitFrom for vectors.
func emitPacked(e *emit.Emitter, op asm.Op, size uint8, def, a lir.VReg, b value) *lir.Inst {
	if load := packedLoad(e, b); load != nil {
		return e.EmitAt(op, size, def, a, e.AddressOf(load))
	}
	return e.Emit(op, size, def, a, vectorReg(e, b))
}

func packedBinary(e *emit.Emitter, op asm.Op, v, x, y value) *lir.Inst {
	if op.Form().Is(asm.Commutes) && packedLoad(e, y) == nil && (packedLoad(e, x) != nil || e.At.Instr(x).Op == mir.Const) {
		x, y = y, x
	}
	return emitPacked(e, op, e.At.Size(v), v, vectorReg(e, x), y)
}

// lowWord returns a value whose register starts with the first eight bytes of a vector: the F64 of a Splat, or else the vector.
// A load stays with its Splat, as it is too short to be an operand here.
func lowWord(e *emit.Emitter, v value) value {
	uncast, _ := e.At.Uncast(v)
	if in := e.At.Instr(uncast); in.Op == mir.Splat && in.Type.Lane() == mir.F64 && in.Block == e.At.Block && !e.At.Foldable(in.Args[0]) {
		return in.Args[0]
	}
	return v
}

// selectMasked selects an operation that makes or takes a mask in a vector register, and reports whether it is one.
func selectMasked(e *emit.Emitter, v value, in *mir.Instr) bool {
	t, size, args := in.Type.AsInt(), e.At.Size(v), in.Args
	switch o := in.Op; {
	case o == mir.Mask && in.Cond.IsFloat():
		x, y, imm := floatOperands(in)
		emitPacked(e, vectorOp(e, o, e.At.Func.Type(x), asm.Plain), size, v, vectorReg(e, x), y).Imm = imm
	case o == mir.Mask && in.Cond == mir.Eq:
		packedBinary(e, vectorOp(e, o, t, asm.IfEqual), v, args[0], args[1])
	case o == mir.Mask && in.Cond == mir.Gt:
		packedBinary(e, vectorOp(e, o, t, asm.IfGreater), v, args[0], args[1])
	case o == mir.Blend:
		emitPacked(e, vectorOp(e, o, t, asm.Plain), size, v, vectorReg(e, args[2]), args[1]).Uses[asm.C] = vectorReg(e, args[0])
	case o == mir.LoadMasked:
		e.EmitAt(vectorOp(e, o, t, asm.Plain), size, v, vectorReg(e, args[1]), e.AddressOf(in))
	case o == mir.StoreMasked:
		e.EmitAt(vectorOp(e, o, e.At.Func.Type(args[2]), asm.Plain), e.At.Size(args[1]), 0, vectorReg(e, args[2]), e.AddressOf(in)).Uses[asm.C] = vectorReg(e, args[1])
	case o == mir.Signs:
		e.Emit(vectorOp(e, o, e.At.Func.Type(args[0]), asm.Plain), e.At.Size(args[0]), v, 0, vectorReg(e, args[0]))
	default:
		return false
	}
	return true
}

// floatOperands returns the operands of a Mask of floats in the order in which they are compared, and the immediate.
func floatOperands(in *mir.Instr) (x, y value, imm int64) {
	imm, swap := floatPredicate(in.Cond)
	if swap {
		return in.Args[1], in.Args[0], imm
	}
	return in.Args[0], in.Args[1], imm
}
