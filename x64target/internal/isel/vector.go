package isel

import (
	"encoding/binary"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// vector selects an instruction on vectors and reports whether it did. Plain loads are left to the caller.
func (s *Selector) vector(v value, in *mir.Instr) bool {
	if in.Op == mir.Load {
		return false
	}
	t, size := in.Type, s.size(v)
	x, y := in.Args[0], in.Args[len(in.Args)-1]
	from := s.f.Type(x)
	switch o := in.Op; {
	case o == mir.Store:
		s.emitAt(asm.StoreVector, s.size(y), 0, s.bits(y), s.addressOf(in))
	case o.Info().Form == mir.Loads:
		lane := asm.FromI8 + asm.Variant(o.Info().Width/2)
		s.emitAt(s.row(o-mir.Load8S+mir.Ext8S, t, lane), size, v, 0, s.addressOf(in))
	case o == mir.Bitcast, o == mir.Half && in.Imm == 0, o == mir.First && t.IsFloat():
		s.emit(asm.Copy, size, v, s.bits(x), 0)
	case s.Target >= x64target.AVX512 && s.underK(v, in):
	case o == mir.Narrow:
		s.emit(s.row(o, t, asm.Variant(from.Lane())), s.size(x), v, s.bits(x), 0)
	case o.Info().Form == mir.Convert:
		s.emit(s.row(o, t, asm.Variant(from.Lane())), max(size, s.size(x)), v, 0, s.bits(x))
	case o == mir.Half && size == 32:
		s.emit(s.row(o, t, asm.Widest), 64, v, s.bits(x), 0).Imm = 1
	case o == mir.Half:
		s.emit(s.row(o, t, asm.Plain), 32, v, s.bits(x), 0).Imm = 1
	case o == mir.Splat && s.avx():
		s.emitPacked(s.row(o, t, asm.Plain), size, v, 0, x)
	case o == mir.Splat && t.IsFloat():
		s.emit(s.row(o, t, asm.Immediately), size, v, 0, s.reg(x)).Imm = int64(bySize(s.size(x), 0x00, 0x44))
	case o == mir.Shl || o == mir.ShrU || o == mir.ShrS:
		if count, ok := s.f.Const(y); ok {
			s.emit(s.row(o, t, asm.Immediately), size, v, s.bits(x), 0).Imm = count & int64(t.Bits()-1)
		} else {
			s.emitPacked(s.row(o, t, asm.Plain), size, v, s.bits(x), y)
		}
	case o == mir.Sqrt:
		s.emitPacked(s.row(o, t, asm.Plain), size, v, 0, x)
	case mir.Floor <= o && o <= mir.Nearest:
		s.emitPacked(s.row(mir.Nearest, t, asm.Plain), size, v, 0, x).Imm = roundingModes[o]
	case o == mir.AndNot || o == mir.Permute:
		s.emitPacked(s.row(o, t, asm.Plain), size, v, s.bits(y), x)
	case o == mir.Zip:
		s.packedBinary(s.row(o, t.AsInt(), asm.Plain), v, x, y)
	case s.masked(v, in):
	default:
		s.packedBinary(s.row(o, t, asm.Plain), v, x, y).Imm = in.Imm
	}
	return true
}

// row returns the instruction for an operation that gives type t.
func (s *Selector) row(o mir.Op, t mir.Type, variant asm.Variant) asm.Op {
	op, ok := asm.VectorOp(s.Target, o, t.Lane(), variant)
	if !ok {
		s.unsupported()
	}
	return op
}

// uncast returns what a vector is a Bitcast of, and whether each cast on the way has one use.
func (s *Selector) uncast(v value) (value, bool) {
	once := true
	for in := &s.f.Instrs[v]; in.Op == mir.Bitcast && in.Type.IsVector() && in.Block == s.block; in = &s.f.Instrs[v] {
		v, once = in.Args[0], once && s.facts[v].uses == 1
	}
	return v, once
}

// bits asks for a vector in a register, whatever its lanes.
func (s *Selector) bits(v value) lir.VReg {
	v, _ = s.uncast(v)
	return s.reg(v)
}

// packedLoad returns the load that v is, if it can be an operand. On the baseline it would have to be aligned.
func (s *Selector) packedLoad(v value) *mir.Instr {
	if v, once := s.uncast(v); once && s.avx() && s.foldable(v) {
		return &s.f.Instrs[v]
	}
	return nil
}

// emitPacked is emitFrom for vectors.
func (s *Selector) emitPacked(op asm.Op, size uint8, def, a lir.VReg, b value) *lir.Inst {
	if load := s.packedLoad(b); load != nil {
		return s.emitAt(op, size, def, a, s.addressOf(load))
	}
	return s.emit(op, size, def, a, s.bits(b))
}

func (s *Selector) packedBinary(op asm.Op, v, x, y value) *lir.Inst {
	if op.Form().Is(asm.Commutes) && s.packedLoad(y) == nil && (s.packedLoad(x) != nil || s.f.Instrs[x].Op == mir.Const) {
		x, y = y, x
	}
	return s.emitPacked(op, s.size(v), v, s.bits(x), y)
}

// masked selects an operation that makes or takes a mask in a vector register, and reports whether it is one.
func (s *Selector) masked(v value, in *mir.Instr) bool {
	t, size, args := in.Type.AsInt(), s.size(v), in.Args
	switch o := in.Op; {
	case o == mir.Mask && in.Cond.IsFloat():
		x, y, imm := floatOperands(in)
		s.emitPacked(s.row(o, s.f.Type(x), asm.Plain), size, v, s.bits(x), y).Imm = imm
	case o == mir.Mask && in.Cond == mir.Eq:
		s.packedBinary(s.row(o, t, asm.IfEqual), v, args[0], args[1])
	case o == mir.Mask && in.Cond == mir.Gt:
		s.packedBinary(s.row(o, t, asm.IfGreater), v, args[0], args[1])
	case o == mir.Blend:
		s.emitPacked(s.row(o, t, asm.Plain), size, v, s.bits(args[2]), args[1]).Uses[asm.C] = s.bits(args[0])
	case o == mir.LoadMasked:
		s.emitAt(s.row(o, t, asm.Plain), size, v, s.bits(args[1]), s.addressOf(in))
	case o == mir.StoreMasked:
		s.emitAt(s.row(o, s.f.Type(args[2]), asm.Plain), s.size(args[1]), 0, s.bits(args[2]), s.addressOf(in)).Uses[asm.C] = s.bits(args[1])
	case o == mir.Signs:
		s.emit(s.row(o, s.f.Type(args[0]), asm.Plain), s.size(args[0]), v, 0, s.bits(args[0]))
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

// constantOf returns the bytes of a Const, an Iota or a Pattern.
func (s *Selector) constantOf(in *mir.Instr) lir.Constant {
	c := lir.Constant{Size: uint8(in.Type.Size())}
	if in.Op == mir.Pattern {
		copy(c.Bytes[:], s.Program.Patterns[in.Imm])
		return c
	}
	size := in.Type.Lane().Size()
	for i := range in.Type.Lanes() {
		x := in.Imm
		if in.Op == mir.Iota {
			x *= int64(i)
		}
		var lane [8]byte
		binary.LittleEndian.PutUint64(lane[:], uint64(x))
		copy(c.Bytes[i*size:], lane[:size])
	}
	return c
}
