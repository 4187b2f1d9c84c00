package audit

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// A recordField is a field of a record type.
type recordField struct {
	record *core.Type
	index  int
}

// selects reports whether an instruction of f takes the field from a record or from a ref to one.
func (m recordField) selects(f *core.Func, in *core.Instr) bool {
	if in.Op != op.Field && in.Op != op.Extract || int(in.Imm) != m.index {
		return false
	}
	t := f.Types[in.Args[0]]
	return in.Op == op.Field && t.Elem().Equal(m.record) || t.Equal(m.record)
}

// A finder looks for an access to one static field in the caller's memory.
type finder struct {
	p       *core.Program
	layouts *analysis.Layouts
	recordField
	outer   recordField // what the record is a field of, if the static path tells
	reaches [][]bool    // of each function, the values that may lead to the caller's record
	returns []bool      // of each function, whether it may return one
	stored  bool        // whether one may be in scratch
	changed bool
	leading map[*core.Type]bool
}

func (s *finder) find(entry int) (core.Pos, bool) {
	s.returns = make([]bool, len(s.p.Funcs))
	for _, f := range s.p.Funcs {
		s.reaches = append(s.reaches, make([]bool, len(f.Types)))
	}
	s.mark(entry, s.p.Funcs[entry].Params()...)
	for s.changed {
		s.changed = false
		for fn, f := range s.p.Funcs {
			for b := range f.Blocks {
				s.spread(fn, &f.Blocks[b])
			}
		}
	}
	for fn := range s.p.Funcs {
		if pos, found := s.findIn(fn); found {
			return pos, true
		}
	}
	return 0, false
}

// leads reports whether a value of type t may be, hold or point to the record.
func (s *finder) leads(t *core.Type) bool {
	found, ok := s.leading[t]
	if ok {
		return found
	}
	seen := map[*core.Type]bool{}
	for work := []*core.Type{t}; len(work) > 0 && !found; work = work[1:] {
		switch next := work[0]; {
		case seen[next] || next.Kind().IsScalar():
		case next.Kind().IsView() || next.Kind() == op.Array:
			work = append(work, next.Elem())
		default:
			found = next.Equal(s.record)
			for i := range next.NumFields() {
				work = append(work, next.Field(i).Type)
			}
		}
		seen[work[0]] = true
	}
	s.leading[t] = found
	return found
}

func (s *finder) set(flag *bool) { *flag, s.changed = true, s.changed || !*flag }

func (s *finder) mark(fn int, values ...core.Value) {
	for _, v := range values {
		if !s.reaches[fn][v] && s.leads(s.p.Funcs[fn].Types[v]) {
			s.set(&s.reaches[fn][v])
		}
	}
}

func (s *finder) anyReaches(fn int, values []core.Value) bool {
	return slices.ContainsFunc(values, func(v core.Value) bool { return s.reaches[fn][v] })
}

func (s *finder) pass(from int, args []core.Value, to int, params []core.Value) {
	for i, arg := range args {
		if s.reaches[from][arg] {
			s.mark(to, params[i])
		}
	}
}

// spread marks what a block derives from values that may lead to the record.
func (s *finder) spread(fn int, b *core.Block) {
	for _, in := range b.Instrs {
		lent := s.anyReaches(fn, in.Args)
		switch in.Op {
		case op.Call:
			s.pass(fn, in.Args, int(in.Imm), s.p.Funcs[in.Imm].Params())
			lent = s.returns[in.Imm]
		case op.Load:
			lent = lent || s.stored
		case op.Store, op.Copy:
			if s.reaches[fn][in.Args[len(in.Args)-1]] {
				s.set(&s.stored)
			}
		}
		if lent || analysis.Opaque(in.Op) || in.Op == op.Extern || in.Op == op.Unbox {
			s.mark(fn, in.Results...)
		}
	}
	end := &b.End
	for _, e := range end.Edges {
		s.pass(fn, e.Args, fn, s.p.Funcs[fn].Blocks[e.To].Params)
	}
	if end.Kind == core.TailCall {
		s.pass(fn, end.Args, end.Callee, s.p.Funcs[end.Callee].Params())
	}
	if end.Kind == core.Return && s.anyReaches(fn, end.Args) || end.Kind == core.TailCall && s.returns[end.Callee] {
		s.set(&s.returns[fn])
	}
}

// findIn returns a place where a function uses the field, or a copy of the whole record, in the caller's memory.
func (s *finder) findIn(fn int) (core.Pos, bool) {
	f := s.p.Funcs[fn]
	defs := make([]*core.Instr, len(f.Types))
	for _, b := range f.Blocks {
		for i, in := range b.Instrs {
			for _, v := range in.Results {
				defs[v] = &b.Instrs[i]
			}
		}
	}
	var stray *core.Instr
	use := func(v core.Value) {
		if stray == nil && s.exposes(fn, defs, v) {
			stray = defs[v]
		}
	}
	for _, b := range f.Blocks {
		for i, in := range b.Instrs {
			switch in.Op {
			case op.Extract: // Its result is judged where that is used.
				continue
			case op.Store, op.Clear, op.Copy:
				if slices.ContainsFunc(in.Args, func(v core.Value) bool {
					return s.reaches[fn][v] && f.Types[v].Kind().IsView() && s.layouts.Holds(f.Types[v].Elem(), s.record) &&
						(in.Op != op.Store || v == in.Args[0])
				}) {
					stray = &b.Instrs[i]
				}
			}
			for _, v := range in.Args {
				use(v)
			}
		}
		analysis.EachEndOperand(&b.End, use)
	}
	if stray == nil {
		return 0, false
	}
	return stray.Pos, true
}

// exposes reports whether v is the field in the caller's memory, or a value loaded from there that includes it.
func (s *finder) exposes(fn int, defs []*core.Instr, v core.Value) bool {
	f, in := s.p.Funcs[fn], defs[v]
	if in == nil || in.Op != op.Field && in.Op != op.Extract && in.Op != op.Load {
		return false
	}
	switch from := in.Args[0]; {
	case in.Op == op.Extract:
		return (s.selects(f, in) || s.layouts.Holds(f.Types[v], s.record)) && s.exposes(fn, defs, from)
	case !s.reaches[fn][from]:
		return false
	case s.outer.record != nil && defs[from] != nil && defs[from].Op == op.Field && f.Types[from].Elem().Equal(s.record) && !s.outer.selects(f, defs[from]):
		return false // It is another record of the same type.
	case in.Op == op.Load:
		return s.layouts.Holds(f.Types[v], s.record)
	}
	return s.selects(f, in)
}
