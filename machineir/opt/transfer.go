package opt

// How the simplifier leaves a block.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// end simplifies a block's transfer, and reports whether it lost an edge.
func (s *simplifier) end(end *mir.End) bool {
	s.resolveAll(end.Args)
	for _, edge := range end.Edges {
		s.resolveAll(edge.Args)
	}
	edges := len(end.Edges)
	switch end.Kind {
	case mir.Switch:
		s.pruneSwitch(end)
	case mir.Table:
		if r := s.rangeOf(end.Args[0]); r.Low == r.High && uint64(r.Low) < uint64(edges) {
			jumpAlong(end, int(r.Low))
		}
	}
	if end.Kind == mir.Branch {
		r := s.cheapRelation(relation{end.Cond, end.Args[0], end.Args[1]})
		end.Cond, end.Args[0], end.Args[1] = r.cond, r.x, r.y
		if answer := s.decide(r); answer != unknown {
			jumpAlong(end, answer.edge())
		}
	}
	return len(end.Edges) != edges
}

// jumpAlong makes a transfer a jump along one of its edges.
func jumpAlong(end *mir.End, i int) {
	edge := end.Edges[i]
	edge.Count = 0
	*end = mir.End{Kind: mir.Jump, Pos: end.Pos, Edges: append(end.Edges[:0], edge)}
}

// pruneSwitch drops the cases that the operand's range rules out.
func (s *simplifier) pruneSwitch(end *mir.End) {
	on, n := end.Args[0], 0
	r := s.rangeOf(on)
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
		jumpAlong(end, 0)
	case 1:
		end.Kind, end.Cond, end.Args, end.Cases = mir.Branch, mir.Eq, s.F.List(on, s.constant(s.F.Type(on), end.Cases[0])), nil
	}
}

// leave passes what is known along a forward edge.
func (s *simplifier) leave(r ssa.EdgeRef) {
	edge := s.EdgeAt(r)
	if s.g.Rank(edge.To) <= s.g.Rank(r.From) {
		return
	}
	to := &s.blocks[edge.To]
	to.entries, to.entry = to.entries+1, r
	to.cells = s.mergeMemory(to.cells, to.entries == 1)
	if len(s.g.Preds(edge.To)) == 1 {
		return
	}
	threadable, hasInts := s.threadable(edge.To), false
	for i, p := range s.F.Blocks[edge.To].Params {
		arg, input := edge.Args[i], &s.values[p].input
		if to.entries == 1 {
			*input = arg
		} else if in := s.Instr(arg); *input != arg && !(in.Op.Is(mir.Pure) && sameInstr(in, s.Instr(*input))) {
			*input = mir.NoValue
		}
		hasInts = hasInts || s.F.Type(p).IsInt()
	}
	if !threadable && !hasInts {
		return
	}
	before := s.mark()
	s.assumeEdge(r)
	for i, p := range s.F.Blocks[edge.To].Params {
		if state := &s.values[p]; s.F.Type(p).IsInt() {
			arriving := s.rangeOf(edge.Args[i])
			if to.entries > 1 {
				arriving = arriving.Union(state.Interval)
			}
			state.Interval, state.bounded = arriving, true
		}
	}
	if threadable {
		s.foresee(r)
	}
	s.forget(before)
}
