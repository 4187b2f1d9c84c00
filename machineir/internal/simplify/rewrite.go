package simplify

// Algebraic rules. Each takes an instruction whose operands are already
// simplified, and returns what stands for it, or NoValue to keep it. Vectors are left alone.

import (
	"math"
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

func (s *Simplifier) rewrite(v mir.Value) mir.Value {
	in := s.f.Instr(v)
	if in.Type.IsVector() || len(in.Args) == 0 || s.f.Type(in.Args[0]).IsVector() {
		return mir.NoValue
	}
	o, t, args := in.Op, in.Type, in.Args
	if o.Is(mir.HasCond) {
		return s.rewriteChoice(v)
	}
	if o == mir.PtrAdd {
		return s.rewritePtrAdd(v, args[0], s.sharpen(args[1]))
	}
	if o.TakesCarry() {
		return s.rewriteCarry(o, s.sharpen(args[0]), s.sharpen(args[1]), s.sharpen(args[2]))
	}
	if o.DividesWide() && s.e.IsConst(s.sharpen(args[0]), 0) {
		return s.become(v, unsignedForm[o], args[1], args[2])
	}
	if o == mir.Address || o == mir.MulAdd || o.DividesWide() {
		return mir.NoValue
	}
	x, y := s.sharpen(args[0]), s.sharpen(args[len(args)-1])
	a, xKnown := s.f.Const(x)
	b, yKnown := s.f.Const(y)
	if xKnown && yKnown {
		if r, ok := mir.Fold(o, t, s.f.Type(x), a, b); ok {
			return s.constant(t, r)
		}
		return mir.NoValue
	}
	if xKnown && o.Is(mir.Commutes) {
		x, y, b, yKnown = y, x, a, true
	}
	args[0], args[len(args)-1] = x, y
	switch {
	case len(args) == 1:
		return s.rewriteUnary(v, o, x)
	case t.IsFloat() && yKnown:
		return s.rewriteFloat(v, o, x, b)
	case t.IsFloat():
		return mir.NoValue
	case o == mir.DivS || o == mir.RemS || o == mir.ShrS:
		if s.facts.RangeOf(x).Low >= 0 && (o == mir.ShrS || s.facts.RangeOf(y).Low >= 0) {
			if divisor := s.sparedDivisor(y); divisor != mir.NoValue && s.facts.RangeOf(divisor).Low >= 0 {
				y = divisor
			}
			return s.become(v, unsignedForm[o], x, y)
		}
	}
	if yKnown {
		return s.rewriteWithConst(v, o, x, b)
	}
	return s.rewriteBinary(v, o, x, y)
}

var unsignedForm = [...]mir.Op{mir.DivS: mir.DivU, mir.RemS: mir.RemU, mir.ShrS: mir.ShrU, mir.DivWide: mir.DivU, mir.RemWide: mir.RemU}

// sharpen returns the constant that v is known to be here, or else v.
func (s *Simplifier) sharpen(v mir.Value) mir.Value {
	if r := s.facts.OwnRange(v); isConstant(s.f.Type(v), r) && s.f.Instr(v).Op != mir.Const {
		return s.constant(s.f.Type(v), r.Low)
	}
	return v
}

func (s *Simplifier) rewriteWithConst(v mir.Value, o mir.Op, x mir.Value, c int64) mir.Value {
	t := s.f.Type(v)
	u := t.Unsigned(c)
	power, shift := bits.OnesCount64(u) == 1, int64(bits.TrailingZeros64(u))
	switch o {
	case mir.Sub:
		return s.becomeImm(v, mir.Add, x, -c)
	case mir.AndNot:
		return s.becomeImm(v, mir.And, x, ^c)
	case mir.Add, mir.Or, mir.Xor:
		switch {
		case c == 0:
			return x
		case o == mir.Or && c == -1:
			return s.constant(t, c)
		case o == mir.Xor && c == -1:
			return s.become(v, mir.Not, x)
		case o == mir.Xor && c == 1 && s.f.Instr(x).Op == mir.Cmp:
			return s.build(mir.Instr{Op: mir.Cmp, Type: t, Cond: s.f.Instr(x).Cond.Not()}, s.f.Instr(x).Args...)
		}
	case mir.And:
		if r := s.facts.RangeOf(x); c == -1 || r.Low >= 0 && r.Covering().High&^c == 0 {
			return x
		}
	case mir.Mul:
		switch {
		case c == 0:
			return s.constant(t, 0)
		case c == -1:
			return s.become(v, mir.Neg, x)
		case power:
			return s.becomeImm(v, mir.Shl, x, shift)
		}
	case mir.DivU, mir.DivS:
		if c == 1 || power && o == mir.DivU {
			return s.becomeImm(v, mir.ShrU, x, shift)
		}
		if power && c > 0 && s.facts.RangeOf(s.opImm(mir.And, x, c-1)) == (facts.Interval{}) { // Nothing needs rounding.
			return s.becomeImm(v, mir.ShrS, x, shift)
		}
		return s.expandDivision(o, x, c)
	case mir.RemU, mir.RemS:
		if c == 1 || power && o == mir.RemU {
			return s.becomeImm(v, mir.And, x, c-1)
		}
		if c > 0 && s.facts.RangeOf(x).Within(facts.Between(0, c-1)) {
			return x
		}
		return s.expandDivision(o, x, c)
	case mir.Shl, mir.ShrU, mir.ShrS, mir.RotL, mir.RotR:
		return s.rewriteShift(v, o, x, c)
	default:
		return mir.NoValue
	}
	if inner, d, ok := s.e.WithConst(x, o); ok { // the ops that get here are associative
		both, _ := mir.Fold(o, t, t, c, d)
		return s.becomeImm(v, o, inner, both)
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteCarry(o mir.Op, x, y, c mir.Value) mir.Value {
	if !o.Subtracts() && s.e.IsConst(x, 0) {
		x, y = y, x
	}
	a, xKnown := s.f.Const(x)
	b, yKnown := s.f.Const(y)
	switch in, known := s.f.Const(c); {
	case !known || !yKnown:
	case xKnown:
		r, _ := mir.FoldWide(o, a, b, in)
		return s.constant(mir.I64, r)
	case b == 0 && in == 0 && o.GivesCarry():
		return c
	case b == 0 && in == 0:
		return x
	}
	return mir.NoValue
}

func (s *Simplifier) rewritePtrAdd(v, p, offset mir.Value) mir.Value {
	s.f.Instr(v).Args[1] = offset
	base, earlier := s.e.Operands(p, mir.PtrAdd)
	c, known := s.f.Const(offset)
	d, alsoKnown := s.f.Const(earlier)
	negated, _ := s.e.Operands(offset, mir.Neg)
	switch {
	case known && c == 0:
		return p
	case known && alsoKnown:
		return s.becomeImm(v, mir.PtrAdd, base, c+d)
	case base != mir.NoValue && negated == earlier:
		return base
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteShift(v mir.Value, o mir.Op, x mir.Value, c int64) mir.Value {
	width := int64(s.f.Type(v).Bits())
	inner, d, nested := s.e.WithConst(x, o)
	switch {
	case c&(width-1) != c:
		return s.becomeImm(v, o, x, c&(width-1))
	case c == 0:
		return x
	case nested && c+d < width:
		return s.becomeImm(v, o, inner, c+d)
	}
	if inner, mask, ok := s.e.WithConst(x, mir.And); ok && o == mir.Shl && s.f.Type(v).Wrap(^mask<<c) == 0 {
		return s.becomeImm(v, o, inner, c)
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteBinary(v mir.Value, o mir.Op, x, y mir.Value) mir.Value {
	t := s.f.Type(v)
	switch o {
	case mir.Add:
		for range 2 {
			if negated, _ := s.e.Operands(y, mir.Neg); negated != mir.NoValue {
				return s.become(v, mir.Sub, x, negated)
			}
			if a, b := s.e.Operands(x, mir.Sub); b == y {
				return a
			}
			x, y = y, x
		}
	case mir.Sub:
		return s.rewriteDifference(v, x, y)
	case mir.And, mir.Or, mir.Xor:
		if x == y && o == mir.Xor {
			return s.constant(t, 0)
		} else if x == y {
			return x
		}
		for i := 0; i < 2 && o != mir.And; i++ {
			if choice := s.rewriteBlend(x, y); choice != mir.NoValue {
				return choice
			}
			a, left, isLeft := s.e.WithConst(x, mir.Shl)
			b, right, isRight := s.e.WithConst(y, mir.ShrU)
			if isLeft && isRight && a == b && left+right == int64(t.Bits()) {
				return s.becomeImm(v, mir.RotL, a, left)
			}
			x, y = y, x
		}
	case mir.RemU:
		if s.facts.Known(facts.Relate(mir.ULt, x, y)) {
			return x
		}
	case mir.Shl, mir.ShrU, mir.ShrS, mir.RotL, mir.RotR:
		if s.e.IsConst(x, 0) {
			return x
		}
		if count, mask, ok := s.e.WithConst(y, mir.And); ok && ^mask&int64(t.Bits()-1) == 0 {
			return s.become(v, o, x, count)
		}
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteDifference(v, x, y mir.Value) mir.Value {
	xBase, xOffset := s.e.Offset(x)
	yBase, yOffset := s.e.Offset(y)
	if xBase == yBase {
		return s.constant(s.f.Type(v), xOffset-yOffset)
	}
	if c, ok := s.f.Const(x); ok && c == 0 {
		return s.become(v, mir.Neg, y)
	}
	if a, b := s.e.Operands(x, mir.Add); a == y {
		return b
	} else if b == y {
		return a
	}
	if a, b := s.e.Operands(y, mir.Sub); a == x {
		return b
	}
	return mir.NoValue
}

// rewriteFloat has only rules that keep every bit of every result but a computed NaN's.
func (s *Simplifier) rewriteFloat(v mir.Value, o mir.Op, x mir.Value, c int64) mir.Value {
	t, value := s.f.Type(v), math.Float64frombits(uint64(c))
	if t == mir.F32 {
		value = float64(math.Float32frombits(uint32(c)))
	}
	switch fraction, exponent := math.Frexp(value); {
	case o == mir.Or && c == 0:
		return x
	case o == mir.Mul && value == 2:
		return s.become(v, mir.Add, x, x)
	case o == mir.FDiv && math.Abs(fraction) == 0.5 && -100 < exponent && exponent < 100:
		reciprocal := int64(math.Float64bits(1 / value))
		if t == mir.F32 {
			reciprocal = int64(math.Float32bits(float32(1 / value)))
		}
		return s.becomeImm(v, mir.Mul, x, reciprocal)
	case o == mir.Xor:
		if inner, d, ok := s.e.WithConst(x, mir.Xor); ok && c == d {
			return inner
		}
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteUnary(v mir.Value, o mir.Op, x mir.Value) mir.Value {
	t, inner := s.f.Type(v), *s.f.Instr(x)
	switch {
	case inner.Op == o && (o == mir.Neg || o == mir.Not || o == mir.ByteSwap || o == mir.Bitcast):
		return inner.Args[0]
	case o == mir.Narrow && inner.Op.IsExtension():
		if from := inner.Args[0]; inner.Op.Info().Width < 4 {
			return s.become(v, inner.Op, from)
		} else if s.f.Type(from) == t {
			return from
		} else {
			return s.become(v, o, from)
		}
	case o.IsExtension():
		return s.rewriteExtension(v, o, x)
	case o == mir.IntToFloat && inner.Op == mir.Ext32U && s.f.Type(inner.Args[0]) == mir.I32 && s.facts.RangeOf(inner.Args[0]).Low >= 0:
		return s.become(v, o, inner.Args[0]) // which has a vector form on every target
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteExtension(v mir.Value, o mir.Op, x mir.Value) mir.Value {
	t, r := s.f.Type(v), s.facts.RangeOf(x)
	if r.Within(facts.Extension(o)) {
		switch wide, _ := s.e.Operands(x, mir.Narrow); {
		case s.f.Type(x) == t:
			return x
		case t == mir.I32:
			return s.become(v, mir.Narrow, x)
		case wide != mir.NoValue && s.facts.RangeOf(wide).Within(facts.Full(mir.I32)):
			return wide
		case r.Low >= 0 && o != mir.Ext32U: // which costs nothing
			return s.become(v, mir.Ext32U, x)
		}
	}
	if low := s.lowBytes(x, o.Info().Width); low != x {
		return s.become(v, o, low)
	}
	return mir.NoValue
}

// lowBytes returns a value of the type of x that is simpler, if it can, and agrees with it in its low n bytes.
func (s *Simplifier) lowBytes(x mir.Value, n uint8) mir.Value {
	t := s.f.Type(x)
	strip := func(v mir.Value) mir.Value {
		if in := s.f.Instr(v); in.Op.IsExtension() && in.Op.Info().Width >= n && s.f.Type(in.Args[0]) == t {
			return in.Args[0]
		}
		return v
	}
	if inner, c, ok := s.e.WithConst(x, mir.Add); ok && strip(inner) != inner {
		return s.opImm(mir.Add, strip(inner), c)
	}
	if inner, mask, ok := s.e.WithConst(x, mir.And); ok && ^mask&(1<<(8*n)-1) == 0 {
		return inner
	}
	return strip(x)
}
