package check

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/linear"
)

// rangeOf returns the signed values of an instruction that is not linear, from those of its operands.
func (c *Checker) rangeOf(in *mir.Instr) linear.Range {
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
	if !values.Within(all) {
		return all
	}
	return values
}

// A Lemma says that a claim is true wherever a variable has a value, if some forms are at least zero.
type Lemma struct {
	If   []form
	Then form
}

// lemmas returns what the instruction behind a variable makes true of it.
func (c *Checker) lemmas(v linear.Var) (all []Lemma) {
	from, t := c.origins[v], &c.theory
	self := t.Term(v, 1)
	if from.region != nil {
		return []Lemma{{Then: t.Add(self, -from.region.Layout.Size, from.region.Size)}}
	}
	if from.part != Itself || from.value == mir.NoValue || from.param != nil || !from.fn.f.Type(from.value).IsInt() {
		return nil
	}
	defer c.visit(from.fn)()
	in := &c.f.Instrs[from.value]
	u := func(i int) form { return c.unsigned(in.Args[i]) }
	s := func(i int) form { return c.signed(in.Args[i]) }
	result := func() form { return t.Read(self, in.Type.Bits(), false) }
	atMost := func(x, y form, when ...form) { all = append(all, Lemma{when, t.Sub(y, x)}) }
	quotient := func(x, q form, d int64, when ...form) {
		atMost(t.Scale(q, d), x, when...)
		atMost(x, t.Scale(q, d).Plus(d-1), when...)
	}
	if signed := in.Op == mir.ShrS || in.Op == mir.MulHighS; signed || in.Op == mir.ShrU || in.Op == mir.MulHighU {
		if r, ok := c.ratioOf(in, signed); ok {
			all = c.quotientLemmas(t.Read(self, 64, signed), r)
		}
	}
	switch in.Op {
	case mir.Ctz:
		atMost(self, linear.Const(int64(bits.Len64(uint64(t.Range(u(0)).High.Low())))-1), u(0).Plus(-1))
	case mir.Clz:
		atMost(self, linear.Const(int64(in.Type.Bits())-1), u(0).Plus(-1))
	case mir.Select:
		if least, signed, ok := c.extreme(in); ok {
			self = t.Read(self, in.Type.Bits(), signed)
			for _, arg := range in.Args[:2] {
				if least {
					atMost(self, c.read(arg, signed))
				} else {
					atMost(c.read(arg, signed), self)
				}
			}
		}
	case mir.And:
		mask, known := c.f.Const(in.Args[1])
		if known && mask < 0 && -mask > 0 {
			atMost(self, s(0))
			atMost(s(0), self.Plus(^mask))
			if !u(0).Equal(s(0)) {
				atMost(result(), u(0))
				atMost(u(0), result().Plus(^mask))
			}
			break
		}
		atMost(result(), u(0))
		atMost(result(), u(1))
	case mir.AndNot:
		atMost(result(), u(0))
	case mir.Or, mir.Xor:
		atMost(result(), t.Add(u(0), 1, u(1)))
		if in.Op == mir.Or {
			atMost(u(0), result())
			atMost(u(1), result())
		} else if k, known := c.f.Const(in.Args[1]); known && k == -1<<(in.Type.Bits()-1) {
			quotient(s(0).Shifted(linear.Of(k).Neg()), result(), 1)
		}
	case mir.ShrU, mir.ShrS:
		x, q := s(0), self
		if in.Op == mir.ShrU {
			x, q = u(0), result()
		}
		if n, known := c.count(in); known && n < 63 {
			if len(all) == 0 || n < 16 {
				quotient(x, q, 1<<n)
			}
		} else {
			atMost(q, x, x)
			atMost(form{}, q, x)
		}
	case mir.DivU:
		atMost(result(), u(0))
		if d, known := u(1).Int64(); known && d > 0 {
			quotient(u(0), result(), d)
		}
	case mir.RemU:
		atMost(result(), u(0))
		atMost(result().Plus(1), u(1))
	case mir.DivS:
		if d, known := s(1).Int64(); known && d > 0 {
			quotient(s(0), self, d, s(0))
		}
		atMost(self, s(0), s(0), s(1))
		atMost(form{}, self, s(0), s(1))
	case mir.RemS:
		atMost(self.Plus(1), s(1), s(1))
		atMost(form{}, self, s(0))
		atMost(self, s(0), s(0))
	}
	return all
}

// extreme reports whether a Select is a minimum or a maximum, and of which kind.
func (c *Checker) extreme(in *mir.Instr) (least, signed, ok bool) {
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
func (c *Checker) rangeOfSelect(in *mir.Instr, yes, no form) linear.Range {
	values := c.theory.Range(yes).Hull(c.theory.Range(no))
	least, signed, ok := c.extreme(in)
	for _, arm := range [2]linear.Range{c.theory.Range(yes), c.theory.Range(no)} {
		switch {
		case !ok:
		case least && !signed && arm.Low.NonNegative() && (!values.Low.NonNegative() || arm.High.AtMost(values.High)):
			values = linear.Range{High: arm.High}
		case least && signed && arm.High.AtMost(values.High):
			values.High = arm.High
		case !least && signed && values.Low.AtMost(arm.Low):
			values.Low = arm.Low
		}
	}
	return values
}
