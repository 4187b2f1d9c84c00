package check

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// integers gives each integer a linear form when it is first asked for, and states what tests make true of them.
type integers struct {
	*ledger
	depth    int          // of nested calls of word
	narrowed []*parameter // those whose inputs must lie in the range that the prover has given
}

// A value is what is known of one value.
type value struct {
	word             form // of an integer: a number that is congruent to it. Of a pointer: its offset in bytes.
	region           *Region
	param            *parameter
	at               logic.Point
	nonNil           linear.Var // of a pointer that has moved
	signed, unsigned linear.Var // its readings, once they are known to be variables
	hasWord          bool
}

// An origin says what a variable stands for.
type origin struct {
	fn     *function
	value  mir.Value
	part   Part
	param  *parameter // of a Joined variable
	region *Region    // of an extent that is Free

	lemmas    []Lemma
	hasLemmas bool
}

// A Part says which of the numbers that go with a value a variable is.
type Part uint8

// The parts.
const (
	Itself   Part = iota
	Position      // of a pointer in its region, in elements
	Size          // of its region, in elements; of an interface, its type word
	NonNil        // 1, or 0 if it is nil
	Extent        // see Region
	Length        // of the view that it was loaded from
	Capacity      //
	Lane          // the number of a lane of any vector
	TypeWord      // of the concrete type whose index stands in place of the value
)

// maxDepth bounds the recursion that makes forms. A value that lies deeper is taken as unknown.
const maxDepth = 400

func (c *integers) setWord(v mir.Value, f form) { c.values[v].word, c.values[v].hasWord = f, true }

// word returns a form that is congruent to an integer, modulo 2 to the power of its width.
func (c *integers) word(v mir.Value) form {
	if x := &c.values[v]; x.hasWord {
		return x.word
	}
	in, f := &c.f.Instrs[v], linear.Number(linear.Overflow())
	c.depth++
	if in.Op == mir.Const || in.Op == mir.Param || c.depth < maxDepth {
		f = c.compute(v, in)
	}
	c.depth--
	if !f.Valid() || f.Len() > 8 {
		f = c.declare(logic.Info{Span: c.spanOf(v), Range: linear.OfWidth(in.Type.Bits(), true)}, origin{fn: c.function, value: v})
	}
	c.setWord(v, f)
	return f
}

func (c *integers) read(v mir.Value, signed bool) form {
	if in := &c.f.Instrs[v]; in.Op == mir.Const && (signed || in.Imm >= 0) {
		return linear.Const(in.Imm)
	}
	known := &c.values[v].unsigned
	if signed {
		known = &c.values[v].signed
	}
	if *known != 0 {
		return c.theory.Term(*known, 1)
	}
	f := c.theory.Read(c.word(v), c.f.Type(v).Bits(), signed)
	*known = f.Var()
	return f
}

func (c *integers) signed(v mir.Value) form   { return c.read(v, true) }
func (c *integers) unsigned(v mir.Value) form { return c.read(v, false) }

// count returns the count of a shift, if that is a constant.
func (c *integers) count(in *mir.Instr) (uint, bool) {
	k, known := c.f.Const(in.Args[1])
	return uint(k) % in.Type.Bits(), known
}

// maxFactor is the greatest constant by which a product is linear. A greater one scrambles a hash, and no size is so large.
const maxFactor = MaxBytes

// fitsTwice reports whether a product is as small as that of a quotient and its divisor, which is linear whatever the factor.
// That is so unless the factor is even enough to vanish when the product is scaled to an offset.
func fitsTwice(product linear.Range) bool {
	most := linear.Power(64).Times(2)
	return product.Within(linear.Range{Low: most.Neg(), High: most})
}

// compute returns the word of an instruction, or a form that has overflowed if it is unknown.
func (c *integers) compute(v mir.Value, in *mir.Instr) form {
	t, width := &c.theory, in.Type.Bits()
	switch in.Op {
	case mir.Const:
		return linear.Const(in.Imm)
	case mir.Add:
		return t.AddWrapped(c.word(in.Args[0]), 1, c.word(in.Args[1]), width)
	case mir.Sub:
		return t.AddWrapped(c.word(in.Args[0]), -1, c.word(in.Args[1]), width)
	case mir.Neg:
		return t.AddWrapped(form{}, -1, c.word(in.Args[0]), width)
	case mir.Not:
		return t.AddWrapped(linear.Const(-1), -1, c.word(in.Args[0]), width)
	case mir.Mul:
		x, y := c.word(in.Args[0]), c.word(in.Args[1])
		if x.Len() == 0 {
			x, y = y, x
		}
		if y.Len() > 0 {
			if product := t.Multiply(x, y); product.Valid() {
				return t.AddWrapped(form{}, 1, product, width)
			}
		} else if k := y.Constant().Low(); x.Len() == 0 || -maxFactor <= k && k <= maxFactor || k<<4 != 0 && fitsTwice(t.Range(x).Times(k)) {
			return t.AddWrapped(form{}, k, x, width)
		}
	case mir.Shl:
		if n, known := c.count(in); known && (n < 63 && int64(1)<<n <= maxFactor || c.word(in.Args[0]).Len() == 0) {
			return t.AddWrapped(form{}, 1<<n, c.word(in.Args[0]), width)
		}
	case mir.ShrS, mir.ShrU:
		if n, known := c.count(in); known && n == width-1 { // It is the sign.
			natural := t.Condition(logic.Claim{Form: c.signed(in.Args[0])})
			return c.choose(v, Itself, -natural, linear.Const(map[bool]int64{true: -1, false: 1}[in.Op == mir.ShrS]), form{})
		}
	case mir.Narrow:
		return t.Read(c.word(in.Args[0]), width, true)
	case mir.Ext8S, mir.Ext8U, mir.Ext16S, mir.Ext16U, mir.Ext32S, mir.Ext32U:
		step := in.Op - mir.Ext8S
		return t.Read(c.word(in.Args[0]), 8<<(step/2), step%2 == 0)
	case mir.Select:
		return c.choose(v, Itself, c.literal(in), c.signed(in.Args[2]), c.signed(in.Args[3]))
	case mir.Cmp:
		return c.choose(v, Itself, c.literal(in), linear.Const(1), form{})
	case mir.Mask:
		return c.choose(v, Itself, c.literal(in), linear.Const(-1), form{})
	}
	if p := c.values[v].param; p != nil {
		return c.joinedInteger(p)
	}
	info := logic.Info{Span: c.spanOf(v), Range: c.rangeOf(in)}
	if in.Op == mir.And {
		if mask, known := c.f.Const(in.Args[1]); known {
			info.Zeros = uint8(bits.TrailingZeros64(uint64(mask)))
		}
	}
	return c.declare(info, origin{fn: c.function, value: v})
}

