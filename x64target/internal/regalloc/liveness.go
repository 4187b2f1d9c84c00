package regalloc

// Live sets come from walking back from each use to the definition, which costs
// as much as the sets hold. To keep that linear, a value that is live across many
// blocks whose sets are already full becomes unlisted: it lives in the spill area.
//
// For example, with the edges b0→b1, b1→b2, b2→b1 and b1→b3, let v be defined in b0
// and used in b2. The walk visits b2, then its predecessor b1, and stops at b0.
// So v is live into b1 and b2, and not into b3.

import (
	"slices"

	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/lir"
)

const (
	fullSet   = 48
	shortWalk = 16

	// defDies is the bit of Inst.Dies for a result that nothing uses.
	defDies = 1 << asm.NumInputs
)

// A link is a cell of a list of values or blocks. Cell 0 ends every list.
type link struct{ item, next int32 }

type liveness struct {
	links   []link
	globals []vreg
	walk    []blockID
	// nextUses has, for each use in reverse order, the position of the same value's next.
	nextUses []int32
}

func (l *liveness) push(list *int32, item int32) {
	dense.Reserve(&l.links, 1)
	l.links = append(l.links, link{item, *list})
	*list = int32(len(l.links) - 1)
}

func (a *Allocator) findLiveSets() {
	a.links, a.globals = append(a.links[:0], link{}), a.globals[:0]
	for _, b := range a.layout.Order {
		stamp, code := a.newStamp(), a.f.Code(b)
		for i := range code {
			for _, v := range &code[i].Uses {
				if v != 0 {
					a.noteUse(v, b, stamp)
				}
			}
			a.values[code[i].Def].block = b
		}
		edges := a.edges(b)
		for i := range edges {
			for k, v := range edges[i].Args {
				if a.needed(&edges[i], k) {
					a.noteUse(v, b, stamp)
				}
			}
		}
	}
	for _, v := range a.globals {
		a.markLive(v)
	}
}

func (a *Allocator) noteUse(v vreg, b blockID, stamp int32) {
	val := &a.values[v]
	if val.block == b || val.unlisted || val.mark == stamp {
		return
	}
	if !val.global {
		a.globals = append(a.globals, v)
	}
	val.global, val.mark = true, stamp
	a.push(&val.link, int32(b))
}

func (a *Allocator) markLive(v vreg) {
	val, stamp := &a.values[v], a.newStamp()
	a.blocks[val.block].mark = stamp
	a.walk = a.walk[:0]
	visit := func(b blockID) {
		if a.blocks[b].mark != stamp {
			a.blocks[b].mark = stamp
			a.walk = append(a.walk, b)
		}
	}
	for i := val.link; i != 0; i = a.links[i].next {
		visit(blockID(a.links[i].item))
	}
	for i := 0; i < len(a.walk); i++ {
		at := &a.blocks[a.walk[i]]
		at.liveCount++
		if i >= shortWalk && at.liveCount > fullSet {
			val.unlisted = true
			return
		}
		for _, p := range a.layout.Flow.Preds(a.walk[i]) {
			visit(p)
		}
	}
	for _, b := range a.walk {
		a.push(&a.blocks[b].live, int32(v))
	}
}

// liveCounts counts the live values of each class.
type liveCounts [asm.NumClasses]int32

// markLiveIn marks the values that are live at the start of a block, and counts those not yet marked.
func (a *Allocator) markLiveIn(b blockID, stamp int32, count *liveCounts) {
	for i := a.blocks[b].live; i != 0; i = a.links[i].next {
		a.markValue(vreg(a.links[i].item), stamp, count)
	}
}

func (a *Allocator) markValue(v vreg, stamp int32, count *liveCounts) {
	if val := &a.values[v]; val.mark != stamp && !val.unlisted {
		val.mark = stamp
		count[val.Class]++
	}
}

