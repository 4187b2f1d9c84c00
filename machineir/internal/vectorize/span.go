package vectorize

import (
	"math"
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// A span holds every value of an integer node, read as signed, in every lane:
// also in those that a condition masks off. So it never draws on conditions.
type span struct{ lo, hi int64 }

// spanOfLane returns the values of a lane of so many bytes.
func spanOfLane(width int, signed bool) span {
	switch {
	case signed:
		return span{-1 << (8*width - 1), 1<<(8*width-1) - 1}
	case width == 8:
		return span{0, math.MaxInt64}
	}
	return span{0, 1<<(8*width) - 1}
}

func (s span) within(t span) bool { return t.lo <= s.lo && s.hi <= t.hi }
func (s span) union(t span) span  { return span{min(s.lo, t.lo), max(s.hi, t.hi)} }

// magnitude returns the bits that the largest value takes, apart from its sign.
func (s span) magnitude() int { return bits.Len64(uint64(max(s.hi, ^s.lo, 0))) }

// fit returns the bytes of the narrowest lane that holds the span: unsigned, unless a value is negative.
func (s span) fit() int {
	width := 1
	for !s.within(spanOfLane(width, s.lo < 0)) {
		width *= 2
	}
	return width
}

// spanOf works out the span of a new integer node.
func (v *Vectorizer) spanOf(k *key) span {
	whole := spanOfLane(k.typ.Size(), true)
	if s, ok := v.exactSpan(k, v.at(k.args[0]).span, v.at(k.args[1]).span); ok && s.within(whole) {
		return s
	}
	return whole
}

// exactSpan returns the span that a node would have if it did not wrap.
func (v *Vectorizer) exactSpan(k *key, x, y span) (span, bool) {
	small := max(x.magnitude(), y.magnitude()) < 62
	count := uint(y.lo) % k.typ.Bits()
	switch k.op {
	case mir.Const:
		return span{k.imm, k.imm}, true
	case outside:
		return v.spanOutside(mir.Value(k.imm), 3), true
	case choice:
		return y.union(v.at(k.args[2]).span), true
	case last:
		return x.union(span{}), true
	case mir.PopCount:
		return span{0, int64(k.typ.Bits())}, true
	case mir.Narrow:
		return x, true
	case mir.Add:
		return span{x.lo + y.lo, x.hi + y.hi}, small
	case mir.Sub:
		return span{x.lo - y.hi, x.hi - y.lo}, small
	case mir.Shl:
		return span{x.lo << count, x.hi << count}, y.lo == y.hi && x.magnitude()+int(count) < 63
	case mir.Mul:
		a, b, c, d := x.lo*y.lo, x.lo*y.hi, x.hi*y.lo, x.hi*y.hi
		return span{min(a, b, c, d), max(a, b, c, d)}, x.magnitude()+y.magnitude() < 63
	case mir.ShrS, mir.ShrU:
		if y.lo != y.hi {
			return x.union(span{}), x.lo >= 0 || k.op == mir.ShrS
		}
		if x.lo < 0 && k.op == mir.ShrU {
			return span{0, int64(uint64(math.MaxUint64) >> (64 - k.typ.Bits() + count))}, count > 0
		}
		return span{x.lo >> count, x.hi >> count}, true
	case mir.And, mir.AndNot, mir.Or, mir.Xor:
		return bitwiseSpan(k.op, x, y), true
	case mir.MinS, mir.MinU:
		if k.op == mir.MinU && min(x.lo, y.lo) < 0 {
			return x.union(y), true
		}
		return span{min(x.lo, y.lo), min(x.hi, y.hi)}, true
	case mir.MaxS, mir.MaxU:
		if k.op == mir.MaxU && min(x.lo, y.lo) < 0 {
			return x.union(y), true
		}
		s := span{max(x.lo, y.lo), max(x.hi, y.hi)}
		if k.op == mir.MaxS && v.negates(k.args[0], k.args[1]) && x.union(y).magnitude() < int(k.typ.Bits())-1 {
			s.lo = max(s.lo, 0)
		}
		return s, true
	}
	if k.op >= outside || k.op.Info().Width == 0 {
		return span{}, false
	}
	lane := spanOfLane(int(k.op.Info().Width), k.op.Is(mir.Signed))
	if k.op.Info().Form == mir.Convert && x.within(lane) {
		return x, true
	}
	return lane, true
}

func bitwiseSpan(o mir.Op, x, y span) span {
	switch {
	case o == mir.And && x.lo >= 0 && y.lo >= 0:
		return span{0, min(x.hi, y.hi)}
	case o == mir.And && y.lo >= 0:
		return span{0, y.hi}
	case (o == mir.And || o == mir.AndNot) && x.lo >= 0:
		return span{0, x.hi}
	}
	s := x.union(y)
	hi := int64(1)<<s.magnitude() - 1
	if s.lo >= 0 {
		return span{0, hi}
	}
	return span{^hi, hi}
}

// spanOutside looks a few definitions deep for the span of a value from before the loop.
func (v *Vectorizer) spanOutside(x mir.Value, depth int) span {
	in := &v.f.Instrs[x]
	whole, info := spanOfLane(in.Type.Size(), true), in.Op.Info()
	var operands [2]span
	switch {
	case in.Op == mir.Cmp:
		return span{0, 1}
	case info.Form == mir.Binary || info.Width != 0 && info.Form == mir.Convert || in.Op == mir.Narrow:
		if depth == 0 {
			return whole
		}
		for i, arg := range in.Args {
			operands[i] = v.spanOutside(arg, depth-1)
		}
	}
	if s, ok := v.exactSpan(&key{op: in.Op, typ: in.Type, imm: in.Imm}, operands[0], operands[1]); ok && s.within(whole) {
		return s
	}
	return whole
}

// ordering returns the narrowest lanes in which two integers can be related, and the relation to use there.
func (v *Vectorizer) ordering(cond mir.Cond, x, y id) (int, mir.Cond) {
	a, b := v.at(x), v.at(y)
	s, size := a.union(b.span), a.typ.Size()
	width := min(size, int(max(a.width, b.width)))
	for ; width < s.fit() && s.magnitude() < 62; width *= 2 {
		modulus := int64(1) << (8 * width)
		// Negative values of x wrap to the top of the lane, where they stay above y.
		apart := cond.IsUnsigned() && b.lo >= 0 && a.lo+modulus > b.hi && s.hi < modulus
		if apart || cond <= mir.Ne && s.hi-s.lo < modulus {
			return width, cond
		}
	}
	width = max(width, s.fit())
	return width, condFor(cond, s, width)
}

// condFor returns the relation that orders a span in lanes that hold it as cond does at full width.
// It is a signed one where either would do.
func condFor(cond mir.Cond, s span, width int) mir.Cond {
	if cond <= mir.Ne || s.lo < 0 {
		return cond
	}
	if cond = cond.Signed(); !s.within(spanOfLane(width, true)) {
		cond += mir.ULt - mir.Lt
	}
	return cond
}
