package opt

// Jump threading. While the simplifier knows what holds along an edge, it looks
// whether that decides the test at the end of the small block that the edge
// enters. Afterwards such edges get a copy of the block that needs no test.

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxThreadedSize = 10

// A thread is an edge, and the edge that always follows it.
type thread struct {
	edge    ssa.EdgeRef
	through mir.BlockID
	taken   int32
	edges   int32 // how many the block had
}

// threadable leaves out headers, whose copies would be second entries to their loops.
func (o *optimizer) threadable(b mir.BlockID) bool {
	block, entries := &o.F.Blocks[b], o.Entries(b)
	return o.threading && (block.End.Kind == mir.Branch || block.End.Kind == mir.Switch) && len(block.Code) <= maxThreadedSize &&
		o.Flow().Rank(entries[len(entries)-1].From) < o.Flow().Rank(b)
}

// foresee records a thread if what is known decides the end of the block that an edge enters.
func (s *simplifier) foresee(r ssa.EdgeRef) {
	edge := s.EdgeAt(r)
	end, taken := &s.F.Blocks[edge.To].End, -1
	// A second latch would hide a loop's counter, and the tests that the loop passes add are not worth copies.
	// Neither is a reason not to thread the test of a flag.
	if tested := s.Instr(end.Args[0]); (tested.Op != mir.Param || tested.Block != edge.To) && (s.phase != shrinking || s.isLatch(edge.To)) {
		return
	}
	x, xRange := s.ahead(edge, end.Args[0])
	if end.Kind == mir.Switch {
		if xRange.Low == xRange.High {
			if taken = slices.Index(end.Cases, xRange.Low); taken < 0 {
				taken = len(end.Cases)
			}
		}
	} else if y, yRange := s.ahead(edge, end.Args[1]); x != mir.NoValue && y != mir.NoValue {
		if answer := s.decide(s.plainRelation(relation{end.Cond, x, y})); answer != unknown {
			taken = answer.edge()
		}
	} else if !end.Cond.IsFloat() {
		for i := range 2 {
			if possible := xRange.Intersect(facts.Allowed(end.Cond^mir.Cond(i), yRange)); possible.Low > possible.High {
				taken = 1 - i
			}
		}
	}
	if taken >= 0 {
		s.threads = append(s.threads, thread{r, edge.To, int32(taken), int32(len(end.Edges))})
	}
}

func (o *optimizer) isLatch(b mir.BlockID) bool {
	g := o.Flow()
	succs := g.Succs(b)
	return g.Rank(succs[0]) <= g.Rank(b) || g.Rank(succs[len(succs)-1]) <= g.Rank(b)
}

// ahead returns what a value of the block that an edge enters will be, if that exists already, and its range.
func (s *simplifier) ahead(edge *mir.Edge, v mir.Value) (mir.Value, facts.Interval) {
	switch in := s.Instr(v); {
	case in.Op == mir.Const:
	case in.Block != edge.To:
		v = s.resolve(v)
	case in.Op == mir.Param:
		v = edge.Args[slices.Index(s.F.Blocks[edge.To].Params, v)]
	default:
		r := facts.Full(in.Type)
		if x, c, ok := s.withConst(v, mir.Add); ok && in.Type.IsInt() {
			_, r = s.ahead(edge, x)
			r, _ = r.Plus(facts.Point(c), in.Type)
		}
		return mir.NoValue, r
	}
	return v, s.rangeOf(v)
}

// applyThreads runs straight after the simplifier, and reports whether it changed anything.
func (o *optimizer) applyThreads() (changed bool) {
	slices.SortStableFunc(o.threads, func(a, b thread) int {
		return cmp.Or(cmp.Compare(a.through, b.through), cmp.Compare(a.taken, b.taken))
	})
	var previous thread
	var shortcut mir.BlockID
	for _, t := range o.threads {
		block := &o.F.Blocks[t.through]
		if len(block.End.Edges) != int(t.edges) {
			continue
		}
		if t.through != previous.through || t.taken != previous.taken {
			if !o.spend(len(block.Code) + len(block.End.Edges)) {
				break
			}
			shortcut = o.Clone(t.through)
			jumpAlong(&o.F.Blocks[shortcut].End, int(t.taken))
		}
		o.EdgeAt(t.edge).To, previous, changed = shortcut, t, true
	}
	if changed {
		o.Commit()
	}
	return changed
}
