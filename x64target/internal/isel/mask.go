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
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/isel/match"
	"github.com/residua/residua/x64target/internal/lir"
)

const k1 = asm.K0 + 1

// selectUnderK selects an operation whose mask passes through K1, and reports whether it is one.
func selectUnderK(e *emit.Emitter, v value, in *mir.Instr) bool {
	t, size, args := in.Type.AsInt(), e.At.Size(v), in.Args
	switch o := in.Op; {
	case madeInK(e.At, in):
		computeInK(e, in, 0)
		e.Emit(vectorOp(e, mir.Mask, t, asm.FromK), size, v, 0, 0).In[asm.B] = k1
	case o == mir.Blend:
		toK(e, args[0], 0)
		emitPacked(e, vectorOp(e, o, t, asm.UnderK), size, v, vectorReg(e, args[2]), args[1]).In[asm.K] = k1
	case o == mir.LoadMasked:
		toK(e, args[1], 0)
		e.EmitAt(vectorOp(e, o, t, asm.UnderK), size, v, 0, e.AddressOf(in)).In[asm.K] = k1
	case o == mir.StoreMasked:
		toK(e, args[2], 0)
		e.EmitAt(vectorOp(e, o, e.At.Func.Type(args[2]), asm.UnderK), e.At.Size(args[1]), 0, vectorReg(e, args[1]), e.AddressOf(in)).In[asm.K] = k1
	case o == mir.Signs:
		toK(e, args[0], 0)
		e.Emit(vectorOp(e, o, mir.I8, asm.FromK), 8, v, 0, 0).In[asm.B] = k1
	default:
		return false
	}
	return true
}

// extendsMask reports whether an instruction extends the signs of all the lanes of a vector.
func extendsMask(at *match.Site, in *mir.Instr) bool {
	if !in.Op.IsExtension() || !in.Op.Is(mir.Signed) {
		return false
	}
	from := at.Func.Type(in.Args[0])
	return from.Lanes() == in.Type.Lanes() && from.Lane().Size() == int(in.Op.Info().Width)
}

// madeInK reports whether an instruction gives a mask for which no other has to come from a vector register.
func madeInK(at *match.Site, in *mir.Instr) bool {
	switch {
	case in == nil:
		return false
	case in.Op == mir.And:
		return at.Single(in.Args[1], mir.Mask) != nil && madeInK(at, at.Own(in.Args[0]))
	case extendsMask(at, in):
		return madeInK(at, at.Own(in.Args[0]))
	}
	return in.Op == mir.Mask
}

// maskOf returns the instruction of a mask that only the current site uses, if its last step can be done in K1.
func maskOf(at *match.Site, v value) *mir.Instr {
	if in := at.Own(v); madeInK(at, in) || in != nil && in.Op == mir.And && at.Single(in.Args[1], mir.Mask) != nil {
		return in
	}
	return nil
}

// maxFoldDepth is how many operations may lie between a site and a comparison that takes a load as
// its operand. The validator looks for that load only among the site's nearest operands.
const maxFoldDepth = 2

// toK brings a mask, which lies at a depth below the site's own, into K1.
func toK(e *emit.Emitter, mask value, depth int) {
	if in := maskOf(e.At, mask); in != nil {
		computeInK(e, in, depth)
		return
	}
	vectorToK(e, mask)
}

func vectorToK(e *emit.Emitter, mask value) {
	e.Emit(vectorOp(e, mir.Mask, e.At.Func.Type(mask), asm.ToK), e.At.Size(mask), 0, 0, vectorReg(e, mask)).Dst = k1
}

func computeInK(e *emit.Emitter, in *mir.Instr, depth int) {
	switch in.Op {
	case mir.Mask:
		compareToK(e, in, asm.None, depth)
	case mir.And:
		toK(e, in.Args[0], depth+1)
		compareToK(e, e.At.Instr(in.Args[1]), k1, depth+1)
	default:
		toK(e, in.Args[0], depth+1)
	}
}

// compareToK computes a Mask in K1, under the write mask k.
func compareToK(e *emit.Emitter, in *mir.Instr, k asm.Reg, depth int) {
	x, y, cond := in.Args[0], in.Args[1], in.Cond
	variant, imm := asm.SignedToK, int64(0)
	if cond.IsFloat() {
		x, y, imm = floatOperands(in)
	} else {
		if packedLoad(e, x) != nil {
			x, y, cond = y, x, cond.Swap()
		}
		if cond.IsUnsigned() {
			variant, cond = asm.UnsignedToK, cond.Signed()
		}
		imm = [...]int64{mir.Eq: 0, mir.Lt: 1, mir.Le: 2, mir.Ne: 4, mir.Ge: 5, mir.Gt: 6}[cond]
	}
	var compare *lir.Inst
	if op := vectorOp(e, mir.Mask, e.At.Func.Type(x), variant); depth <= maxFoldDepth {
		compare = emitPacked(e, op, e.At.Size(x), 0, vectorReg(e, x), y)
	} else {
		compare = e.Emit(op, e.At.Size(x), 0, vectorReg(e, x), vectorReg(e, y))
	}
	compare.Dst, compare.In[asm.K], compare.Imm = k1, k, imm
}
