package lower

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// An entry may open by trapping unless some of its parameters are apart:
//
//	ok = apart out, in
//	branch ok, go, overlap
//	overlap: raise user "..."
//
// Every store then comes after those tests have held, so the optimizer may take them for true throughout.

// noteApart lists the pairs that the entry in hand opens by testing. It must have been lowered in place.
func (l *funcLowerer) noteApart() {
	var tests []*core.Instr
	for b := core.BlockID(0); b == 0 || len(l.flow.Preds(b)) == 1; {
		block := &l.f.Blocks[b]
		if !onlyComputes(block) || block.End.Kind != core.Branch && block.End.Kind != core.Jump {
			return
		}
		for i := range block.Instrs {
			if in := &block.Instrs[i]; in.Op == op.Apart || in.Op == op.And || in.Op == op.Or || in.Op == op.Not {
				tests = append(tests, in)
			}
		}
		onward := 0
		if block.End.Kind == core.Branch {
			onward = 1 - slices.IndexFunc(block.End.Edges, func(e core.Edge) bool {
				return l.f.Blocks[e.To].End.Kind == core.Raise && onlyComputes(&l.f.Blocks[e.To])
			})
			if onward > 1 {
				return
			}
			l.assume(tests, block.End.Args[0], onward == 0)
		}
		b, tests = block.End.Edges[onward].To, tests[:0]
	}
}

// onlyComputes reports whether a block touches no memory.
func onlyComputes(b *core.Block) bool {
	return !slices.ContainsFunc(b.Instrs, func(in core.Instr) bool {
		return !in.Op.IsScalar() && in.Op != op.Const && in.Op != op.Len && in.Op != op.Cap && in.Op != op.Apart
	})
}

// assume notes the pairs that are apart if a condition, which some tests compute, has an outcome.
func (l *funcLowerer) assume(tests []*core.Instr, cond core.Value, outcome bool) {
	known := map[core.Value]bool{cond: outcome}
	for _, in := range slices.Backward(tests) {
		switch holds, isKnown := known[in.Results[0]]; {
		case !isKnown:
		case in.Op == op.Not:
			known[in.Args[0]] = !holds
		case in.Op == op.And && holds, in.Op == op.Or && !holds:
			known[in.Args[0]], known[in.Args[1]] = holds, holds
		case in.Op == op.Apart && holds && slices.Contains(l.f.Params(), in.Args[0]) && slices.Contains(l.f.Params(), in.Args[1]):
			l.tables.p.SetApart(l.F.Instr(l.values.word(in.Args[0])), l.F.Instr(l.values.word(in.Args[1])))
		}
	}
}
