// Package gc makes a managed program keep to the rules of Go's collector, which docs/heap.md
// specifies. It runs after every optimization, and uses only ordinary loads, stores and polls:
//
//	v2: ptr = alloc #0         c = ctxload batch0; ctxstore c+8 batch0; p = load c
//	                           if p == nil { root v1; ctxstore Refill Request; poll; p = ctxload Fresh }
//	store v1, v2               poll 64; log = ctxload LogCursor
//	                           store log, (load v1); store log+8, v2; store v1, v2
//	                           ctxstore log+16 LogCursor
//	exit #0                    root v1, v2; exit #0
//
// A slow path ends in a poll, which keeps every register, so the fast path spills nothing for its sake.
//
// The steps are: move the slots that hold pointers to the heap (slots.go), leave long copies to Go (copies.go), find the object that
// each pointer belongs to (bases.go), find those that are live at each safe point (live.go), and
// rewrite each block (rewrite.go) with its roots (roots.go) and its log (log.go).
package gc

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
)

// Run rewrites a managed program whose polls have been placed, and whose calls have not yet been fitted to the convention.
func Run(p *mir.Program, omit mir.Omission) {
	var calls graph.Graph[int32]
	p.Calls(&calls)
	stops := make([]bool, len(p.Funcs))
	for _, c := range calls.Components() { // callees first
		for _, fn := range c.Nodes {
			stops[fn] = c.Cyclic
		}
		for _, fn := range c.Nodes {
			f := p.Funcs[fn]
			moveSlots(p, f, c.Cyclic)
			divertLongCopies(p, f)
			var flow graph.Graph[mir.BlockID]
			f.Flow(&flow)
			bases := findBases(f, &flow, fn == 0)
			points := findSafePoints(f, &flow, bases, stops)
			stops[fn] = stops[fn] || len(points) > 0 || slices.ContainsFunc(f.Blocks, func(b mir.Block) bool {
				return b.End.Kind == mir.TailCall && stops[b.End.Imm]
			})
			newRewriter(p, f, &flow, points, omit).run(bases)
		}
	}
}

// addBatch returns the index of a batch, which it adds if it is new. No two slots share one.
func addBatch(p *mir.Program, batch mir.Batch) int {
	if i := slices.Index(p.Batches, batch); i >= 0 && !batch.Single {
		return i
	}
	p.Batches = append(p.Batches, batch)
	return len(p.Batches) - 1
}
