package simplify

// Rules for relations, and for the instructions that choose by one.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// plainRelation puts a constant second, and looks through a truth value to the relation that it came from.
func (s *Simplifier) plainRelation(r facts.Relation) facts.Relation {
	for {
		if s.f.Instr(r.X).Op == mir.Const && s.f.Instr(r.Y).Op != mir.Const {
			r = r.Swap()
		}
		c, ok := s.f.Const(r.Y)
		if !ok || r.Cond.IsFloat() {
			return r
		}
		in, t := s.f.Instr(r.X), s.f.Type(r.X)
		if c == 0 && r.Cond <= mir.Ne && (in.Op == mir.Xor || in.Op == mir.Sub) {
			r.X, r.Y = in.Args[0], in.Args[1]
			continue
		}
		if in.Op == mir.Ext32U && s.f.Instr(in.Args[0]).Op == mir.Cmp {
			in = s.f.Instr(in.Args[0])
		}
		yes, no, known := int64(1), int64(0), in.Op == mir.Cmp
		if in.Op == mir.Select {
			var alsoKnown bool
			yes, known = s.f.Const(in.Args[2])
			no, alsoKnown = s.f.Const(in.Args[3])
			known = known && alsoKnown
		}
		if !known || r.Cond.Holds(t, yes, c) == r.Cond.Holds(t, no, c) {
			return r
		}
		inner := facts.Relate(in.Cond, in.Args[0], in.Args[1])
		if r.Cond.Holds(t, no, c) {
			inner = inner.Not()
		}
		r = inner
	}
}

// cheapRelation is plainRelation where instructions may be added.
func (s *Simplifier) cheapRelation(r facts.Relation) facts.Relation {
	r = s.plainRelation(r)
	if x, c, ok := s.e.WithConst(r.X, mir.RemS); ok && r.Cond <= mir.Ne && c > 0 && c&(c-1) == 0 && s.e.IsConst(r.Y, 0) {
		r.X = s.opImm(mir.And, x, c-1)
	}
	return r
}

// rewriteChoice takes a Cmp, Mask or Select.
func (s *Simplifier) rewriteChoice(v mir.Value) mir.Value {
	in := s.f.Instr(v)
	o, t, args := in.Op, in.Type, in.Args
	r := facts.Relate(in.Cond, args[0], args[1])
	if o != mir.Mask {
		r = s.cheapRelation(r)
		s.f.Instr(v).Cond, args[0], args[1] = r.Cond, r.X, r.Y
	}
	answer := s.facts.Decide(r)
	if y := s.sparedDivisor(v); y != mir.NoValue && facts.Point(-1).Within(facts.OfValue(s.f, y, divisorDepth)) && answer == facts.Fails {
		return mir.NoValue
	}
	switch {
	case answer == facts.Unknown && o == mir.Select:
		return s.rewriteSelect(v, r, args[2], args[3])
	case answer == facts.Unknown:
		return mir.NoValue
	case o == mir.Select:
		return args[2+answer.Edge()]
	case o == mir.Mask:
		return s.constant(t, int64(answer.Edge()-1))
	default:
		return s.constant(t, int64(1-answer.Edge()))
	}
}

// divisorDepth is how many instructions are looked through to see that a divisor is not -1.
const divisorDepth = 4

// sparedDivisor returns y if v is select(y == -1, 1, y), which is what a signed division is given so that its quotient fits.
// That costs little beside the division, so it stays unless y's own instructions rule out -1. The proof of safety then needs no invariant of y.
func (s *Simplifier) sparedDivisor(v mir.Value) mir.Value {
	if in := s.f.Instr(v); in.Op == mir.Select && in.Cond == mir.Eq && in.Args[0] == in.Args[3] && s.e.IsConst(in.Args[1], -1) && s.e.IsConst(in.Args[2], 1) {
		return in.Args[0]
	}
	return mir.NoValue
}

func (s *Simplifier) rewriteSelect(v mir.Value, r facts.Relation, yes, no mir.Value) mir.Value {
	t := s.f.Type(v)
	if yes == no {
		return yes
	}
	for range 2 {
		if yes == r.Y && no == r.X {
			r = r.Swap()
		}
		switch picksOperand := yes == r.X && no == r.Y; {
		case picksOperand && r.Cond == mir.FLt:
			return s.become(v, mir.FMin, yes, no)
		case picksOperand && r.Cond == mir.FGt:
			return s.become(v, mir.FMax, yes, no)
		case picksOperand && r.Cond == mir.Eq && t != mir.Ptr: // Equal pointers may belong to different regions.
			return no
		case t.IsInt() && s.e.IsConst(yes, 1) && s.e.IsConst(no, 0):
			truth := s.build(mir.Instr{Op: mir.Cmp, Type: mir.I32, Cond: r.Cond}, r.X, r.Y)
			if t == mir.I32 {
				return truth
			}
			return s.become(v, mir.Ext32U, truth)
		}
		r, yes, no = r.Not(), no, yes
	}
	return mir.NoValue
}

// rewriteBlend returns the Select that x|y is if x is a&m and y is b&^m, for a mask m that is the negation of a bit.
func (s *Simplifier) rewriteBlend(x, y mir.Value) mir.Value {
	a, mask := s.e.Operands(x, mir.And)
	for i := 0; i < 2 && a != mir.NoValue; i++ {
		if bit, _ := s.e.Operands(mask, mir.Neg); bit != mir.NoValue && s.facts.RangeOf(bit).Within(facts.Between(0, 1)) {
			if b := s.clearedBy(y, mask); b != mir.NoValue {
				t := s.f.Type(x)
				return s.build(mir.Instr{Op: mir.Select, Type: t, Cond: mir.Ne}, bit, s.constant(t, 0), a, b)
			}
		}
		a, mask = mask, a
	}
	return mir.NoValue
}

// clearedBy returns b if v is b&^mask, and otherwise NoValue.
func (s *Simplifier) clearedBy(v, mask mir.Value) mir.Value {
	if b, cleared := s.e.Operands(v, mir.AndNot); cleared == mask {
		return b
	}
	b, kept := s.e.Operands(v, mir.And)
	for range 2 {
		if cleared, _ := s.e.Operands(kept, mir.Not); cleared == mask {
			return b
		}
		b, kept = kept, b
	}
	return mir.NoValue
}
