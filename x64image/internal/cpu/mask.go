package cpu

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/x86"
)

// The relations that a comparison's immediate names.
var (
	floatPredicates    = [8]ir.Cond{ir.FEq, ir.FLt, ir.FLe, untracked, ir.FNe, ir.FNotLt, ir.FNotLe, untracked}
	signedPredicates   = [8]ir.Cond{ir.Eq, ir.Lt, ir.Le, untracked, ir.Ne, ir.Ge, ir.Gt, untracked}
	unsignedPredicates = [8]ir.Cond{ir.Eq, ir.ULt, ir.ULe, untracked, ir.Ne, ir.UGe, ir.UGt, untracked}
)

// masking runs an instruction that makes or uses a mask. K1 holds eight bytes, which
// each instruction that uses them reads as a vector with those bits for the signs of its lanes.
func (c *CPU) masking(in *x86.Instr, size int) {
	t, result := c.Terms, &c.Vector[in.Reg]
	switch in.Does {
	case x86.MaskEq:
		c.mask(in, size, ir.Eq)
	case x86.MaskGt:
		c.mask(in, size, ir.Gt)
	case x86.MaskFloat:
		c.mask(in, size, c.predicate(in, &floatPredicates))
	case x86.MaskSigned:
		c.mask(in, size, c.predicate(in, &signedPredicates))
	case x86.MaskUnsigned:
		c.mask(in, size, c.predicate(in, &unsignedPredicates))
	case x86.Signs:
		if signs := t.Signs(in.Lane, c.last(in, size)); in.WritesMask() {
			c.K1 = signs
		} else {
			c.set(in.Reg, signs)
		}
	case x86.FromMask:
		*result = t.Spread(c.K1, in.Lane, size)
	case x86.MaskToGeneral:
		c.set(in.Reg, c.K1)
	case x86.Blend:
		mask := t.Signed(c.K1, in.Lane, size)
		if !in.Masked {
			c.require(in.Imm&15 == 0)
			mask = t.Fit(c.Vector[uint8(in.Imm)>>4], size)
		}
		known := t.Size(mask) // a scalar comparison sets only one lane
		*result = t.Blend(in.Lane, mask, t.Low(c.known(in, size), known), c.first(in, known))
	case x86.LoadMasked:
		*result = c.World.Load(in, c.maskedAccess(in, size))
	case x86.StoreMasked:
		c.World.Store(in, c.maskedAccess(in, size), t.Low(c.Vector[in.Reg], size))
	default:
		c.World.Refuse("it has no model")
	}
}

func (c *CPU) predicate(in *x86.Instr, predicates *[8]ir.Cond) ir.Cond {
	c.require(in.Imm&^7 == 0 && predicates[in.Imm] != untracked)
	return predicates[in.Imm]
}

// mask compares the sources lane by lane.
func (c *CPU) mask(in *x86.Instr, size int, cond ir.Cond) {
	t := c.Terms
	mask := t.Mask(t.Relate(cond, in.Lane, c.first(in, size), c.last(in, size)))
	if in.Masked {
		mask = t.Binary(ir.And, in.Lane, mask, t.Signed(c.K1, in.Lane, size))
	}
	if in.WritesMask() {
		c.K1 = t.Signs(in.Lane, mask)
	} else {
		c.Vector[in.Reg] = mask
	}
}

func (c *CPU) maskedAccess(in *x86.Instr, size int) Access {
	mask := c.Terms.Signed(c.K1, in.Lane, size)
	if !in.Masked {
		mask = c.first(in, size)
	}
	return Access{Size: size, Masked: true, Mask: c.Terms.Signs(in.Lane, mask), Lane: in.Lane.AsInt()}
}
