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
	case s.Target >= x64target.AVX512 && s.underK(v, in):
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
		s.emit(s.row(o, mir.I8, asm.Plain), s.size(args[0]), v, 0, s.bits(args[0]))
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

const k1 = asm.K0 + 1

// underK selects an operation whose mask passes through K1, and reports whether it is one.
func (s *Selector) underK(v value, in *mir.Instr) bool {
	t, size, args := in.Type.AsInt(), s.size(v), in.Args
	switch o := in.Op; {
	case o == mir.Mask || o == mir.And && s.onlyCompares(args[0]) && s.single(args[1], mir.Mask) != nil:
		s.compareToK(in, asm.None)
		s.emit(s.row(mir.Mask, t, asm.FromK), size, v, 0, 0).In[asm.B] = k1
	case o == mir.Blend:
		s.toK(args[0])
		s.emitPacked(s.row(o, t, asm.UnderK), size, v, s.bits(args[2]), args[1]).In[asm.K] = k1
	case o == mir.LoadMasked:
		s.toK(args[1])
		s.emitAt(s.row(o, t, asm.UnderK), size, v, 0, s.addressOf(in)).In[asm.K] = k1
	case o == mir.StoreMasked:
		s.toK(args[2])
		s.emitAt(s.row(o, s.f.Type(args[2]), asm.UnderK), s.size(args[1]), 0, s.bits(args[1]), s.addressOf(in)).In[asm.K] = k1
	case o == mir.Signs:
		s.toK(args[0])
		s.emit(s.row(o, mir.I8, asm.FromK), 8, v, 0, 0).In[asm.B] = k1
	default:
		return false
	}
	return true
}

// comparison returns the instruction of a mask that only the current site uses, if it
// can be computed in K1: a Mask, or an And whose second operand is one.
func (s *Selector) comparison(v value) *mir.Instr {
	if and := s.single(v, mir.And); and != nil && s.single(and.Args[1], mir.Mask) != nil {
		return and
	}
	return s.single(v, mir.Mask)
}

// onlyCompares reports whether a comparison takes in no mask from a vector register.
func (s *Selector) onlyCompares(v value) bool {
	in := s.comparison(v)
	return in != nil && (in.Op == mir.Mask || s.onlyCompares(in.Args[0]))
}

// toK brings a mask into K1.
func (s *Selector) toK(mask value) {
	if in := s.comparison(mask); in != nil {
		s.compareToK(in, asm.None)
		return
	}
	s.emit(s.row(mir.Mask, s.f.Type(mask), asm.ToK), s.size(mask), 0, 0, s.bits(mask)).Dst = k1
}

// compareToK computes a comparison in K1, under the write mask k.
func (s *Selector) compareToK(in *mir.Instr, k asm.Reg) {
	x, y, cond := in.Args[0], in.Args[1], in.Cond
	variant, imm := asm.SignedToK, int64(0)
	switch {
	case in.Op == mir.And:
		s.toK(x)
		s.compareToK(&s.f.Instrs[y], k1)
		return
	case cond.IsFloat():
		x, y, imm = floatOperands(in)
	default:
		if s.packedLoad(x) != nil {
			x, y, cond = y, x, cond.Swap()
		}
		if cond.IsUnsigned() {
			variant, cond = asm.UnsignedToK, cond.Signed()
		}
		imm = [...]int64{mir.Eq: 0, mir.Lt: 1, mir.Le: 2, mir.Ne: 4, mir.Ge: 5, mir.Gt: 6}[cond]
	}
	compare := s.emitPacked(s.row(mir.Mask, s.f.Type(x), variant), s.size(x), 0, s.bits(x), y)
	compare.Dst, compare.In[asm.K], compare.Imm = k1, k, imm
}

// constantOf returns the bytes of a Const, an Iota or a Nibbles.
func constantOf(in *mir.Instr) lir.Constant {
	c := lir.Constant{Size: uint8(in.Type.Size())}
	size := in.Type.Lane().Size()
	for i := range in.Type.Lanes() {
		x := in.Imm
		if in.Op == mir.Iota {
			x *= int64(i)
		} else if in.Op == mir.Nibbles {
			x = x >> (i % 16 * 4) & 15
		}
		var lane [8]byte
		binary.LittleEndian.PutUint64(lane[:], uint64(x))
		copy(c.Bytes[i*size:], lane[:size])
	}
	return c
}
