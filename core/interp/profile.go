package interp

import (
	"sync/atomic"

	"github.com/residua/residua/core"
)

// Profile counts how often each edge out of a branch, switch or case is taken. Concurrent runs may share one.
type Profile struct {
	src    *core.Program
	first  [][]int32 // the counter of the first edge of each block of each function
	counts []atomic.Uint64
}

// NewProfile returns an empty profile for runs of p.
func (p *Program) NewProfile() *Profile {
	first, n := numberEdges(p.src)
	return &Profile{p.src, first, make([]atomic.Uint64, n)}
}

func numberEdges(p *core.Program) (first [][]int32, n int32) {
	first = make([][]int32, len(p.Funcs))
	for fn, f := range p.Funcs {
		first[fn] = make([]int32, len(f.Blocks))
		for b := range f.Blocks {
			first[fn][b], n = n, n+int32(len(f.Blocks[b].End.Edges))
		}
	}
	return first, n
}

// Count returns how often an edge was taken. Those of jumps are not counted.
func (p *Profile) Count(fn int, block core.BlockID, edge int) uint64 {
	return p.counts[int(p.first[fn][block])+edge].Load()
}
