package simplify

// How the simplifier leaves a block.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/thread"
)

// end simplifies a block's transfer, and reports whether it lost an edge.
func (s *Simplifier) end(end *mir.End) bool {
	s.resolveAll(end.Args)
	for _, edge := range end.Edges {
		s.resolveAll(edge.Args)
	}
	edges := len(end.Edges)
	switch end.Kind {
	case mir.Switch:
		s.pruneSwitch(end)
	case mir.Table:
		if r := s.facts.RangeOf(end.Args[0]); r.Low == r.High && uint64(r.Low) < uint64(edges) {
			ssa.JumpAlong(end, int(r.Low))
		}
	}
	if end.Kind == mir.Branch {
		r := s.cheapRelation(facts.Relate(end.Cond, end.Args[0], end.Args[1]))
		end.Cond, end.Args[0], end.Args[1] = r.Cond, r.X, r.Y
		if answer := s.facts.Decide(r); answer != facts.Unknown {
			ssa.JumpAlong(end, answer.Edge())
		}
	}
	return len(end.Edges) != edges
}

// pruneSwitch drops the cases that the operand's range rules out.
func (s *Simplifier) pruneSwitch(end *mir.End) {
	on, n := end.Args[0], 0
	r := s.facts.RangeOf(on)
	for i, c := range end.Cases {
		if r.Low <= c && c <= r.High {
			end.Cases[n], end.Edges[n] = c, end.Edges[i]
			n++
		}
	}
	if n > 0 && uint64(r.High-r.Low) == uint64(n-1) {
		n-- // The cases cover the range, so the last can be the default.
	} else {
		end.Edges[n] = end.Edges[len(end.Cases)]
	}
	end.Cases, end.Edges = end.Cases[:n], end.Edges[:n+1]
	switch n {
	case 0:
		ssa.JumpAlong(end, 0)
	case 1:
		end.Kind, end.Cond, end.Args, end.Cases = mir.Branch, mir.Eq, s.f.List(on, s.constant(s.f.Type(on), end.Cases[0])), nil
	}
}

// leave passes what is known along a forward edge.
func (s *Simplifier) leave(r ssa.EdgeRef) {
	edge := s.e.EdgeAt(r)
	if s.g.Rank(edge.To) <= s.g.Rank(r.From) {
		return
	}
	to := &s.blocks[edge.To]
	to.entries, to.entry = to.entries+1, r
	to.memory = s.memory.merge(to.memory, to.entries == 1)
	if len(s.g.Preds(edge.To)) == 1 {
		return
	}
	threadable, hasInts := s.opts.Threads != NoThreads && thread.Possible(s.e, edge.To), false
	for i, p := range s.f.Blocks[edge.To].Params {
		arg, input := edge.Args[i], &s.values[p].input
		if to.entries == 1 {
			*input = arg
		} else if in := s.f.Instr(arg); *input != arg && !(in.Op.Is(mir.Pure) && sameInstr(in, s.f.Instr(*input))) {
			*input = mir.NoValue
		}
		hasInts = hasInts || s.f.Type(p).IsGeneral()
	}
	if !threadable && !hasInts {
		return
	}
	before := s.facts.Mark()
	s.facts.AssumeEdge(r)
	for i, p := range s.f.Blocks[edge.To].Params {
		if s.f.Type(p).IsGeneral() {
			arriving := s.facts.RangeOf(edge.Args[i])
			if to.entries > 1 {
				arriving = arriving.Union(s.facts.OwnRange(p))
			}
			s.facts.Define(p, arriving)
		}
	}
	if threadable {
		s.findThread(r)
	}
	s.facts.Forget(before)
}
