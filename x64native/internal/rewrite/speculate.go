package rewrite

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxGuards limits the safe points that Speculate adds, each of which costs code for all the live state.
const maxGuards = 256

// Count returns the program with a count on each edge.
func Count(src *core.Program, count func(fn int, block core.BlockID, edge int) uint64) *core.Program {
	p := src.Fork()
	for fn, f := range p.Funcs {
		for b := range f.Blocks {
			end := &f.Blocks[b].End
			end.Edges = slices.Clone(end.Edges)
			for i := range end.Edges {
				end.Edges[i].Count = uint32(min(count(fn, core.BlockID(b), i), math.MaxUint32))
			}
		}
	}
	return p
}

// Speculate puts a safe point that always fails on each edge that was never taken
// out of a block that ran at least often times. Native code then has nothing of
// what lies behind such an edge, while the interpreter still goes on there.
func Speculate(src *core.Program, often uint64) *core.Program {
	p, guards := src.Fork(), 0
	for _, f := range p.Funcs {
		for b := range len(f.Blocks) {
			end := f.Blocks[b].End
			var runs uint64
			for _, e := range end.Edges {
				runs += uint64(e.Count)
			}
			if runs < often {
				continue
			}
			edges := slices.Clone(end.Edges)
			for i, e := range edges {
				if e.Count == 0 && guards < maxGuards && worthAvoiding(&f.Blocks[e.To]) {
					edges[i], guards = core.Edge{To: detour(f, e, end.Pos)}, guards+1
				}
			}
			f.Blocks[b].End.Edges = edges
		}
	}
	return p
}

// worthAvoiding reports whether a block is more than a short way out, which is cheaper than leaving for the interpreter.
func worthAvoiding(b *core.Block) bool {
	return b.End.Kind != core.Raise && (b.End.Kind != core.Return || len(b.Instrs) > 4)
}

// detour returns a new block that fails a safe point and then takes the edge.
func detour(f *core.Func, e core.Edge, pos core.Pos) core.BlockID {
	b := f.NewBlock()
	never := emit(f, b, op.Const, core.Bool, 0)
	f.Blocks[b].Instrs = append(f.Blocks[b].Instrs, core.Instr{Op: op.SafePoint, Pos: pos, Args: []core.Value{never}})
	f.Blocks[b].End = core.End{Kind: core.Jump, Pos: pos, Edges: []core.Edge{e}}
	return b
}
