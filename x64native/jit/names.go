package jit

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// reachedFuncs returns the entries and all the functions that they may call.
func reachedFuncs(p *core.Program, entries []int) (funcs []*core.Func) {
	reached := make([]bool, len(p.Funcs))
	reach := func(fn int) {
		if !reached[fn] {
			reached[fn], funcs = true, append(funcs, p.Funcs[fn])
		}
	}
	for _, fn := range entries {
		reach(fn)
	}
	for i := 0; i < len(funcs); i++ {
		for fn := range funcs[i].Callees {
			reach(fn)
		}
	}
	return funcs
}

// A typeSet gathers the interfaces and opaque types that other types hold or point to.
type typeSet struct {
	seen  map[*core.Type]bool
	named []*core.Type
}

func (s *typeSet) add(types ...*core.Type) {
	for _, t := range types {
		if !t.HasPointers() || t == core.String || s.seen[t] {
			continue
		} else if s.seen == nil {
			s.seen = map[*core.Type]bool{}
		}
		s.seen[t] = true
		switch {
		case t.Elem() != nil:
			s.add(t.Elem())
		case t.Kind().IsNilable() && !s.has(t):
			s.named = append(s.named, t)
		default:
			for i := range t.NumFields() {
				s.add(t.Field(i).Type)
			}
		}
	}
}

func (s *typeSet) has(t *core.Type) bool { return slices.ContainsFunc(s.named, t.Equal) }

// names is what the code of some entries needs bound.
type names struct {
	concretes, externs []bool       // whether it names each
	methods            []int        // the hosts of that kind that it calls
	types              []*core.Type // the interfaces and opaque types that it has
	boundary           typeSet      // those whose values may come from Go or go there
}

// crosses reports whether t is an interface whose values may come from Go or go there.
func (n *names) crosses(t *core.Type) bool { return t.Kind() == op.Interface && n.boundary.has(t) }

// findNames returns nil if there are none. The first functions are the entries.
func findNames(p *core.Program, funcs []*core.Func, entries int) *names {
	var all typeSet
	for _, f := range funcs {
		all.add(f.Types...)
		all.add(f.Results...)
	}
	if len(all.named)+len(p.Concretes)+len(p.Externs) == 0 {
		return nil
	}
	n := &names{concretes: make([]bool, len(p.Concretes)), externs: make([]bool, len(p.Externs))}
	for _, f := range funcs[:entries] {
		n.boundary.add(f.Results...)
		for _, v := range f.Params() {
			n.boundary.add(f.Types[v])
		}
	}
	var brings [][]*core.Type // If the first type of a list crosses, the others do.
	for _, f := range funcs {
		for b := range f.Blocks {
			for i := range f.Blocks[b].Instrs {
				brings = n.note(brings, p, f, &f.Blocks[b].Instrs[i])
			}
		}
	}
	for _, list := range brings {
		all.add(list...)
	}
	n.types = all.named
	for known := 0; known < len(n.boundary.named); {
		known = len(n.boundary.named)
		for _, list := range brings {
			if n.crosses(list[0]) {
				n.boundary.add(list[1:]...)
			}
		}
	}
	return n
}

// note adds what an instruction names. What an interface holds, becomes or passes to Go's methods goes where it goes.
func (n *names) note(brings [][]*core.Type, p *core.Program, f *core.Func, in *core.Instr) [][]*core.Type {
	switch in.Op {
	case op.Box, op.Is, op.Unbox:
		if c := p.Concretes[in.Imm]; !n.concretes[in.Imm] {
			n.concretes[in.Imm] = true
			return append(brings, []*core.Type{c.In, c.Type})
		}
	case op.Assert:
		from, to := f.Types[in.Args[0]], f.Types[in.Results[0]]
		return append(brings, []*core.Type{from, to}, []*core.Type{to, from})
	case op.Extern:
		n.externs[in.Imm] = true
		n.boundary.add(p.Externs[in.Imm].Type)
	case op.CallHost:
		if h := &p.Hosts[in.Imm]; h.Kind != core.Method {
			n.boundary.add(h.Params...)
			n.boundary.add(h.Results...)
		} else if !slices.Contains(n.methods, int(in.Imm)) {
			n.methods = append(n.methods, int(in.Imm))
			return append(brings, slices.Concat(h.Params, h.Results))
		}
	}
	return brings
}