// choose returns the number that is one of two, as a literal holds or not.
func (c *integers) choose(v mir.Value, part Part, l logic.Literal, yes, no form) form {
	if yes.Equal(no) {
		return yes
	}
	values := c.theory.Range(yes).Hull(c.theory.Range(no))
	if in := &c.f.Instrs[v]; in.Op == mir.Select && part == Itself {
		values = c.rangeOfSelect(in, yes, no)
	}
	return c.declare(logic.Info{Kind: logic.Choice, Test: l, Def: yes, Else: no, Range: values, Span: c.spanOf(v)}, origin{fn: c.function, value: v, part: part})
}

// A test is a relation between two values.
type test struct {
	cond mir.Cond
	x, y mir.Value
}

// literal returns the literal that holds when the relation of an instruction does.
func (c *integers) literal(in *mir.Instr) logic.Literal {
	key := test{in.Cond, in.Args[0], in.Args[1]}
	if l, known := c.tests[key]; known {
		return l
	}
	claim, holds, known := c.relation(in.Cond, in.Args)
	if !known {
		span := c.spanOf(key.x).Meet(c.spanOf(key.y))
		claim.Form = c.declare(logic.Info{Span: span, Range: linear.Between(-1, 0)}, origin{fn: c.function})
	}
	l := c.theory.Condition(claim)
	if known && !holds {
		l = -l
	}
	if c.tests == nil {
		c.tests = map[test]logic.Literal{}
	}
	c.tests[key] = l
	return l
}

// relation returns a claim that is true just when a relation holds of two values or, if holds is false, just when it does not.
func (c *integers) relation(cond mir.Cond, args []mir.Value) (claim logic.Claim, holds, known bool) {
	x, y := args[0], args[1]
	if c.f.Type(x) == mir.Ptr {
		if c.f.Instrs[x].Op == mir.Const {
			x, y = y, x
		}
		if cond > mir.Ne || c.f.Instrs[y].Op != mir.Const || c.values[x].region == nil {
			return claim, false, false
		}
		return logic.Claim{Form: c.nonNil(c.pointer(x)).Plus(-1)}, cond == mir.Ne, true
	}
	return c.compare(cond, func(i int, signed bool) form { return c.read(args[i], signed) })
}

// compare is relation for two integers, given a way to read each.
func (c *integers) compare(cond mir.Cond, read func(i int, signed bool) form) (claim logic.Claim, holds, known bool) {
	t := &c.theory
	switch cond {
	case mir.Eq, mir.Ne:
		return logic.Claim{Form: t.Sub(read(0, true), read(1, true)), NonZero: true}, cond == mir.Ne, true
	case mir.Lt, mir.Ge:
		return logic.Claim{Form: t.Sub(read(0, true), read(1, true))}, cond == mir.Ge, true
	case mir.Gt, mir.Le:
		return logic.Claim{Form: t.Sub(read(1, true), read(0, true))}, cond == mir.Le, true
	case mir.ULt, mir.UGe:
		return logic.Claim{Form: t.Sub(read(0, false), read(1, false))}, cond == mir.UGe, true
	case mir.UGt, mir.ULe:
		return logic.Claim{Form: t.Sub(read(1, false), read(0, false))}, cond == mir.ULe, true
	}
	return claim, false, false
}

func (c *integers) joined(p *parameter, part Part, values linear.Range) form {
	info := logic.Info{Kind: logic.Joined, Join: p.merge.id, Span: p.merge.span, Range: values}
	f := c.declare(info, origin{fn: p.merge.fn, value: p.value, part: part, param: p})
	if part == Itself {
		p.word = f
	}
	return f
}

// joinedInteger declares an integer that is a parameter.
func (c *integers) joinedInteger(p *parameter) form {
	all := linear.OfWidth(p.typ.Bits(), true)
	switch values := c.prover.Range(c.index, p.value); {
	case values == linear.OfWidth(p.typ.Bits(), false):
		all, p.unsigned = values, true
	case values != all && values.Within(all) && values.Low.AtMost(values.High):
		all, c.narrowed = values, append(c.narrowed, p)
	}
	if !p.word.IsZero() {
		c.refuse(fault.Proof, "the range of v%d rests on itself", p.value)
	}
	return c.joined(p, Itself, all)
}
