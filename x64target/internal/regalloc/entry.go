package regalloc

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

const (
	// A block that runs in fewer of a loop's iterations has no say in its registers.
	negligible = 0.01
	// A loop that calls in more of its iterations keeps only its parameters in registers.
	frequentCalls = 0.5
	// A block that follows a call in more of its runs loads values only when it needs them.
	importantCall = 0.3
	// minInRegisters is how many values a loop keeps in registers however busy its body is.
	minInRegisters = 5
	minTemporaries = 1
	// paramWeight stands for the uses of a parameter's later versions.
	paramWeight = 0.5
)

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

func (a *Allocator) sumLoops() {
	for i, l := range a.layout.Flow.Loops() {
		span, loop := a.layout.Loops[i], &a.loops[i]
		loop.start, loop.end = a.startOf(l.Header), a.endOf(a.layout.Order[span.To-1])+1
		if l.Parent != graph.None {
			a.loops[l.Parent].add(&loop.demand, span.Entered)
		}
	}
}

// A candidate is a value that may be in a register when a block starts.
type candidate struct {
	holding // reg is where the chosen predecessor has it, or its argument
	arg     vreg
	weight  float32
}

// enter decides what the registers hold at the start of a block.
func (a *Allocator) enter(b blockID) {
	if b == 0 {
		return
	}
	at, from := &a.blocks[b], int32(len(a.holdings))
	a.resume(at.from)
	a.candidates = a.candidates[:0]
	args := a.edges(at.from)[at.edge].Args
	for i, p := range a.f.IR.Blocks[b].Params {
		if a.values[p].Size != 0 {
			a.candidates = append(a.candidates, candidate{holding: holding{p, a.values[args[i]].reg, int32(i + 1)}, arg: args[i]})
		}
	}
	loop := a.layout.Blocks[b].Loop
	a.reserved = 0
	if a.layout.IsHeader(b) {
		a.enterLoop(b, loop)
	} else {
		a.enterPlain(b)
	}
	if loop != graph.None {
		a.reserved = a.loops[loop].reserved
	}
	a.passInMemory()
	params := asm.Set(0)
	for _, c := range a.candidates {
		if val := &a.values[c.v]; c.param != 0 {
			params |= val.reg.Set()
			a.holdings = append(a.holdings, holding{c.v, val.reg, c.param})
		}
	}
	for rest := a.used &^ params; rest != 0; rest &= rest - 1 {
		a.holdings = append(a.holdings, holding{v: a.holder[rest.First()], reg: rest.First()})
	}
	at.entry, at.occupied = lir.Span{From: from, To: int32(len(a.holdings))}, a.used
}

// enterPlain leaves live values where they are, and fits the parameters around them.
func (a *Allocator) enterPlain(b blockID) {
	stamp := a.newStamp()
	a.markLiveIn(b, stamp, new(liveCounts))
	a.dropAtMerge(b)
	for rest := a.used; rest != 0; rest &= rest - 1 {
		v := a.holder[rest.First()]
		if val := &a.values[v]; val.mark != stamp && !(val.unlisted && val.kept > a.position && a.reaches(v, b)) {
			a.release(v)
		}
	}
	chosen := 0
	for i, c := range a.candidates {
		if a.spillPartner(&c) != 0 {
			continue
		}
		if preferred := a.preferred(c.v); a.free(a.values[c.v].Class).Has(preferred) {
			a.define(c.v, preferred)
		}
		a.candidates[chosen], a.candidates[i] = c, a.candidates[chosen]
		chosen++
	}
	a.assignCandidates(a.candidates[:chosen], 0)
}

// dropAtMerge frees the registers of values that an important predecessor has
// lost to a call, unless the block or its loop wants them at once. Loading them
// on that edge would mostly be in vain.
func (a *Allocator) dropAtMerge(b blockID) {
	if a.blocks[b].afterCall < a.layout.Weight(b)*importantCall {
		return
	}
	for rest := a.used; rest != 0; rest &= rest - 1 {
		v := a.holder[rest.First()]
		if val := &a.values[v]; val.next >= a.blockEnd && val.kept <= a.position && val.reloads > 0 {
			a.release(v)
		}
	}
}

// reaches reports whether v may be named at the start of b. A constant that selection added has no name.
func (a *Allocator) reaches(v vreg, b blockID) bool {
	if int(v) >= len(a.f.IR.Instrs) {
		return false
	}
	val := &a.values[v]
	return val.Remat != 0 || val.block != b && a.layout.Flow.Dominates(val.block, b)
}

// assignCandidates gives registers, while they last, to the candidates that have none: first the ones that they came in.
func (a *Allocator) assignCandidates(candidates []candidate, avoid asm.Set) {
	for i := range candidates {
		a.keep(&candidates[i], avoid)
	}
	for i := range candidates {
		c := &candidates[i]
		if val := &a.values[c.v]; val.reg == asm.None && a.free(val.Class)&^avoid != 0 {
			a.put(c, a.choose(c.v, a.free(val.Class)&^avoid))
		}
	}
}

