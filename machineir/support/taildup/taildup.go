// Package taildup, only for Residua's own candidate policy, is tail duplication: a small join that a profile shows
// to be hot is copied for each hot edge into it, so that those paths no longer meet.
//
// Before a block is copied it is closed: each of its values that another block
// uses becomes a parameter of every block that it is live into. The copies then
// need no further repair.
package taildup

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxSize  = 12 // instructions in a join that is copied
	maxJoins = 8  // copied in one function
	hotShare = 64 // a join is hot if it runs at least once for this many runs of the hottest block
)

// Run duplicates joins by the edge counts of p, and returns the number of copies that it made.
func Run(p *mir.Program) (copies int) {
	var g graph.Graph[mir.BlockID]
	for _, f := range p.Funcs {
		for range maxJoins {
			f.Flow(&g)
			join, found := hottestJoin(f, &g)
			if !found {
				break
			}
			closeBlock(f, &g, join)
			copies += duplicate(f, &g, join)
		}
	}
	return copies
}

// hottestJoin leaves out loop headers, as copying one would give its loop a second entry.
func hottestJoin(f *mir.Func, g *graph.Graph[mir.BlockID]) (best mir.BlockID, found bool) {
	counts, isHeader := make([]uint64, len(f.Blocks)), make([]bool, len(f.Blocks))
	for _, b := range g.Order() {
		for _, e := range f.Blocks[b].End.Edges {
			counts[e.To] += uint64(e.Count)
			isHeader[e.To] = isHeader[e.To] || g.Rank(e.To) <= g.Rank(b)
		}
	}
	hot := max(slices.Max(counts)/hotShare, 1)
	for _, b := range g.Order() {
		small := len(f.Blocks[b].Code) <= maxSize && len(f.Blocks[b].End.Edges) <= 2
		if len(g.Preds(b)) > 1 && !isHeader[b] && small && counts[b] >= hot && counts[b] > counts[best] {
			best, found = b, true
		}
	}
	return best, found
}

// eachUse visits the operands in a block.
func eachUse(f *mir.Func, b mir.BlockID, visit func(use *mir.Value)) {
	ssa.EachOperand(f, &f.Blocks[b], func(values []mir.Value) {
		for i := range values {
			visit(&values[i])
		}
	})
}

func closeBlock(f *mir.Func, g *graph.Graph[mir.BlockID], home mir.BlockID) {
	for _, v := range slices.Concat(f.Blocks[home].Params, f.Blocks[home].Code) {
		local := make([]mir.Value, len(f.Blocks)) // what stands for v in each block
		local[home] = v
		var pending []mir.BlockID
		liveInto := func(b mir.BlockID) mir.Value {
			if local[b] == mir.NoValue {
				local[b], pending = f.NewParam(b, f.Type(v)), append(pending, b)
			}
			return local[b]
		}
		for _, b := range g.Dominated(home)[1:] {
			eachUse(f, b, func(use *mir.Value) {
				if *use == v {
					*use = liveInto(b)
				}
			})
		}
		for i := 0; i < len(pending); i++ {
			eachEdgeInto(f, g, pending[i], func(from mir.BlockID, e *mir.Edge) {
				e.Args = append(slices.Clip(e.Args), liveInto(from))
			})
		}
	}
}

func eachEdgeInto(f *mir.Func, g *graph.Graph[mir.BlockID], to mir.BlockID, visit func(from mir.BlockID, e *mir.Edge)) {
	for _, from := range slices.Compact(slices.Clone(g.Preds(to))) {
		edges := f.Blocks[from].End.Edges
		for i := range edges {
			if edges[i].To == to {
				visit(from, &edges[i])
			}
		}
	}
}

// duplicate gives each edge into a closed join that has been taken its own copy, but leaves the join one edge.
func duplicate(f *mir.Func, g *graph.Graph[mir.BlockID], join mir.BlockID) (copies int) {
	var total uint64
	eachEdgeInto(f, g, join, func(_ mir.BlockID, e *mir.Edge) { total += uint64(e.Count) })
	eachEdgeInto(f, g, join, func(_ mir.BlockID, e *mir.Edge) {
		if e.Count == 0 || copies == len(g.Preds(join))-1 {
			return
		}
		e.To = copyBlock(f, join)
		for i := range f.Blocks[join].End.Edges {
			old := &f.Blocks[join].End.Edges[i]
			share := uint32(uint64(old.Count) * uint64(e.Count) / total)
			f.Blocks[e.To].End.Edges[i].Count, old.Count = share, old.Count-share
		}
		total -= uint64(e.Count)
		copies++
	})
	return copies
}

func copyBlock(f *mir.Func, original mir.BlockID) mir.BlockID {
	b := f.NewBlock()
	renamed := map[mir.Value]mir.Value{}
	for _, v := range f.Blocks[original].Params {
		renamed[v] = f.NewParam(b, f.Type(v))
	}
	for _, v := range f.Blocks[original].Code {
		in := f.Instrs[v]
		in.Block = b
		renamed[v] = f.New(in, in.Args...)
		f.Blocks[b].Code = append(f.Blocks[b].Code, renamed[v])
	}
	f.Blocks[b].End = f.CloneEnd(f.Blocks[original].End)
	eachUse(f, b, func(use *mir.Value) {
		if v, ok := renamed[*use]; ok {
			*use = v
		}
	})
	return b
}
