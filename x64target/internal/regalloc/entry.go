package regalloc

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/support/graph"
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

// An entryPlanner decides what the registers hold at the start of each block.
type entryPlanner struct {
	*function
	*cursor
	live   *liveSets
	spills *spiller
	regs   *registerFile

	candidates []candidate
}

// A candidate is a value that may be in a register when a block starts.
type candidate struct {
	holding // reg is where the chosen predecessor has it, or its argument
	arg     vreg
	weight  float32
}

// enter decides what the registers hold at the start of a block.
func (ep *entryPlanner) enter(b blockID) {
	if b == 0 {
		return
	}
	at, from := &ep.blocks[b], int32(len(ep.holdings))
	ep.regs.resume(at.from)
	ep.candidates = ep.candidates[:0]
	args := ep.edges(at.from)[at.edge].Args
	for i, p := range ep.f.IR.Blocks[b].Params {
		if ep.values[p].Size != 0 {
			ep.candidates = append(ep.candidates, candidate{holding: holding{p, ep.values[args[i]].reg, int32(i + 1)}, arg: args[i]})
		}
	}
	loop := ep.layout.Blocks[b].Loop
	ep.regs.reserved = 0
	if ep.layout.IsHeader(b) {
		ep.enterLoop(b, loop)
	} else {
		ep.enterPlain(b)
	}
	if loop != graph.None {
		ep.regs.reserved = ep.loops[loop].reserved
	}
	ep.passInMemory()
	params := asm.Set(0)
	for _, c := range ep.candidates {
		if val := &ep.values[c.v]; c.param != 0 {
			params |= val.reg.Set()
			ep.holdings = append(ep.holdings, holding{c.v, val.reg, c.param})
		}
	}
	for rest := ep.regs.used &^ params; rest != 0; rest &= rest - 1 {
		ep.holdings = append(ep.holdings, holding{v: ep.regs.holder[rest.First()], reg: rest.First()})
	}
	at.entry, at.occupied = lir.Span{From: from, To: int32(len(ep.holdings))}, ep.regs.used
}

// enterPlain leaves live values where they are, and fits the parameters around them.
func (ep *entryPlanner) enterPlain(b blockID) {
	stamp := ep.newStamp()
	ep.live.markLiveIn(b, stamp, new(liveCounts))
	ep.dropAtMerge(b)
	for rest := ep.regs.used; rest != 0; rest &= rest - 1 {
		v := ep.regs.holder[rest.First()]
		if val := &ep.values[v]; val.mark != stamp && !(val.unlisted && val.kept > ep.position && ep.reaches(v, b)) {
			ep.regs.release(v)
		}
	}
	chosen := 0
	for i, c := range ep.candidates {
		if ep.spillPartner(&c) != 0 {
			continue
		}
		if preferred := ep.preferred(c.v); ep.regs.free(ep.values[c.v].Class).Has(preferred) {
			ep.regs.define(c.v, preferred)
		}
		ep.candidates[chosen], ep.candidates[i] = c, ep.candidates[chosen]
		chosen++
	}
	ep.assignCandidates(ep.candidates[:chosen], 0)
}

// dropAtMerge frees the registers of values that an important predecessor has
// lost to a call, unless the block or its loop wants them at once. Loading them
// on that edge would mostly be in vain.
func (ep *entryPlanner) dropAtMerge(b blockID) {
	if ep.blocks[b].afterCall < ep.layout.Weight(b)*importantCall {
		return
	}
	for rest := ep.regs.used; rest != 0; rest &= rest - 1 {
		v := ep.regs.holder[rest.First()]
		if val := &ep.values[v]; val.next >= ep.blockEnd && val.kept <= ep.position && val.reloads > 0 {
			ep.regs.release(v)
		}
	}
}

// assignCandidates gives registers, while they last, to the candidates that have none: first the ones that they came in.
func (ep *entryPlanner) assignCandidates(candidates []candidate, avoid asm.Set) {
	for i := range candidates {
		ep.keep(&candidates[i], avoid)
	}
	for i := range candidates {
		c := &candidates[i]
		if val := &ep.values[c.v]; val.reg == asm.None && ep.regs.free(val.Class)&^avoid != 0 {
			ep.put(c, ep.regs.choose(c.v, ep.regs.free(val.Class)&^avoid))
		}
	}
}

// keep gives a candidate the register that it came in, if that is free.
func (ep *entryPlanner) keep(c *candidate, avoid asm.Set) {
	if val := &ep.values[c.v]; val.reg == asm.None && (ep.regs.free(val.Class) &^ avoid).Has(c.reg) {
		ep.put(c, c.reg)
	}
}

