package residual

// Asking the edges of every join for every cell that is live there costs their product,
// which for a long guest with hundreds of variables is millions. Nearly all of those
// joins leave the cell alone. In
//
//	A: if c { x = 1 }
//	B: if d { y = 2 }
//	C: use x
//
// no path from B to C changes x, so C's x is B's, and only B needs a parameter.

import (
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// shortcuts tells, for each version, which cells may change on the way from its immediate dominator.
type shortcuts struct {
	idom    []int32 // by the index of the version
	changed []partial.CellSet
}

func newShortcuts(u *draft.Func) *shortcuts {
	n := len(u.Versions)
	s := &shortcuts{idom: make([]int32, n), changed: make([]partial.CellSet, n)}
	succs := make([][]int32, n)
	for _, v := range u.Order {
		for _, e := range v.Preds {
			changed := e.Changed()
			s.changed[v.Index].Add(&changed)
			succs[e.From.Index] = append(succs[e.From.Index], v.Index)
		}
	}
	var g graph.Graph[int32]
	g.Reset(n)
	for from, list := range succs {
		for _, to := range list {
			g.AddEdge(int32(from), to)
		}
	}
	g.Finish()
	for _, v := range g.Order() {
		s.idom[v] = g.Idom(v)
	}
	for again := true; again; {
		again = s.spread(&g)
	}
	return s
}

// spread adds to each join what changes between it and its dominator, and reports whether that is news.
func (s *shortcuts) spread(g *graph.Graph[int32]) (grown bool) {
	seen := make([]int32, g.Len())
	for _, join := range g.Order() {
		before := s.changed[join]
		for _, v := range g.Preds(join) {
			for ; v != s.idom[join] && seen[v] != join; v = s.idom[v] {
				seen[v] = join
				s.changed[join].Add(&s.changed[v])
			}
		}
		grown = grown || s.changed[join] != before
	}
	return grown
}

// skip returns the highest dominator of a version that a cell has the same value on entry to.
func (s *shortcuts) skip(v int32, cell partial.Slot) int32 {
	for s.idom[v] > 0 && !s.changed[v].Has(cell) {
		v = s.idom[v]
	}
	return v
}
