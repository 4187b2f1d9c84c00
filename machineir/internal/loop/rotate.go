// Package loop has the passes that transform scalar loops.
package loop

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxRotatedSize   = 24  // of the header, which is copied; outside programs give the same code from 8 to 60
	maxRotatedBlocks = 128 // repair takes time for each block, and a large loop gains nothing
)

// Rotate moves the test at the top of a loop to its bottom, by giving the entry a copy of the header:
//
//	for i < n { body }   becomes   if i < n { do { body } while i < n }
func Rotate(e *ssa.Editor) (changed bool) {
	for l := range e.EachLoop() {
		if _, counted := l.Counter(); counted || !leaves(e, l, l.Header) || leaves(e, l, l.Back.From) && !testsInduction(e, l) {
			continue
		}
		if len(e.F.Blocks[l.Header].Code) <= maxRotatedSize && len(l.Blocks) <= maxRotatedBlocks {
			entry := e.Clone(l.Header)
			l.Entry().To, changed = entry, true
			for i, edge := range e.F.Blocks[entry].End.Edges {
				if l.Contains(edge.To) { // The new header needs a preheader.
					e.SplitEdge(ssa.EdgeRef{From: entry, Index: int32(i)})
				}
			}
		}
	}
	return changed
}

// leaves reports whether a block ends with a branch of which one edge is an exit of the loop, to code that is not cold.
func leaves(e *ssa.Editor, l *ssa.Loop, b mir.BlockID) bool {
	end := &e.F.Blocks[b].End
	for _, edge := range end.Edges {
		if end.Kind == mir.Branch && !l.Contains(edge.To) && (l.Settled || !e.F.Blocks[edge.To].Cold) {
			return true
		}
	}
	return false
}

// testsInduction reports whether rotating a loop would make it a counted one.
func testsInduction(e *ssa.Editor, l *ssa.Loop) bool {
	args := e.F.Blocks[l.Header].End.Args
	for i, v := range args {
		if by, ok := l.Stride(v); ok && by != 0 && l.Invariant(args[1-i]) {
			return l.Header != l.Back.From
		}
	}
	return false
}