func (ep *entryPlanner) put(c *candidate, r asm.Reg) {
	if c.param != 0 {
		ep.regs.define(c.v, r)
	} else {
		ep.regs.assign(c.v, r)
		ep.values[c.v].hint = r
	}
}

// enterLoop gives the registers that the body can spare to the values that it uses most.
func (ep *entryPlanner) enterLoop(header blockID, index int32) {
	loop := &ep.loops[index]
	live := ep.weigh(header, index)
	ep.regs.releaseAll()
	// A parameter that every iteration uses may go beyond the room: if the body then
	// has to store and load it, that is no more than it would cost in memory.
	var room, most, wanted, all liveCounts
	for _, c := range ep.candidates {
		all[ep.values[c.v].Class]++
		if c.weight > 0 {
			wanted[ep.values[c.v].Class]++
		}
	}
	for class, regs := range ep.regs.allocatable {
		temporaries := max(loop.pressure[class]-live[class], 0) + int32((regs&loop.clobbers).Len()+1)/2
		room[class] = int32(regs.Len()) - temporaries
		if wanted[class] > room[class] {
			room[class]-- // to load the others into
		}
		room[class] = max(room[class], min(wanted[class], minInRegisters))
		most[class] = int32((regs &^ loop.clobbers).Len()) - minTemporaries
	}
	if all[asm.General] > room[asm.General] || all[asm.Vector] > room[asm.Vector] {
		slices.SortStableFunc(ep.candidates, func(x, y candidate) int { return cmp.Compare(y.weight, x.weight) })
	}
	chosen := 0
	for i, c := range ep.candidates {
		val := &ep.values[c.v]
		switch {
		case room[val.Class] <= 0 && !(c.param != 0 && val.weight >= 1 && most[val.Class] > 0):
		case c.param == 0 && loop.calls >= frequentCalls:
		case c.weight < negligible && c.reg == asm.None:
		default:
			room[val.Class]--
			most[val.Class]--
			ep.candidates[chosen], ep.candidates[i] = c, ep.candidates[chosen]
			chosen++
			if c.param == 0 {
				val.kept = max(val.kept, loop.end)
			}
		}
	}
	// An invariant keeps its register in preference to a parameter that starts as a copy of it.
	for i := range ep.candidates[:chosen] {
		if c := &ep.candidates[i]; c.param == 0 {
			ep.keep(c, loop.clobbers)
		}
	}
	ep.assignCandidates(ep.candidates[:chosen], loop.clobbers)
	loop.reserved = ep.regs.used
}

// weigh adds the values that are live into a loop, and the unlisted ones that
// an innermost loop uses, to the candidates, and weighs them all. It counts the listed ones.
func (ep *entryPlanner) weigh(header blockID, index int32) (live liveCounts) {
	stamp, inner := ep.newStamp(), ep.layout.Flow.Loops()[index].Inner
	add := func(v vreg) {
		ep.candidates = append(ep.candidates, candidate{holding: holding{v: v, reg: ep.values[v].reg}})
	}
	for v := range ep.live.into(header) {
		add(v)
	}
	for _, c := range ep.candidates {
		ep.live.markValue(c.v, stamp, &live)
		ep.values[c.v].mark, ep.values[c.v].weight = stamp, 0
	}
	for _, b := range ep.layout.Flow.Loops()[index].Nodes {
		at := &ep.layout.Blocks[b]
		if at.Loop != index {
			break
		}
		code := ep.f.Code(b)
		for i := 0; i < len(code) && at.Share >= negligible; i++ {
			for _, v := range &code[i].Uses {
				if v == 0 {
					continue
				}
				val := &ep.values[v]
				if inner && val.unlisted && val.mark != stamp && code[i].Op != asm.Pass && ep.reaches(v, header) {
					val.mark, val.weight = stamp, 0
					add(v)
				}
				val.weight += at.Share
			}
		}
	}
	for i := range ep.candidates {
		c := &ep.candidates[i]
		switch val := &ep.values[c.v]; {
		case c.param != 0:
			c.weight = 2*val.weight + paramWeight
		case val.Remat != 0:
			c.weight = val.weight / 2
		case val.weight == 0 && val.next < ep.loops[index].end:
			c.weight = negligible / 2 // Only an inner loop or an edge uses it.
		default:
			c.weight = val.weight
		}
	}
	return live
}
