package opt

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// rangeOfResult bounds an instruction of a scalar integer type from what is known of its operands.
func (s *simplifier) rangeOfResult(in *mir.Instr) facts.Interval {
	switch form := in.Op.Info().Form; {
	case form == mir.Binary:
		x, y := s.rangeOf(in.Args[0]), s.rangeOf(in.Args[1])
		r := facts.Binary(in.Op, in.Type, x, y)
		if in.Op == mir.Sub && r.Low < 0 && y.Low >= 0 && s.proves(in.Args[1], in.Args[0], 0) {
			return facts.Between(0, max(x.High, y.Low)-y.Low)
		}
		return r
	case form == mir.Unary || form == mir.Convert:
		return facts.Unary(in.Op, in.Type, s.rangeOf(in.Args[0]))
	case in.Op == mir.SlotAddr || in.Op == mir.DataAddr:
		return facts.Between(1<<12, 1<<62)
	case in.Op == mir.Cmp:
		return facts.Between(0, 1)
	case in.Op == mir.Select:
		r := relation{in.Cond, in.Args[0], in.Args[1]}
		yes, no := s.rangeGiven(in.Args[2], r), s.rangeGiven(in.Args[3], r.not())
		return yes.Union(no)
	}
	return facts.Full(in.Type)
}

// rangeGiven bounds v where a relation holds.
func (s *simplifier) rangeGiven(v mir.Value, r relation) facts.Interval {
	if v == r.y {
		r = r.swap()
	}
	own := s.rangeOf(v)
	if v != r.x || r.cond.IsFloat() {
		return own
	}
	if narrowed := own.Intersect(facts.Allowed(r.cond, s.rangeOf(r.y))); narrowed.Low <= narrowed.High {
		return narrowed
	}
	return own
}
