package eval

import (
	"math"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir"
)

// Profile counts how often each edge of one program is taken.
type Profile struct {
	counts [][][]uint64 // by function, block and edge
}

// NewProfile returns an empty profile for p.
func NewProfile(p *machineir.Program) *Profile {
	counts := make([][][]uint64, len(p.Funcs))
	for i, f := range p.Funcs {
		counts[i] = make([][]uint64, len(f.Blocks))
		for b := range f.Blocks {
			counts[i][b] = make([]uint64, len(f.Blocks[b].End.Edges))
		}
	}
	return &Profile{counts}
}

// Apply sets the Count of every edge of the profiled program, or of a clone of it.
func (pr *Profile) Apply(p *machineir.Program) {
	for i, blocks := range pr.counts {
		for b, edges := range blocks {
			for e, n := range edges {
				p.Funcs[i].Blocks[b].End.Edges[e].Count = uint32(min(n, math.MaxUint32))
			}
		}
	}
}

// Counts returns every edge's count, in order of function, block and edge.
func (pr *Profile) Counts() []uint64 {
	var all []uint64
	for _, blocks := range pr.counts {
		for _, edges := range blocks {
			all = append(all, edges...)
		}
	}
	return all
}

// SetCounts restores what Counts returned. It reports false, and changes
// nothing, if the program has another number of edges.
func (pr *Profile) SetCounts(all []uint64) bool {
	if len(all) != len(pr.Counts()) {
		return false
	}
	for _, blocks := range pr.counts {
		for _, edges := range blocks {
			all = all[copy(edges, all):]
		}
	}
	return true
}

// Hash identifies the counts.
func (pr *Profile) Hash() seal.Hash {
	e := seal.New("residua:machine-ir:profile:v1")
	for _, n := range pr.Counts() {
		e.U64(n)
	}
	return e.Sum()
}