// keep gives a candidate the register that it came in, if that is free.
func (a *Allocator) keep(c *candidate, avoid asm.Set) {
	if val := &a.values[c.v]; val.reg == asm.None && (a.free(val.Class) &^ avoid).Has(c.reg) {
		a.put(c, c.reg)
	}
}

func (a *Allocator) put(c *candidate, r asm.Reg) {
	if c.param != 0 {
		a.define(c.v, r)
	} else {
		a.assign(c.v, r)
		a.values[c.v].hint = r
	}
}

// enterLoop gives the registers that the body can spare to the values that it uses most.
func (a *Allocator) enterLoop(header blockID, index int32) {
	loop := &a.loops[index]
	live := a.weigh(header, index)
	a.releaseAll()
	// A parameter that every iteration uses may go beyond the room: if the body then
	// has to store and load it, that is no more than it would cost in memory.
	var room, most, wanted, all liveCounts
	for _, c := range a.candidates {
		all[a.values[c.v].Class]++
		if c.weight > 0 {
			wanted[a.values[c.v].Class]++
		}
	}
	for class, regs := range a.allocatable {
		temporaries := max(loop.pressure[class]-live[class], 0) + int32((regs&loop.clobbers).Len()+1)/2
		room[class] = int32(regs.Len()) - temporaries
		if wanted[class] > room[class] {
			room[class]-- // to load the others into
		}
		room[class] = max(room[class], min(wanted[class], minInRegisters))
		most[class] = int32((regs &^ loop.clobbers).Len()) - minTemporaries
	}
	if all[asm.General] > room[asm.General] || all[asm.Vector] > room[asm.Vector] {
		slices.SortStableFunc(a.candidates, func(x, y candidate) int { return cmp.Compare(y.weight, x.weight) })
	}
	chosen := 0
	for i, c := range a.candidates {
		val := &a.values[c.v]
		switch {
		case room[val.Class] <= 0 && !(c.param != 0 && val.weight >= 1 && most[val.Class] > 0):
		case c.param == 0 && loop.calls >= frequentCalls:
		case c.weight < negligible && c.reg == asm.None:
		default:
			room[val.Class]--
			most[val.Class]--
			a.candidates[chosen], a.candidates[i] = c, a.candidates[chosen]
			chosen++
			if c.param == 0 {
				val.kept = max(val.kept, loop.end)
			}
		}
	}
	// An invariant keeps its register in preference to a parameter that starts as a copy of it.
	for i := range a.candidates[:chosen] {
		if c := &a.candidates[i]; c.param == 0 {
			a.keep(c, loop.clobbers)
		}
	}
	a.assignCandidates(a.candidates[:chosen], loop.clobbers)
	loop.reserved = a.used
}

// weigh adds the values that are live into a loop, and the unlisted ones that
// an innermost loop uses, to the candidates, and weighs them all. It counts the listed ones.
func (a *Allocator) weigh(header blockID, index int32) (live liveCounts) {
	stamp, inner := a.newStamp(), a.layout.Flow.Loops()[index].Inner
	add := func(v vreg) {
		a.candidates = append(a.candidates, candidate{holding: holding{v: v, reg: a.values[v].reg}})
	}
	for i := a.blocks[header].live; i != 0; i = a.links[i].next {
		add(vreg(a.links[i].item))
	}
	for _, c := range a.candidates {
		a.markValue(c.v, stamp, &live)
		a.values[c.v].mark, a.values[c.v].weight = stamp, 0
	}
	for _, b := range a.layout.Flow.Loops()[index].Nodes {
		at := &a.layout.Blocks[b]
		if at.Loop != index {
			break
		}
		code := a.f.Code(b)
		for i := 0; i < len(code) && at.Share >= negligible; i++ {
			for _, v := range &code[i].Uses {
				if v == 0 {
					continue
				}
				val := &a.values[v]
				if inner && val.unlisted && val.mark != stamp && code[i].Op != asm.Pass && a.reaches(v, header) {
					val.mark, val.weight = stamp, 0
					add(v)
				}
				val.weight += at.Share
			}
		}
	}
	for i := range a.candidates {
		c := &a.candidates[i]
		switch val := &a.values[c.v]; {
		case c.param != 0:
			c.weight = 2*val.weight + paramWeight
		case val.Remat != 0:
			c.weight = val.weight / 2
		case val.weight == 0 && val.next < a.loops[index].end:
			c.weight = negligible / 2 // Only an inner loop or an edge uses it.
		default:
			c.weight = val.weight
		}
	}
	return live
}
