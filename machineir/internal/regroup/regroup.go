// Package regroup shortens chains of dependent instructions, which no processor can overlap.
//
// Integer sums, bitwise operations, minima and the like may combine their operands in any order. The pass
// estimates the cycle in which each value is ready, and combines the earliest operands first. If f is
// what the iteration has just computed, and x has been loaded long before,
//
//	s = ((f + a) + x) + 7     becomes     s = ((7 + x) + a) + f
//
// and s is ready one cycle after f instead of three. That adds no instruction, since only a tree whose inner
// values have no other use is regrouped.
package regroup

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxLeaves = 16 // of one tree, whose regrouping takes quadratic time
	// Outside a loop, a shorter block overlaps with the code around it, and has no chain worth shortening.
	minStraightSize = 64
)

// A Regrouper keeps its buffers from one function to the next. The zero value is ready to use.
type Regrouper struct {
	e      *ssa.Editor
	values []valueState
	blocks []mir.BlockID // those that have a tree

	block  mir.BlockID
	inner  []mir.Value // of the tree in hand, its root last
	leaves []mir.Value
	queue  []mir.Value
}

type valueState struct {
	ready    int32 // the cycle
	uses     int32
	place    int32 // twice its index in the block, less one if it has moved to just before that instruction
	order    int32 // among those that have moved to one place
	absorbed bool  // whether it is an inner value of a tree
}

// Run regroups the trees of the open function.
func (r *Regrouper) Run(e *ssa.Editor) (changed bool) {
	r.e = e
	if !r.findBlocks() {
		return false
	}
	for l := range e.EachLoop() {
		changed = l.Inner && r.bypassSums(l) || changed
	}
	r.values = ssa.Zeroed(r.values, len(e.F.Instrs))
	r.countUses()
	for l := range e.EachLoop() {
		r.timeParams(l)
	}
	pending := r.blocks
	for _, b := range e.Flow().Order() {
		if len(pending) == 0 {
			break
		}
		r.block = b
		r.timeJoin()
		if b == pending[0] {
			changed, pending = r.regroupBlock() || changed, pending[1:]
			continue
		}
		for _, v := range e.F.Blocks[b].Code {
			r.time(v)
		}
	}
	return changed
}

// findBlocks lists the blocks in which an associative operation takes the result of a like one.
func (r *Regrouper) findBlocks() bool {
	e := r.e
	e.Loops()
	r.blocks = r.blocks[:0]
	for _, b := range e.Flow().Order() {
		block := &e.F.Blocks[b]
		if block.Cold || len(block.Code) < minStraightSize && e.Flow().LoopOf(b) == graph.None {
			continue
		}
		if slices.ContainsFunc(block.Code, func(v mir.Value) bool {
			a := associationOf(e, v)
			return a.op != mir.Nop && (r.continues(a, a.x, b) || r.continues(a, a.y, b))
		}) {
			r.blocks = append(r.blocks, b)
		}
	}
	return len(r.blocks) > 0
}

// continues reports whether v is an instruction of block b with the operation of a.
func (r *Regrouper) continues(a association, v mir.Value, b mir.BlockID) bool {
	in := r.e.Instr(v)
	return in.Op == a.op && in.Block == b && associationOf(r.e, v).operation == a.operation
}

func (r *Regrouper) countUses() {
	f := r.e.F
	for _, b := range r.e.Flow().Order() {
		ssa.EachOperand(f, &f.Blocks[b], func(values []mir.Value) {
			for _, v := range values {
				r.values[v].uses++
			}
		})
	}
}

func (r *Regrouper) regroupBlock() (changed bool) {
	code := r.e.F.Blocks[r.block].Code
	for i, v := range code {
		r.values[v].place = int32(2*i + 2)
		a := associationOf(r.e, v)
		for _, x := range [2]mir.Value{a.x, a.y} {
			if a.op != mir.Nop && a.x != a.y && r.continues(a, x, r.block) && r.values[x].uses == a.usesPerOperand() {
				r.values[x].absorbed = true
			}
		}
	}
	for _, v := range code {
		r.time(v)
		if a := associationOf(r.e, v); a.op != mir.Nop && !r.values[v].absorbed && (r.values[a.x].absorbed || r.values[a.y].absorbed) {
			changed = r.regroupTree(v, a.operation) || changed
		}
	}
	if changed {
		slices.SortFunc(code, func(x, y mir.Value) int {
			return cmp.Or(cmp.Compare(r.values[x].place, r.values[y].place), cmp.Compare(r.values[x].order, r.values[y].order))
		})
		r.e.F.Blocks[r.block].Code = slices.DeleteFunc(code, func(v mir.Value) bool { return r.e.Instr(v).Op == mir.Nop })
	}
	return changed
}

