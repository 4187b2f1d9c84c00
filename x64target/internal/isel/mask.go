package isel

// On AVX-512 a mask is used as bits in K1. Between sites it is a vector, so each site
// computes in K1 as much of its mask as it alone uses. For
//
//	a = mask.lt x, y      on I32 lanes
//	b = ext32s a
//	c = mask.eq p, q      on I64 lanes
//	d = and b, c
//	e = blend d, u, v
//
// that is all of it: one comparison into K1, the other under K1, and the blend. The
// extension takes no code, as K1 has a bit for each lane whatever its width.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

const k1 = asm.K0 + 1

// underK selects an operation whose mask passes through K1, and reports whether it is one.
func (s *Selector) underK(v value, in *mir.Instr) bool {
	t, size, args := in.Type.AsInt(), s.size(v), in.Args
	switch o := in.Op; {
	case s.madeInK(in):
		s.computeInK(in, 0)
		s.emit(s.row(mir.Mask, t, asm.FromK), size, v, 0, 0).In[asm.B] = k1
	case o == mir.Blend:
		s.toK(args[0], 0)
		s.emitPacked(s.row(o, t, asm.UnderK), size, v, s.bits(args[2]), args[1]).In[asm.K] = k1
	case o == mir.LoadMasked:
		s.toK(args[1], 0)
		s.emitAt(s.row(o, t, asm.UnderK), size, v, 0, s.addressOf(in)).In[asm.K] = k1
	case o == mir.StoreMasked:
		s.toK(args[2], 0)
		s.emitAt(s.row(o, s.f.Type(args[2]), asm.UnderK), s.size(args[1]), 0, s.bits(args[1]), s.addressOf(in)).In[asm.K] = k1
	case o == mir.Signs:
		s.toK(args[0], 0)
		s.emit(s.row(o, mir.I8, asm.FromK), 8, v, 0, 0).In[asm.B] = k1
	default:
		return false
	}
	return true
}

// own returns the instruction of v if only the current site uses it.
func (s *Selector) own(v value) *mir.Instr { return s.single(v, s.f.Instrs[v].Op) }

// extendsMask reports whether an instruction extends the signs of all the lanes of a vector.
func (s *Selector) extendsMask(in *mir.Instr) bool {
	if !in.Op.IsExtension() || !in.Op.Is(mir.Signed) {
		return false
	}
	from := s.f.Type(in.Args[0])
	return from.Lanes() == in.Type.Lanes() && from.Lane().Size() == int(in.Op.Info().Width)
}

// madeInK reports whether an instruction gives a mask for which no other has to come from a vector register.
func (s *Selector) madeInK(in *mir.Instr) bool {
	switch {
	case in == nil:
		return false
	case in.Op == mir.And:
		return s.single(in.Args[1], mir.Mask) != nil && s.madeInK(s.own(in.Args[0]))
	case s.extendsMask(in):
		return s.madeInK(s.own(in.Args[0]))
	}
	return in.Op == mir.Mask
}

// maskOf returns the instruction of a mask that only the current site uses, if its last step can be done in K1.
func (s *Selector) maskOf(v value) *mir.Instr {
	if in := s.own(v); s.madeInK(in) || in != nil && in.Op == mir.And && s.single(in.Args[1], mir.Mask) != nil {
		return in
	}
	return nil
}

// maxFoldDepth is how many operations may lie between a site and a comparison that takes a load as
// its operand. The validator looks for that load only among the site's nearest operands.
const maxFoldDepth = 2

// toK brings a mask, which lies at a depth below the site's own, into K1.
func (s *Selector) toK(mask value, depth int) {
	if in := s.maskOf(mask); in != nil {
		s.computeInK(in, depth)
		return
	}
	s.vectorToK(mask)
}

func (s *Selector) vectorToK(mask value) {
	s.emit(s.row(mir.Mask, s.f.Type(mask), asm.ToK), s.size(mask), 0, 0, s.bits(mask)).Dst = k1
}

func (s *Selector) computeInK(in *mir.Instr, depth int) {
	switch in.Op {
	case mir.Mask:
		s.compareToK(in, asm.None, depth)
	case mir.And:
		s.toK(in.Args[0], depth+1)
		s.compareToK(&s.f.Instrs[in.Args[1]], k1, depth+1)
	default:
		s.toK(in.Args[0], depth+1)
	}
}

// compareToK computes a Mask in K1, under the write mask k.
func (s *Selector) compareToK(in *mir.Instr, k asm.Reg, depth int) {
	x, y, cond := in.Args[0], in.Args[1], in.Cond
	variant, imm := asm.SignedToK, int64(0)
	if cond.IsFloat() {
		x, y, imm = floatOperands(in)
	} else {
		if s.packedLoad(x) != nil {
			x, y, cond = y, x, cond.Swap()
		}
		if cond.IsUnsigned() {
			variant, cond = asm.UnsignedToK, cond.Signed()
		}
		imm = [...]int64{mir.Eq: 0, mir.Lt: 1, mir.Le: 2, mir.Ne: 4, mir.Ge: 5, mir.Gt: 6}[cond]
	}
	var compare *lir.Inst
	if op := s.row(mir.Mask, s.f.Type(x), variant); depth <= maxFoldDepth {
		compare = s.emitPacked(op, s.size(x), 0, s.bits(x), y)
	} else {
		compare = s.emit(op, s.size(x), 0, s.bits(x), s.bits(y))
	}
	compare.Dst, compare.In[asm.K], compare.Imm = k1, k, imm
}
