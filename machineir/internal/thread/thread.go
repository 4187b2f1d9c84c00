// Package thread threads jumps. Where what holds along an edge decides the test at the end of the
// small block that it enters, the edge gets a copy of that block which needs no test:
//
//	b1: jump -> b3(1)                   b1: jump -> b4
//	b2: jump -> b3(x)           =>      b2: jump -> b3(x)
//	b3(p): branch.ne p, 0 -> b4, b5     b3(p): branch.ne p, 0 -> b4, b5
//
// The simplifier finds such edges.
package thread

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxThreadedSize bounds the block that is copied for each edge, in exchange for one test.
const maxThreadedSize = 10

// A Thread is an edge, and the edge that always follows it.
type Thread struct {
	Edge    ssa.EdgeRef
	Through mir.BlockID
	Taken   int32 // the index of the edge that leaves that block
	Edges   int32 // how many the block had
}

// Possible reports whether edges into b may be threaded. It leaves out loop headers,
// whose copies would be second entries to their loops.
func Possible(e *ssa.Editor, b mir.BlockID) bool {
	block, entries := &e.F.Blocks[b], e.Entries(b)
	return (block.End.Kind == mir.Branch || block.End.Kind == mir.Switch) && len(block.Code) <= maxThreadedSize &&
		e.Flow().Rank(entries[len(entries)-1].From) < e.Flow().Rank(b)
}

// Apply copies the blocks of threads that the simplifier has just found, and reports whether it changed anything.
func Apply(e *ssa.Editor, threads []Thread, budget *ssa.Budget) (changed bool) {
	slices.SortStableFunc(threads, func(a, b Thread) int {
		return cmp.Or(cmp.Compare(a.Through, b.Through), cmp.Compare(a.Taken, b.Taken))
	})
	var previous Thread
	var shortcut mir.BlockID
	for _, t := range threads {
		block := &e.F.Blocks[t.Through]
		if len(block.End.Edges) != int(t.Edges) {
			continue
		}
		if t.Through != previous.Through || t.Taken != previous.Taken {
			if !budget.Spend(len(block.Code) + len(block.End.Edges)) {
				break
			}
			shortcut = e.Clone(t.Through)
			ssa.JumpAlong(&e.F.Blocks[shortcut].End, int(t.Taken))
		}
		e.EdgeAt(t.Edge).To, previous, changed = shortcut, t, true
	}
	if changed {
		e.Commit()
	}
	return changed
}
