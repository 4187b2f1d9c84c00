package ssa

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
)

// NameLoops gives each loop of f an entry of its own in the table of positions, and writes it in the loop's blocks.
// The position of a loop's test does not tell it from others: loops may share one or have none, and in
//
//	for i := range a { for j := i+1; j < len(a); j++ { ... } }
//
// one comparison comes to serve as both the inner loop's first test and the outer loop's last.
// An outer loop gets a lower number than those inside it.
func NameLoops(positions *core.Positions, f *mir.Func) {
	var g graph.Graph[mir.BlockID]
	f.Flow(&g)
	for i, l := range slices.Backward(g.Loops()) {
		place := positions.At(f.Blocks[testOf(f, &g, int32(i))].End.Pos)
		if place.Func == "" {
			place.Func = f.Name
		}
		name := positions.Add(place)
		for _, b := range l.Nodes {
			f.Blocks[b].Loop = name
		}
	}
}

// testOf returns the block that decides whether a loop goes on: its header, unless that cannot leave it and a latch branches.
func testOf(f *mir.Func, g *graph.Graph[mir.BlockID], loop int32) mir.BlockID {
	header := g.Loops()[loop].Header
	if slices.ContainsFunc(g.Succs(header), func(to mir.BlockID) bool { return !g.InLoop(loop, to) }) {
		return header
	}
	for _, latch := range g.Preds(header) {
		if g.InLoop(loop, latch) && f.Blocks[latch].End.Kind == mir.Branch {
			return latch
		}
	}
	return header
}

// name returns the outermost name among the loop's own blocks, or zero. Rotating and unrolling leave copies of an inner loop's blocks among them.
func (l *Loop) name() (name core.Pos) {
	for _, b := range l.Blocks {
		if l.e.flow.LoopOf(b) != l.index {
			break
		}
		if own := l.e.F.Blocks[b].Loop; own != 0 && (name == 0 || own < name) {
			name = own
		}
	}
	return name
}
