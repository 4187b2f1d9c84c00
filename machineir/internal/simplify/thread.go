package simplify

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/thread"
)

// Threading says which jumps the simplifier reports for threading.
type Threading uint8

// The kinds of threading.
const (
	NoThreads   Threading = iota
	FlagThreads           // through a block that tests a parameter of its own
	AllThreads            // also through any other that is not a latch, where a second latch would hide a loop's counter
)

// findThread records a thread if what is known decides the end of the block that an edge enters.
func (s *Simplifier) findThread(r ssa.EdgeRef) {
	edge := s.e.EdgeAt(r)
	end, taken := &s.f.Blocks[edge.To].End, -1
	if tested := s.f.Instr(end.Args[0]); (tested.Op != mir.Param || tested.Block != edge.To) && (s.opts.Threads != AllThreads || isLatch(s.e, edge.To)) {
		return
	}
	x, xRange := s.ahead(edge, end.Args[0])
	if end.Kind == mir.Switch {
		if xRange.Low == xRange.High {
			taken = slices.Index(end.Cases, xRange.Low)
			if taken < 0 {
				taken = len(end.Cases)
			}
		}
	} else if y, yRange := s.ahead(edge, end.Args[1]); x != mir.NoValue && y != mir.NoValue {
		if answer := s.facts.Decide(s.plainRelation(facts.Relate(end.Cond, x, y))); answer != facts.Unknown {
			taken = answer.Edge()
		}
	} else if !end.Cond.IsFloat() {
		for i := range 2 {
			if possible := xRange.Intersect(facts.Allowed(end.Cond^mir.Cond(i), yRange)); possible.Low > possible.High {
				taken = 1 - i
			}
		}
	}
	if taken >= 0 {
		s.found.Threads = append(s.found.Threads, thread.Thread{Edge: r, Through: edge.To, Taken: int32(taken), Edges: int32(len(end.Edges))})
	}
}

func isLatch(e *ssa.Editor, b mir.BlockID) bool {
	g := e.Flow()
	succs := g.Succs(b)
	return g.Rank(succs[0]) <= g.Rank(b) || g.Rank(succs[len(succs)-1]) <= g.Rank(b)
}

// ahead returns what a value of the block that an edge enters will be, if that exists already, and its range.
func (s *Simplifier) ahead(edge *mir.Edge, v mir.Value) (mir.Value, facts.Interval) {
	switch in := s.f.Instr(v); {
	case in.Op == mir.Const:
	case in.Block != edge.To:
		v = s.resolve(v)
	case in.Op == mir.Param:
		v = edge.Args[slices.Index(s.f.Blocks[edge.To].Params, v)]
	default:
		r := facts.Full(in.Type)
		if x, c, ok := s.e.WithConst(v, mir.Add); ok && in.Type.IsInt() {
			_, r = s.ahead(edge, x)
			r, _ = r.Plus(facts.Point(c), in.Type)
		}
		return mir.NoValue, r
	}
	return v, s.facts.RangeOf(v)
}
