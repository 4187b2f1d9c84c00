// Package peephole has the passes that fit a few neighboring instructions to the processor.
package peephole

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// MergeRangeTests makes one unsigned test of two in a row that bound a value from both sides, and fail to the same place.
// So x >= 48 and x <= 57 become x-48 <= 9. It does the same for two comparisons that And or Or joins.
func MergeRangeTests(e *ssa.Editor) (changed bool) {
	f, g := e.F, e.Flow()
	for _, b := range g.Order() {
		if preds := g.Preds(b); len(preds) == 1 && len(f.Blocks[b].Code)+len(f.Blocks[b].Params) == 0 {
			changed = mergeRangeTest(e, preds[0], b) || changed
		}
		for i := 0; i < len(f.Blocks[b].Code); i++ {
			if in := e.Instr(f.Blocks[b].Code[i]); in.Op == mir.And || in.Op == mir.Or {
				changed = mergeComparisons(e, b, i) || changed
			}
		}
	}
	return changed
}

// mergeComparisons takes the And or Or at position i of a block.
func mergeComparisons(e *ssa.Editor, b mir.BlockID, i int) bool {
	v := e.F.Blocks[b].Code[i]
	in := *e.Instr(v)
	first, second := e.Instr(in.Args[0]), e.Instr(in.Args[1])
	if first.Op != mir.Cmp || second.Op != mir.Cmp || first.Args[0] != second.Args[0] {
		return false
	}
	p, q, cond := facts.Relate(first.Cond, first.Args[0], first.Args[1]), facts.Relate(second.Cond, second.Args[0], second.Args[1]), mir.ULe
	if in.Op == mir.Or {
		p, q, cond = p.Not(), q.Not(), mir.UGt
	}
	both, ok := boundedBy(e, p, q)
	if !ok {
		return false
	}
	rest := slices.Clone(e.F.Blocks[b].Code[i:])
	e.Block, e.Pos, e.F.Blocks[b].Code = b, in.Pos, e.F.Blocks[b].Code[:i]
	args := e.F.List(e.OpImm(mir.Add, p.X, -both.Low), e.Const(e.F.Type(p.X), both.High-both.Low))
	e.F.Blocks[b].Code = append(e.F.Blocks[b].Code, rest...)
	merged := e.Instr(v)
	merged.Op, merged.Cond, merged.Args = mir.Cmp, cond, args
	return true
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
	both, ok := boundedBy(e, p, q)
	if !ok {
		return false
	}
	inside, outside := second.Edges[1-failed], first.Edges[1-onward]
	e.Block, e.Pos, outside.Count = from, first.Pos, outside.Count+second.Edges[failed].Count
	e.Branch(mir.ULe, e.OpImm(mir.Add, p.X, -both.Low), e.Const(e.F.Type(p.X), both.High-both.Low), inside, outside)
	*second = mir.End{}
	return true
}

// boundedBy returns the values for which two relations of one value hold, if they bound it from both sides by small constants.
func boundedBy(e *ssa.Editor, p, q facts.Relation) (both facts.Interval, ok bool) {
	both = facts.Full(mir.I64)
	for _, r := range [2]facts.Relation{p, q} {
		c, known := e.F.Const(r.Y)
		if !known || r.Cond <= mir.Ne || r.Cond.IsFloat() || r.Cond.IsUnsigned() != p.Cond.IsUnsigned() || facts.Magnitude(c) > facts.MaxOffset {
			return both, false
		}
		if r.Cond.IsUnsigned() {
			r.Cond = r.Cond.Signed()
			if c < 0 {
				return both, false
			}
		}
		both = both.Intersect(facts.Allowed(r.Cond, facts.Point(c)))
	}
	return both, both.Low <= both.High && both.Within(facts.Full(mir.I32))
}
