package slp

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A steering is the set of integers that go into an address, a check, a branch or a call. The proof of
// safety knows nothing of what a vector holds, so none of them may be extracted from one.
type steering struct {
	marks []bool // by value
	work  []mir.Value
}

func (s *steering) find(e *ssa.Editor, o *order) {
	f := e.F
	s.marks = ssa.Zeroed(s.marks, len(f.Instrs))
	mark := func(values ...mir.Value) {
		for _, v := range values {
			if !s.marks[v] && f.Type(v).IsGeneral() {
				s.marks[v], s.work = true, append(s.work, v)
			}
		}
	}
	for _, b := range e.Flow().Order() {
		for _, v := range f.Blocks[b].Code {
			switch in := &f.Instrs[v]; {
			case in.Op.Info().Form == mir.Stores && in.Memory == mir.Plain:
				mark(in.Args[0])
			case !in.Op.Is(mir.Pure):
				mark(in.Args...)
			}
		}
		mark(f.Blocks[b].End.Args...)
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		in := &f.Instrs[v]
		mark(in.Args...)
		if in.Op == mir.Param {
			for _, r := range e.Entries(in.Block) {
				mark(e.EdgeAt(r).Args[o.places[v].index])
			}
		}
	}
}
