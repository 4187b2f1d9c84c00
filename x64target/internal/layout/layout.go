// Package layout orders a function's blocks and estimates how often each runs.
//
// A block is placed once all its forward predecessors are, so dominators come
// first and register allocation can follow the same order. Each loop keeps a
// stack of its blocks that are ready, and is finished before the loop around it
// goes on, so loops are contiguous. The likeliest successor is pushed last and so
// falls through. Cold blocks do not hold others back, and follow all the rest.
//
// For example, with b0→b1, a loop of b1→b2→b1, an exit b1→b3, and a b4 that b2 reaches
// only to raise a trap, the order is b0, b1, b2, b3, b4. The exit b3 is ready as soon as
// b2 is, but it waits on the function's stack until the loop's stack is empty.
package layout

import (
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/dense"
)

const (
	tripCount = 8      // how often a loop is taken to repeat
	coldShare = 0.001  // the share of a cold successor
	rareShare = 1. / 8 // a counted edge with less leaves the straight path
	maxWeight = 1e30
)

// Block is what the layout knows of a block.
type Block struct {
	Index int32   // in Order, if it is reachable
	Place int32   // in Placed
	Loop  int32   // the innermost one, or graph.None
	Share float32 // how often it runs for each run of that loop's header
	Cold  bool

	waiting  int32             // forward edges from blocks that are not yet placed
	lastFrom machineir.BlockID // 1 + the last block whose edges to it were weighed
	below    machineir.BlockID // the next block of its stack; block 0 is on none
}

// Loop is the run of Order from a loop's header to its last block that is as hot as the header.
type Loop struct {
	From, To int32
	Weight   float32 // how often the header runs for each call

	Entered float32 // the header's share of the loop around it
}

// Layout is the order of one function's blocks. It keeps its buffers from one function to the next.
type Layout struct {
	Flow   graph.Graph[machineir.BlockID]
	Order  []machineir.BlockID // dominators first
	Placed []machineir.BlockID // as in memory: Order, with some loops rotated
	Blocks []Block
	Loops  []Loop // as Flow.Loops numbers them

	f        *machineir.Func
	ready    []machineir.BlockID // the top of each loop's stack, after that of the function
	deferred []machineir.BlockID
	shares   []float32
}

// Plan lays out a function.
func (l *Layout) Plan(f *machineir.Func) {
	l.f = f
	f.Flow(&l.Flow)
	l.Blocks = dense.Zeroed(l.Blocks, len(f.Blocks))
	l.Loops = dense.Zeroed(l.Loops, len(l.Flow.Loops()))
	l.ready = dense.Zeroed(l.ready, len(l.Loops)+1)
	for _, b := range l.Flow.Order() {
		l.Blocks[b].Loop, l.Blocks[b].Cold = l.Flow.LoopOf(b), b != 0
	}
	l.Blocks[0].Share = 1
	for _, b := range l.Flow.Order() {
		l.estimate(b)
	}
	for _, b := range l.Flow.Order() {
		for _, to := range l.Flow.Succs(b) {
			if l.holdsBack(b, to) {
				l.Blocks[to].waiting++
			}
		}
	}
	l.Order, l.deferred = l.Order[:0], append(l.deferred[:0], 0)
	for i := 0; i < len(l.deferred); i++ {
		for b, more := l.deferred[i], true; more; more = b != 0 {
			l.place(b)
			b = l.next(l.Blocks[b].Loop)
		}
	}
	l.rotateLoops()
	l.f = nil
}

// Weight returns how often a block runs for each call of the function.
func (l *Layout) Weight(b machineir.BlockID) float32 {
	block := &l.Blocks[b]
	if block.Loop == graph.None {
		return block.Share
	}
	return block.Share * l.Loops[block.Loop].Weight
}

// IsHeader reports whether a block is the header of a loop.
func (l *Layout) IsHeader(b machineir.BlockID) bool {
	loop := l.Blocks[b].Loop
	return loop != graph.None && l.Flow.Loops()[loop].Header == b
}

func (l *Layout) forward(from, to machineir.BlockID) bool { return l.Flow.Rank(from) < l.Flow.Rank(to) }

func (l *Layout) holdsBack(from, to machineir.BlockID) bool {
	return l.forward(from, to) && (l.Blocks[to].Cold || !l.Blocks[from].Cold)
}

