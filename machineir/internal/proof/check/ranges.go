package check

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/linear"
)

// rangeOf returns the signed values of an instruction that is not linear, from those of its operands.
func (c *integers) rangeOf(in *mir.Instr) linear.Range {
	width := in.Type.Bits()
	all := linear.OfWidth(width, true)
	most := func(i int) linear.Int { return c.theory.Range(c.unsigned(in.Args[i])).High }
	length := func(i int) int64 { return int64(bits.Len64(uint64(most(i).Low()))) }
	values := all
	switch in.Op {
	case mir.Load8S, mir.Load8U, mir.Load16S, mir.Load16U, mir.Load32S, mir.Load32U:
		step := in.Op - mir.Load8S
		values = linear.OfWidth(8<<(step/2), step%2 == 0)
	case mir.Clz:
		values = linear.Between(int64(width)-length(0), int64(width))
	case mir.Ctz:
		values = linear.Between(0, int64(width))
	case mir.PopCount:
		values = linear.Between(0, length(0))
	case mir.Signs:
		values = linear.OfWidth(uint(c.f.Type(in.Args[0]).Lanes()), false)
	case mir.Carry, mir.Borrow:
		values = linear.Between(0, 1)
	case mir.Mul:
		values = c.theory.Range(c.signed(in.Args[0])).Product(c.theory.Range(c.signed(in.Args[1])))
	case mir.MulHighU:
		values = linear.Range{High: most(1)}
	case mir.And:
		values = linear.Range{High: most(1)}
		if most(0).AtMost(values.High) {
			values.High = most(0)
		}
	case mir.Or, mir.Xor:
		values = linear.OfWidth(uint(bits.Len64(uint64(most(0).Low()|most(1).Low()))), false)
	case mir.AndNot, mir.DivU:
		values = linear.Range{High: most(0)}
	case mir.RemU:
		values = linear.Range{High: most(1)}
	case mir.ShrU:
		values = linear.Range{High: most(0)}
		if n, known := c.count(in); known {
			values.High = values.High.Shift(n)
		}
	case mir.ShrS:
		values = c.theory.Range(c.signed(in.Args[0]))
		if n, known := c.count(in); known {
			values = linear.Range{Low: values.Low.Shift(n), High: values.High.Shift(n)}
		} else {
			values = values.Hull(linear.Range{})
		}
	case mir.RemS:
		if d, known := c.f.Const(in.Args[1]); known && d > 0 {
			values = linear.Between(1-d, d-1)
		}
	}
	if !values.Within(all) || values == all {
		return c.signedRangeOf(in)
	}
	return values
}

// signedRangeOf is rangeOf for operands that may be negative. Above the bits that they take, some results repeat their sign as they do.
func (c *integers) signedRangeOf(in *mir.Instr) linear.Range {
	length := func(i int) int {
		r := c.theory.Range(c.signed(in.Args[i]))
		return bits.Len64(uint64(max(r.High.Low(), ^r.Low.Low(), 0)))
	}
	switch in.Op {
	case mir.And, mir.AndNot, mir.Or, mir.Xor:
		return linear.OfWidth(uint(1+max(length(0), length(1))), true)
	case mir.RemS:
		return linear.OfWidth(uint(1+length(0)), true)
	case mir.DivS:
		return linear.OfWidth(min(uint(2+length(0)), in.Type.Bits()), true)
	}
	return linear.OfWidth(in.Type.Bits(), true)
}

// extreme reports whether a Select is a minimum or a maximum, and of which kind.
func (c *integers) extreme(in *mir.Instr) (least, signed, ok bool) {
	if in.Cond < mir.Lt || in.Cond > mir.ULe || c.f.Type(in.Args[0]) != in.Type {
		return false, false, false
	}
	same := func(i, j int) bool { return c.word(in.Args[i]).Equal(c.word(in.Args[j])) }
	least, signed = in.Cond == mir.Lt || in.Cond == mir.Le || in.Cond == mir.ULt || in.Cond == mir.ULe, in.Cond <= mir.Le
	if same(0, 3) && same(1, 2) {
		return !least, signed, true
	}
	return least, signed, same(0, 2) && same(1, 3)
}

// rangeOfSelect returns the values of a Select between two numbers.
func (c *integers) rangeOfSelect(in *mir.Instr, yes, no form) linear.Range {
	values := c.theory.Range(yes).Hull(c.theory.Range(no))
	least, signed, ok := c.extreme(in)
	for _, arm := range [2]linear.Range{c.theory.Range(yes), c.theory.Range(no)} {
		switch {
		case !ok:
		case least && !signed && arm.Low.NonNegative() && !values.Low.NonNegative():
			values = linear.Range{High: arm.High}
		case least && (signed || arm.Low.NonNegative()) && arm.High.AtMost(values.High):
			values.High = arm.High
		case !least && (signed || values.Low.NonNegative()) && values.Low.AtMost(arm.Low):
			values.Low = arm.Low
		}
	}
	return values
}