// scanUses goes through the function backwards. It finds where values die and
// are next used, what registers they prefer, and what each loop demands.
func (a *Allocator) scanUses() {
	dense.Empty(&a.nextUses, 2*len(a.f.Insts))
	for _, b := range slices.Backward(a.layout.Order) {
		var live liveCounts
		var needs demand
		stamp := a.newStamp()
		a.scanEdges(b, stamp, &live)
		needs.raise(live)
		code, start := a.f.Code(b), a.startOf(b)
		for i := len(code) - 1; i >= 0; i-- {
			a.scanInst(&code[i], start+int32(i), stamp, &live)
			a.scanHints(&code[i], &needs, live)
			needs.raise(live)
		}
		a.blocks[b].calls = needs.calls > 0
		if at := &a.layout.Blocks[b]; at.Loop != graph.None {
			a.loops[at.Loop].add(&needs, at.Share)
		}
	}
	a.sumLoops()
}

func (a *Allocator) scanEdges(b blockID, stamp int32, live *liveCounts) {
	edges := a.edges(b)
	for i := len(edges) - 1; i >= 0; i-- {
		e := &edges[i]
		if to := &a.blocks[e.To]; to.mark != stamp {
			to.mark = stamp
			a.markLiveIn(e.To, stamp, live)
		}
		back := a.layout.Blocks[e.To].Index <= a.layout.Blocks[b].Index
		for k, v := range slices.Backward(e.Args) {
			if !a.needed(e, k) {
				continue
			}
			val := &a.values[v]
			a.nextUses = append(a.nextUses, val.next)
			val.next = a.endOf(b)
			a.markValue(v, stamp, live)
			if param := a.f.IR.Blocks[e.To].Params[k]; val.Remat == 0 && param != v && (back || val.flows == 0) {
				val.flows = param
			}
		}
	}
}

func (a *Allocator) scanInst(in *lir.Inst, position, stamp int32, live *liveCounts) {
	if def := &a.values[in.Def]; def.mark == stamp {
		live[def.Class]--
	} else if !def.unlisted {
		in.Dies = defDies
	}
	for i := len(in.Uses) - 1; i >= 0; i-- {
		if v := in.Uses[i]; v != 0 {
			val := &a.values[v]
			a.nextUses = append(a.nextUses, val.next)
			if val.mark != stamp && !val.unlisted {
				in.Dies |= 1 << i
			}
		}
	}
	for _, v := range &in.Uses {
		if v != 0 {
			a.values[v].next = position
			a.markValue(v, stamp, live)
		}
	}
}

func (a *Allocator) scanHints(in *lir.Inst, needs *demand, live liveCounts) {
	first := &a.values[in.Uses[asm.A]]
	switch form := in.Op.Form(); {
	case form.Is(asm.Calls):
		needs.calls = 1
	case in.Op == asm.Pass:
		first.hint = in.In[asm.A]
	case in.Op == asm.Mulx:
		needs.clobbers |= asm.RDX.Set()
		if dies(in, asm.A) {
			first.hint = asm.RDX
		}
	case form.Is(asm.Accumulates):
		needs.clobbers |= accumulators
		if dies(in, asm.A) {
			first.hint = asm.RAX
		}
		if dies(in, asm.B) {
			a.values[in.Uses[asm.B]].hint = asm.RCX
		}
	case form.Is(asm.CountInCL):
		needs.clobbers |= asm.RCX.Set()
		if dies(in, asm.C) {
			a.values[in.Uses[asm.C]].hint = asm.RCX
		}
		fallthrough
	case in.Op == asm.Copy || form.TwoAddress(a.AVX):
		if !dies(in, asm.A) && !form.Is(asm.Commutes) {
			live[first.Class]++ // The result needs a register while all operands have theirs.
			needs.raise(live)
		} else if dies(in, asm.A) && first.flows == 0 {
			first.flows = in.Def
		}
	}
}

// advance notes a use of v at the current position.
func (a *Allocator) advance(v vreg) {
	last := len(a.nextUses) - 1
	val := &a.values[v]
	val.previous, val.next = a.position, a.nextUses[last]
	a.nextUses = a.nextUses[:last]
}
