package regalloc

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/lir"
)

// defDies is the bit of Inst.Dies for a result that nothing uses.
const defDies = 1 << asm.NumInputs

// A useScanner finds where values die and are next used, what registers they prefer, and what each loop demands.
type useScanner struct {
	*function
	live *liveSets
	// nextUses has, for each use in reverse order, the position of the same value's next.
	nextUses []int32
}

// scan goes through the function backwards.
func (u *useScanner) scan() {
	dense.Empty(&u.nextUses, 2*len(u.f.Insts))
	for _, b := range slices.Backward(u.layout.Order) {
		var live liveCounts
		var needs demand
		stamp := u.newStamp()
		u.scanEdges(b, stamp, &live)
		needs.raise(live)
		code, start := u.f.Code(b), u.startOf(b)
		for i := len(code) - 1; i >= 0; i-- {
			u.scanInst(&code[i], start+int32(i), stamp, &live)
			u.scanHints(&code[i], &needs, live)
			needs.raise(live)
		}
		u.blocks[b].calls = needs.calls > 0
		if at := &u.layout.Blocks[b]; at.Loop != graph.None {
			u.loops[at.Loop].add(&needs, at.Share)
		}
	}
	u.sumLoops()
}

func (u *useScanner) scanEdges(b blockID, stamp int32, live *liveCounts) {
	edges := u.edges(b)
	for i := len(edges) - 1; i >= 0; i-- {
		e := &edges[i]
		if to := &u.blocks[e.To]; to.mark != stamp {
			to.mark = stamp
			u.live.markLiveIn(e.To, stamp, live)
		}
		back := u.layout.Blocks[e.To].Index <= u.layout.Blocks[b].Index
		for k, v := range slices.Backward(e.Args) {
			if !u.needed(e, k) {
				continue
			}
			val := &u.values[v]
			u.nextUses = append(u.nextUses, val.next)
			val.next = u.endOf(b)
			u.live.markValue(v, stamp, live)
			if param := u.f.IR.Blocks[e.To].Params[k]; val.Remat == 0 && param != v && (back || val.flows == 0) {
				val.flows = param
			}
		}
	}
}

func (u *useScanner) scanInst(in *lir.Inst, position, stamp int32, live *liveCounts) {
	if def := &u.values[in.Def]; def.mark == stamp {
		live[def.Class]--
	} else if !def.unlisted {
		in.Dies = defDies
	}
	for i := len(in.Uses) - 1; i >= 0; i-- {
		if v := in.Uses[i]; v != 0 {
			val := &u.values[v]
			u.nextUses = append(u.nextUses, val.next)
			if val.mark != stamp && !val.unlisted {
				in.Dies |= 1 << i
			}
		}
	}
	for _, v := range &in.Uses {
		if v != 0 {
			u.values[v].next = position
			u.live.markValue(v, stamp, live)
		}
	}
}

func (u *useScanner) scanHints(in *lir.Inst, needs *demand, live liveCounts) {
	first := &u.values[in.Uses[asm.A]]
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
			u.values[in.Uses[asm.B]].hint = asm.RCX
		}
	case form.Is(asm.CountInCL):
		needs.clobbers |= asm.RCX.Set()
		if dies(in, asm.C) {
			u.values[in.Uses[asm.C]].hint = asm.RCX
		}
		fallthrough
	case in.Op == asm.Copy || form.TwoAddress(u.avx):
		if !dies(in, asm.A) && !form.Is(asm.Commutes) {
			live[first.Class]++ // The result needs a register while all operands have theirs.
			needs.raise(live)
		} else if dies(in, asm.A) && first.flows == 0 {
			first.flows = in.Def
		}
	}
}

// advance notes a use of v at a position.
func (u *useScanner) advance(v vreg, position int32) {
	last := len(u.nextUses) - 1
	val := &u.values[v]
	val.previous, val.next = position, u.nextUses[last]
	u.nextUses = u.nextUses[:last]
}

// demand is what some code needs of the registers.
type demand struct {
	pressure liveCounts // the most values that are live at once
	clobbers asm.Set
	calls    float32
}

func (d *demand) raise(live liveCounts) {
	for c, n := range live {
		d.pressure[c] = max(d.pressure[c], n)
	}
}

// add takes in the demand of a part that runs in some share of the cases.
func (d *demand) add(part *demand, share float32) {
	if share >= negligible {
		d.raise(part.pressure)
		d.clobbers |= part.clobbers
		d.calls += part.calls * share
	}
}

type loop struct {
	demand
	start, end int32 // positions
	reserved   asm.Set
}

func (u *useScanner) sumLoops() {
	for i, l := range u.layout.Flow.Loops() {
		span, loop := u.layout.Loops[i], &u.loops[i]
		loop.start, loop.end = u.startOf(l.Header), u.endOf(u.layout.Order[span.To-1])+1
		if l.Parent != graph.None {
			u.loops[l.Parent].add(&loop.demand, span.Entered)
		}
	}
}