// outer returns the loop in whose body b is a step: for a header, the one around its own.
func (l *Layout) outer(b machineir.BlockID) int32 {
	if l.IsHeader(b) {
		return l.Flow.Loops()[l.Blocks[b].Loop].Parent
	}
	return l.Blocks[b].Loop
}

// estimate passes a block's share, and whether it is cold, on to its forward successors.
func (l *Layout) estimate(b machineir.BlockID) {
	block := &l.Blocks[b]
	if l.IsHeader(b) {
		loop := &l.Loops[block.Loop]
		loop.Entered, loop.Weight = block.Share, block.Share*tripCount
		if outer := l.outer(b); outer != graph.None {
			loop.Weight = min(loop.Weight*l.Loops[outer].Weight, maxWeight)
		}
		block.Share = 1
	}
	edges := l.f.Blocks[b].End.Edges
	counted := l.split(b)
	for i, e := range edges {
		if !l.forward(b, e.To) {
			continue
		}
		to, share, rare := &l.Blocks[e.To], block.Share*l.shares[i], false
		if l.outer(e.To) == block.Loop {
			rare = counted && len(edges) == 2 && l.shares[i] < rareShare
		} else if block.Loop != graph.None {
			share = l.Loops[block.Loop].Entered
		}
		if l.unlikely(e.To) {
			share, rare = min(share, coldShare), true
		}
		to.Share = min(to.Share+share, 1)
		to.Cold = to.Cold && (block.Cold || rare)
	}
}

func (l *Layout) unlikely(b machineir.BlockID) bool {
	return l.f.Blocks[b].Cold || l.f.Blocks[b].End.Kind == machineir.Raise
}

// split sets shares to the probability of each edge of b, and reports whether they come from counts.
func (l *Layout) split(b machineir.BlockID) (counted bool) {
	edges := l.f.Blocks[b].End.Edges
	for _, e := range edges {
		counted = counted || e.Count != 0
	}
	l.shares = l.shares[:0]
	var total float32
	for _, e := range edges {
		share, to := float32(1), &l.Blocks[e.To]
		switch loop := l.Blocks[b].Loop; {
		case counted:
			share = float32(e.Count) + coldShare
		case to.lastFrom == b+1: // The gaps of a table all go one way, which makes that no likelier.
			share = 0
		case l.f.Blocks[e.To].End.Kind == machineir.Table:
			share = tripCount
		case l.unlikely(e.To):
			share = coldShare
		case loop != graph.None && !l.Flow.InLoop(loop, e.To):
			share = 1. / tripCount
		}
		l.shares = append(l.shares, share)
		to.lastFrom, total = b+1, total+share
	}
	for i := range l.shares {
		l.shares[i] /= total
	}
	return counted
}

func (l *Layout) place(b machineir.BlockID) {
	block := &l.Blocks[b]
	block.Index = int32(len(l.Order))
	l.Order = append(l.Order, b)
	if l.IsHeader(b) {
		l.Loops[block.Loop].From = block.Index
	}
	succs := l.Flow.Succs(b)
	if edges := l.f.Blocks[b].End.Edges; len(edges) == 2 && edges[1].Count > edges[0].Count {
		l.release(b, succs[0])
		l.release(b, succs[1])
		return
	}
	for i := len(succs) - 1; i >= 0; i-- {
		l.release(b, succs[i])
	}
}

// release notes that the source of an edge is placed.
func (l *Layout) release(from, to machineir.BlockID) {
	if !l.holdsBack(from, to) {
		return
	}
	block := &l.Blocks[to]
	block.waiting--
	if block.waiting > 0 {
		return
	}
	if block.Cold && !l.Blocks[from].Cold {
		l.deferred = append(l.deferred, to)
		return
	}
	top := &l.ready[l.outer(to)+1]
	block.below, *top = *top, to
}

// next pops a block of the innermost unfinished loop, closing the loops inside that. It returns 0 if none is ready.
func (l *Layout) next(loop int32) machineir.BlockID {
	for {
		if top := &l.ready[loop+1]; *top != 0 {
			b := *top
			*top = l.Blocks[b].below
			return b
		}
		if loop == graph.None {
			return 0
		}
		if l.Loops[loop].To == 0 {
			l.Loops[loop].To = int32(len(l.Order))
		}
		loop = l.Flow.Loops()[loop].Parent
	}
}
