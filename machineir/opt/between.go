package opt

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// mergeRangeTests makes one unsigned test of two in a row that bound a value from both sides, and fail to the same place.
func (o *optimizer) mergeRangeTests() (changed bool) {
	f, g := o.F, o.Flow()
	for _, b := range g.Order() {
		if preds := g.Preds(b); len(preds) == 1 && len(f.Blocks[b].Code)+len(f.Blocks[b].Params) == 0 {
			changed = o.mergeRangeTest(preds[0], b) || changed
		}
	}
	return changed
}

func (o *optimizer) mergeRangeTest(from, b mir.BlockID) bool {
	first, second := &o.F.Blocks[from].End, &o.F.Blocks[b].End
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
	p, q := edgeRelation(first, int32(onward)), edgeRelation(second, int32(1-failed))
	both, t := facts.Full(mir.I64), o.F.Type(p.x)
	for _, r := range [2]relation{p, q} {
		c, known := o.F.Const(r.y)
		if !known || r.cond <= mir.Ne || r.cond.IsFloat() || r.cond.IsUnsigned() != p.cond.IsUnsigned() || facts.Magnitude(c) > maxOffset {
			return false
		}
		if r.cond.IsUnsigned() {
			if r.cond = r.cond.Signed(); c < 0 {
				return false
			}
		}
		both = both.Intersect(facts.Allowed(r.cond, facts.Point(c)))
	}
	if both.Low > both.High || !both.Within(facts.Full(mir.I32)) {
		return false
	}
	inside, outside := second.Edges[1-failed], first.Edges[1-onward]
	o.Block, o.Pos, outside.Count = from, first.Pos, outside.Count+second.Edges[failed].Count
	o.Branch(mir.ULe, o.OpImm(mir.Add, p.x, -both.Low), o.Const(t, both.High-both.Low), inside, outside)
	*second = mir.End{}
	return true
}