// gather adds the tree under v to the lists of inner values and leaves.
func (r *Regrouper) gather(v mir.Value, depth int) {
	a := associationOf(r.e, v)
	for _, x := range [2]mir.Value{a.x, a.y} {
		if r.values[x].absorbed && depth+len(r.inner) < maxLeaves {
			r.gather(x, depth+1)
		} else {
			r.leaves = append(r.leaves, x)
		}
	}
	r.inner = append(r.inner, v)
}

func (r *Regrouper) regroupTree(root mir.Value, o operation) bool {
	r.inner, r.leaves = r.inner[:0], r.leaves[:0]
	r.gather(root, 2)
	if r.values[root].ready < carried/2 || slices.ContainsFunc(r.leaves, func(v mir.Value) bool { return o.isAnchored(r.e.Instr(v)) }) {
		return false
	}
	factored := r.factor(o)
	slices.SortStableFunc(r.leaves, func(x, y mir.Value) int { return cmp.Compare(r.readyHere(x), r.readyHere(y)) })
	cost := ssa.Latency(r.e.Instr(root))
	best := r.soonest(cost)
	if best >= r.values[root].ready && !factored {
		return false
	}
	r.rebuild(o, cost)
	return true
}

// soonest returns the first cycle in which the sorted leaves can be combined: that of always taking the two earliest.
func (r *Regrouper) soonest(cost int32) int32 {
	times := make([]int32, 0, maxLeaves+1)
	for _, v := range r.leaves {
		times = append(times, r.readyHere(v))
	}
	for len(times) > 1 {
		times = times[1:]
		times[0] += cost
		for i := 1; i < len(times) && times[i] < times[i-1]; i++ {
			times[i], times[i-1] = times[i-1], times[i]
		}
	}
	return times[0]
}

// rebuild gives the inner values new operands. Leaves that have time to spare form a plain chain
// in the order of the code, which needs fewer registers than a balanced tree.
func (r *Regrouper) rebuild(o operation, cost int32) {
	var places [maxLeaves]int32
	for i, v := range r.inner {
		places[i] = r.values[v].place
	}
	slices.Sort(places[:len(r.inner)])
	r.queue = append(r.queue[:0], r.leaves...)
	spare := 0
	for spare+1 < len(r.queue) && r.readyHere(r.queue[spare])+int32(spare+1)*cost <= r.readyHere(r.queue[len(r.queue)-1])-int32(len(r.queue))*cost {
		spare++
	}
	slices.SortStableFunc(r.queue[:spare], func(x, y mir.Value) int { return cmp.Compare(r.placeHere(x), r.placeHere(y)) })
	for i, v := range r.inner {
		x, y := r.queue[0], r.queue[1]
		o.apply(r.e, v, x, y)
		r.time(v)
		if i < len(r.inner)-1 { // It goes where the first of the old ones that has its operands was.
			at, _ := slices.BinarySearch(places[:len(r.inner)-1], max(r.placeHere(x), r.placeHere(y)))
			r.values[v].place, r.values[v].order = places[at]-1, int32(i)
		}
		r.queue = r.queue[1:]
		r.queue[0] = v
		for k := 1; i+2 >= spare && k < len(r.queue) && r.readyHere(r.queue[k]) < r.readyHere(v); k++ {
			r.queue[k], r.queue[k-1] = v, r.queue[k]
		}
	}
}

// placeHere returns the place of a value in the block in hand, or 0 if it is known at the block's start.
func (r *Regrouper) placeHere(v mir.Value) int32 {
	if r.e.Instr(v).Block != r.block {
		return 0
	}
	return r.values[v].place
}
