// Package slp packs like operations of straight-line code into vectors: it finds superword-level parallelism.
//
// A bundle is a few scalars of one type, one for each lane of a vector. Packing starts from seeds, which are
// bundles of stores to adjacent addresses or of like parameters of a loop, and follows their operands for as
// long as every lane has the same op:
//
//	a0 = load p #0; s0 = mul a0, k; t0 = add s0, x; store p #0, t0
//	a1 = load p #8; s1 = mul a1, k; t1 = add s1, y; store p #8, t1
//
//	store (t0, t1)                      a = load p #0
//	  add (t0, t1)                      s = mul a, (splat k)
//	    mul (s0, s1)            =>      t = add s, (zip x, y)
//	      load (a0, a1)                 store p #0, t
//	      build (k, k)
//	    build (x, y)
//
// A bundle that has a vector op is a pack, and takes the place of the last of its lanes. Any other is built
// from its scalars, or shuffled out of packs. Each lane computes just what its scalar did, so floats keep their bits.
//
// The steps are a type each, and only the last changes the function:
//
//	seeder    finds the seeds
//	grower    grows one graph from all of them, in which no scalar is in two packs
//	judge     weighs each connected part of the graph against the scalars that it would replace
//	emitter   writes the parts that pay, and leaves the dead scalars to the sweep
//
// Each takes linear time, and a function without a seed meets only the first.
package slp

import (
	"strconv"

	"github.com/residua/residua/machineir/internal/ssa"
)

// A Packer keeps its buffers from one function to the next. The zero value is ready to use.
type Packer struct {
	seeder seeder
	order  order
	graph  graph
	judge  judge
}

// Run packs the open function into vectors of 16 or 32 bytes, and reports whether it changed.
// The function must be swept, before and after.
func (p *Packer) Run(e *ssa.Editor, bytes int) bool {
	if bytes > e.Features.VectorBytes {
		return false
	}
	seeds := p.seeder.find(e, bytes)
	if len(seeds) == 0 {
		return false
	}
	p.order.reset(e)
	p.graph.reset(len(e.F.Instrs))
	grow(e, &p.order, &p.graph, seeds)
	if !p.judge.choose(e, &p.order, &p.graph) {
		return false
	}
	note(e, &p.graph)
	emit(e, &p.graph, &p.judge.steers)
	return true
}

// note tells the report of each loop that holds a pack, and how many lanes the widest has.
func note(e *ssa.Editor, g *graph) {
	lanes := map[*ssa.Loop]int{}
	for n := nodeID(1); n < g.end(); n++ {
		if x := g.at(n); g.isLive(n) {
			lanes[e.LoopAt(x.block)] = max(lanes[e.LoopAt(x.block)], x.count)
		}
	}
	for l := range e.EachLoop() {
		if lanes[l] > 0 {
			e.Note(l, "packed: "+strconv.Itoa(lanes[l])+" operations at once")
		}
	}
}
