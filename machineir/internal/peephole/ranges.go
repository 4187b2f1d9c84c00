// Package peephole has the passes that fit a few neighboring instructions to the processor.
package peephole

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// MergeRangeTests makes one unsigned test of two in a row that bound a value from both sides, and fail to the same place.
// So x >= 48 and x <= 57 become x-48 <= 9.
func MergeRangeTests(e *ssa.Editor) (changed bool) {
	f, g := e.F, e.Flow()
	for _, b := range g.Order() {
		if preds := g.Preds(b); len(preds) == 1 && len(f.Blocks[b].Code)+len(f.Blocks[b].Params) == 0 {
			changed = mergeRangeTest(e, preds[0], b) || changed
		}
	}
	return changed
}

func mergeRangeTest(e *ssa.Editor, from, b mir.BlockID) bool {
	first, second := &e.F.Blocks[from].End, &e.F.Blocks[b].End
	if first.Kind != mir.Branch || second.Kind != mir.Branch || first.Args[0] != second.Args[0] {
		return false
	}
	onward := slices.IndexFunc(first.Edges, func(e mir.Edge) bool { return e.To == b })
	failed := slices.IndexFunc(second.Edges, func(e mir.Edge) bool {
		return onward >= 0 && e.To == first.Edges[1-onward].To && slices.Equal(e.Args, first.Edges[1-onward].Args)
	})
	if failed < 0 {
		return false
	}
	p, q := facts.OnEdge(first, int32(onward)), facts.OnEdge(second, int32(1-failed))
	both, t := facts.Full(mir.I64), e.F.Type(p.X)
	for _, r := range [2]facts.Relation{p, q} {
		c, known := e.F.Const(r.Y)
		if !known || r.Cond <= mir.Ne || r.Cond.IsFloat() || r.Cond.IsUnsigned() != p.Cond.IsUnsigned() || facts.Magnitude(c) > facts.MaxOffset {
			return false
		}
		if r.Cond.IsUnsigned() {
			r.Cond = r.Cond.Signed()
			if c < 0 {
				return false
			}
		}
		both = both.Intersect(facts.Allowed(r.Cond, facts.Point(c)))
	}
	if both.Low > both.High || !both.Within(facts.Full(mir.I32)) {
		return false
	}
	inside, outside := second.Edges[1-failed], first.Edges[1-onward]
	e.Block, e.Pos, outside.Count = from, first.Pos, outside.Count+second.Edges[failed].Count
	e.Branch(mir.ULe, e.OpImm(mir.Add, p.X, -both.Low), e.Const(t, both.High-both.Low), inside, outside)
	*second = mir.End{}
	return true
}
