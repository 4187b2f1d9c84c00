package opt

// Rules for relations, and for the instructions that choose by one.

import mir "github.com/residua/residua/machineir"

// plainRelation puts a constant second, and looks through a truth value to the relation that it came from.
func (s *simplifier) plainRelation(r relation) relation {
	for {
		if s.Instr(r.x).Op == mir.Const && s.Instr(r.y).Op != mir.Const {
			r = r.swap()
		}
		c, ok := s.F.Const(r.y)
		if !ok || r.cond.IsFloat() {
			return r
		}
		in, t := s.Instr(r.x), s.F.Type(r.x)
		if c == 0 && r.cond <= mir.Ne && (in.Op == mir.Xor || in.Op == mir.Sub) {
			r.x, r.y = in.Args[0], in.Args[1]
			continue
		}
		if in.Op == mir.Ext32U && s.Instr(in.Args[0]).Op == mir.Cmp {
			in = s.Instr(in.Args[0])
		}
		yes, no, known := int64(1), int64(0), in.Op == mir.Cmp
		if in.Op == mir.Select {
			var alsoKnown bool
			yes, known = s.F.Const(in.Args[2])
			no, alsoKnown = s.F.Const(in.Args[3])
			known = known && alsoKnown
		}
		if !known || r.cond.Holds(t, yes, c) == r.cond.Holds(t, no, c) {
			return r
		}
		inner := relation{in.Cond, in.Args[0], in.Args[1]}
		if r.cond.Holds(t, no, c) {
			inner = inner.not()
		}
		r = inner
	}
}

// cheapRelation is plainRelation where instructions may be added.
func (s *simplifier) cheapRelation(r relation) relation {
	r = s.plainRelation(r)
	if x, c, ok := s.withConst(r.x, mir.RemS); ok && r.cond <= mir.Ne && c > 0 && c&(c-1) == 0 && s.isConst(r.y, 0) {
		r.x = s.opImm(mir.And, x, c-1)
	}
	return r
}

// rewriteChoice takes a Cmp, Mask or Select.
func (s *simplifier) rewriteChoice(v mir.Value) mir.Value {
	in := s.Instr(v)
	o, t, args := in.Op, in.Type, in.Args
	r := relation{in.Cond, args[0], args[1]}
	if o != mir.Mask {
		r = s.cheapRelation(r)
		s.Instr(v).Cond, args[0], args[1] = r.cond, r.x, r.y
	}
	switch answer := s.decide(r); {
	case answer == unknown && o == mir.Select:
		return s.rewriteSelect(v, r, args[2], args[3])
	case answer == unknown:
		return mir.NoValue
	case o == mir.Select:
		return args[2+answer.edge()]
	case o == mir.Mask:
		return s.constant(t, int64(answer.edge()-1))
	default:
		return s.constant(t, int64(1-answer.edge()))
	}
}

func (s *simplifier) rewriteSelect(v mir.Value, r relation, yes, no mir.Value) mir.Value {
	t := s.F.Type(v)
	if yes == no {
		return yes
	}
	for range 2 {
		if yes == r.y && no == r.x {
			r = r.swap()
		}
		switch picksOperand := yes == r.x && no == r.y; {
		case picksOperand && r.cond == mir.FLt:
			return s.become(v, mir.FMin, yes, no)
		case picksOperand && r.cond == mir.FGt:
			return s.become(v, mir.FMax, yes, no)
		case picksOperand && r.cond == mir.Eq:
			return no
		case t.IsInt() && s.isConst(yes, 1) && s.isConst(no, 0):
			truth := s.build(mir.Instr{Op: mir.Cmp, Type: mir.I32, Cond: r.cond}, r.x, r.y)
			if t == mir.I32 {
				return truth
			}
			return s.become(v, mir.Ext32U, truth)
		}
		r, yes, no = r.not(), no, yes
	}
	return mir.NoValue
}

func (o *optimizer) isConst(v mir.Value, c int64) bool {
	x, ok := o.F.Const(v)
	return ok && x == c
}
