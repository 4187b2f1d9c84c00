package check

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/linear"
)

// lemmas says what the operations that are not linear make true of their results.
type lemmas struct{ *integers }

// A Lemma says that a claim is true wherever a variable has a value, if some forms are at least zero.
type Lemma struct {
	If   []form
	Then form
}

// of returns what the instruction behind a variable makes true of it.
func (c *lemmas) of(v linear.Var) (all []Lemma) {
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
		for i := 2; i < 4 && all == nil; i++ {
			if k, known := c.f.Const(in.Args[i]); known && k == 0 {
				atMost(result(), u(5-i))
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
		} else {
			atMost(t.Sub(u(0), u(1)), result())
			atMost(t.Sub(u(1), u(0)), result())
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
		atMost(t.Scale(s(1), -1), self.Plus(-1), s(1))
		atMost(form{}, self, s(0))
		atMost(self, s(0), s(0))
	}
	return all
}
