package analyze

import (
	"cmp"
	"math"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A gating function, as in gated SSA, says by a tree of choices what the paths from
// a block bring to a later one. Branches whose arms bring the same add no choice.

// A walk follows the paths of one iteration of the current loop until goal gives
// a node for an edge. A path that passes the rank limit or goes round gives miss.
// One that leaves the loop, enters a busy block or gives None, is of no account.
type walk struct {
	limit int32
	miss  expr.ID
	goal  func(*mir.Edge) expr.ID
}

// reaches returns the condition on which the paths from a block come to one that is wanted, before the rank limit.
func (w *flattener) reaches(from mir.BlockID, limit int32, wanted func(mir.BlockID) bool) expr.ID {
	w.stamp++
	return w.walkBlock(&walk{limit, expr.Never, func(e *mir.Edge) expr.ID {
		if wanted(e.To) {
			return expr.Always
		}
		return expr.None
	}}, from)
}

// passed returns what the paths from one block bring to parameter i of another.
func (w *flattener) passed(from, to mir.BlockID, i int) expr.ID {
	w.stamp++
	return w.walkBlock(&walk{w.fn.flow.Rank(to), expr.None, func(e *mir.Edge) expr.ID {
		if e.To == to {
			return w.use(e.Args[i])
		}
		return expr.None
	}}, from)
}

// maskStores works out the lanes that each store writes.
func (w *flattener) maskStores() {
	header := w.plan.Source.Header
	for i := range w.plan.Stores {
		s := &w.plan.Stores[i]
		stores := func(b mir.BlockID) bool { return slices.Contains(w.accesses.sites, storeSite{b, i}) }
		s.Mask = expr.Always
		if !stores(header) {
			s.Mask = w.reaches(header, math.MaxInt32, stores)
		}
		if s.Mask != expr.Always && !w.plan.Target.Masks(s.Size) {
			w.g.Refuse(refusal.NeedsMaskedStore)
		}
	}
}

func (w *flattener) walkBlock(k *walk, b mir.BlockID) expr.ID {
	if w.blocks[b].stamp == w.stamp || w.g.Refused() {
		return w.blocks[b].gated
	}
	result := expr.None
	if edges := w.fn.f.Blocks[b].End.Edges; w.fn.flow.LoopOf(b) == w.path.loop().Index {
		for i := range slices.Backward(edges) {
			n := w.walkEdge(k, &edges[i])
			result = cmp.Or(result, n)
			if n != expr.None && n != result {
				result = w.g.Choose(w.taken(b, i), n, result)
			}
		}
	} else {
		for _, exit := range slices.Backward(w.levels[w.blocks[b].level].exits) {
			n := w.walkEdge(k, &w.fn.f.Blocks[exit.from].End.Edges[exit.edge])
			result = cmp.Or(result, n)
			if n != expr.None && n != result {
				result = w.byExit(exit, n, result)
			}
		}
	}
	w.blocks[b].stamp, w.blocks[b].gated = w.stamp, result
	return result
}

func (w *flattener) walkEdge(k *walk, e *mir.Edge) expr.ID {
	if n := k.goal(e); n != expr.None || !w.fn.flow.InLoop(w.path.loop().Index, e.To) || w.isBusy(e.To) {
		return n
	}
	if e.To == w.levels[w.path.level()].header || w.fn.flow.Rank(e.To) >= k.limit {
		return k.miss
	}
	return w.walkBlock(k, e.To)
}

// taken returns the condition on which a block with several edges takes edge i.
func (w *flattener) taken(b mir.BlockID, i int) expr.ID {
	g, end := w.g, &w.fn.f.Blocks[b].End
	x := w.use(end.Args[0])
	switch {
	case end.Kind == mir.Branch:
		return w.limiter.relate(end.Cond^mir.Cond(i), x, w.use(end.Args[1]))
	case i < len(end.Cases):
		return g.Relate(mir.Eq, x, g.Const(g.At(x).Type, end.Cases[i]))
	}
	c := expr.Always
	for _, k := range end.Cases {
		c = g.And(c, g.Relate(mir.Ne, x, g.Const(g.At(x).Type, k)))
	}
	return c
}
