package regalloc

// Live sets come from walking back from each use to the definition, which costs
// as much as the sets hold. To keep that linear, a value that is live across many
// blocks whose sets are already full becomes unlisted: it lives in the spill area.
//
// For example, with the edges b0→b1, b1→b2, b2→b1 and b1→b3, let v be defined in b0
// and used in b2. The walk visits b2, then its predecessor b1, and stops at b0.
// So v is live into b1 and b2, and not into b3.

import (
	"iter"

	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
)

const (
	fullSet   = 48
	shortWalk = 16
)

// A link is a cell of a list of values or blocks. Cell 0 ends every list.
type link struct{ item, next int32 }

// liveSets finds and holds the values that are live into each block.
type liveSets struct {
	*function
	links   []link
	globals []vreg
	walk    []blockID
}

func (l *liveSets) push(list *int32, item int32) {
	dense.Reserve(&l.links, 1)
	l.links = append(l.links, link{item, *list})
	*list = int32(len(l.links) - 1)
}

func (l *liveSets) find() {
	l.links, l.globals = append(l.links[:0], link{}), l.globals[:0]
	for _, b := range l.layout.Order {
		stamp, code := l.newStamp(), l.f.Code(b)
		for i := range code {
			for _, v := range &code[i].Uses {
				if v != 0 {
					l.noteUse(v, b, stamp)
				}
			}
			l.values[code[i].Def].block = b
		}
		edges := l.edges(b)
		for i := range edges {
			for k, v := range edges[i].Args {
				if l.needed(&edges[i], k) {
					l.noteUse(v, b, stamp)
				}
			}
		}
	}
	for _, v := range l.globals {
		l.markLive(v)
	}
}

func (l *liveSets) noteUse(v vreg, b blockID, stamp int32) {
	val := &l.values[v]
	if val.block == b || val.unlisted || val.mark == stamp {
		return
	}
	if !val.global {
		l.globals = append(l.globals, v)
	}
	val.global, val.mark = true, stamp
	l.push(&val.link, int32(b))
}

func (l *liveSets) markLive(v vreg) {
	val, stamp := &l.values[v], l.newStamp()
	l.blocks[val.block].mark = stamp
	l.walk = l.walk[:0]
	visit := func(b blockID) {
		if l.blocks[b].mark != stamp {
			l.blocks[b].mark = stamp
			l.walk = append(l.walk, b)
		}
	}
	for i := val.link; i != 0; i = l.links[i].next {
		visit(blockID(l.links[i].item))
	}
	for i := 0; i < len(l.walk); i++ {
		at := &l.blocks[l.walk[i]]
		at.liveCount++
		if i >= shortWalk && at.liveCount > fullSet {
			val.unlisted = true
			return
		}
		for _, p := range l.layout.Flow.Preds(l.walk[i]) {
			visit(p)
		}
	}
	for _, b := range l.walk {
		l.push(&l.blocks[b].live, int32(v))
	}
}

// into yields the values that are live at the start of a block, its parameters and unlisted values aside.
func (l *liveSets) into(b blockID) iter.Seq[vreg] {
	return func(yield func(vreg) bool) {
		for i := l.blocks[b].live; i != 0 && yield(vreg(l.links[i].item)); {
			i = l.links[i].next
		}
	}
}

// anyInto reports whether something holds of one of those values.
func (l *liveSets) anyInto(b blockID, holds func(vreg) bool) bool {
	for v := range l.into(b) {
		if holds(v) {
			return true
		}
	}
	return false
}

// liveCounts counts the live values of each class.
type liveCounts [asm.NumClasses]int32

// markLiveIn marks the values that are live at the start of a block, and counts those not yet marked.
func (l *liveSets) markLiveIn(b blockID, stamp int32, count *liveCounts) {
	for v := range l.into(b) {
		l.markValue(v, stamp, count)
	}
}

func (l *liveSets) markValue(v vreg, stamp int32, count *liveCounts) {
	if val := &l.values[v]; val.mark != stamp && !val.unlisted {
		val.mark = stamp
		count[val.Class]++
	}
}
