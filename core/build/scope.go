package build

// The checker refuses a value that is used where it may not have been computed, as one from inside
// an If is after it. If the caller gives no positions, this file finds the Go call that is to blame.

import (
	"slices"
	"sort"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
)

// A farUse is a use of a value in another block than the one that computed it.
type farUse struct {
	value       core.Value
	home, block core.BlockID
	site        callers
}

// noteUse is told of each operand.
func (f *Func) noteUse(v core.Value) {
	if isPlaced(f.at) || f.b.finished || v >= f.blocks[f.block].first {
		return
	}
	after := sort.Search(len(f.placed), func(i int) bool { return f.blocks[f.placed[i]].first > v })
	if after > 1 && !f.Ended() && !slices.Contains(f.fn.Params(), v) { // The first block comes before every other.
		f.farUses = append(f.farUses, farUse{v, f.placed[after-1], f.block, callStack()})
	}
}

// findEscape returns the error for the first use that the block of its value does not dominate, or nil.
func (f *Func) findEscape(flow *graph.Graph[core.BlockID]) error {
	for _, use := range f.farUses {
		if !flow.Reachable(use.block) || flow.Reachable(use.home) && flow.Dominates(use.home, use.block) {
			continue
		}
		name := "a value of type " + f.fn.Types[use.value].String()
		if int(use.value) < len(f.fn.Names) && f.fn.Names[use.value] != "" {
			name = f.fn.Names[use.value]
		}
		return &core.CompileError{
			Pos: use.site.position(f.fn.Name),
			Msg: name + " is used here, but is not computed on every path that leads here; carry it out of its branch or loop in a Var",
		}
	}
	return nil
}
