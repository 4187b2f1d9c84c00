package regalloc

import (
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/x64target/internal/asm"
)

const (
	generalRegs  asm.Set = 0xffff << asm.RAX &^ (1 << asm.RSP) &^ (1 << asm.Context)
	vectorRegs   asm.Set = 0xffff << asm.X0
	accumulators asm.Set = 1<<asm.RAX | 1<<asm.RDX
	// Values that outlive their block avoid the registers that some instructions insist on.
	contended asm.Set = accumulators | 1<<asm.RCX
	// As a base these take an extra byte.
	awkward asm.Set = 1<<asm.RBP | 1<<asm.R12 | 1<<asm.R13

	// maxChain bounds how far a chain of preferences is followed.
	maxChain = 8
)

// registers is the state of the register file at the current position.
type registers struct {
	allocatable [asm.NumClasses]asm.Set
	holder      [asm.NumRegs]vreg
	used        asm.Set
	locked      asm.Set // the current instruction reads these
	reserved    asm.Set // the current loop's header wants these back
}

func (a *Allocator) resetRegisters() {
	a.registers = registers{allocatable: [asm.NumClasses]asm.Set{generalRegs, vectorRegs}}
	if a.Polls {
		a.allocatable[asm.General] &^= asm.PollCounter.Set()
	}
}

func (a *Allocator) assign(v vreg, r asm.Reg) {
	a.values[v].reg, a.holder[r%asm.NumRegs] = r, v
	a.used |= r.Set()
}

// release takes away v's register, if it has one.
func (a *Allocator) release(v vreg) {
	val := &a.values[v]
	a.used &^= val.reg.Set()
	val.reg = asm.None
}

func (a *Allocator) releaseAll() {
	for rest := a.used; rest != 0; rest &= rest - 1 {
		a.values[a.holder[rest.First()]].reg = asm.None
	}
	a.used = 0
}

// define notes that v has just been computed in r, which what it flows into then prefers too.
func (a *Allocator) define(v vreg, r asm.Reg) {
	a.assign(v, r)
	val := &a.values[v]
	val.hint, val.defReg, val.defAt = r, r, int32(len(a.code.Insts))
	if a.preferred(val.flows) != asm.None {
		return
	}
	for i := 0; i < maxChain && val.flows != 0; i++ {
		val = &a.values[val.flows]
		val.hint = r
	}
}

// preferred returns the register that v would best be in, or None.
func (a *Allocator) preferred(v vreg) asm.Reg {
	for i := 0; i < maxChain && v != 0; i++ {
		val := &a.values[v]
		if val.hint != asm.None {
			return val.hint
		}
		v = val.flows
	}
	return asm.None
}

func (a *Allocator) free(c asm.Class) asm.Set { return a.allocatable[c] &^ a.used }

// choose returns the best register for v of a set that is not empty.
func (a *Allocator) choose(v vreg, among asm.Set) asm.Reg {
	if r := a.preferred(v); among.Has(r) {
		return r
	}
	among = without(among, a.reserved)
	if val := &a.values[v]; val.global || val.flows != 0 || val.kept > a.position {
		among = without(among, contended)
	}
	return without(among, awkward).First()
}

// without removes some registers from a set, unless none would be left.
func without(s, some asm.Set) asm.Set {
	if s&^some == 0 {
		return s
	}
	return s &^ some
}

// take returns a register for v that is not one of avoid, emptying one if none is free.
func (a *Allocator) take(v vreg, avoid asm.Set) asm.Reg {
	class := a.values[v].Class
	if free := a.free(class) &^ avoid; free != 0 {
		return a.choose(v, free)
	}
	victim, furthest := vreg(0), int64(-1)
	for rest := a.allocatable[class] &^ avoid; rest != 0; rest &= rest - 1 {
		if d := a.distance(a.holder[rest.First()]); d > furthest {
			victim, furthest = a.holder[rest.First()], d
		}
	}
	r := a.values[victim].reg
	a.release(victim)
	return r
}

// distance estimates how long v can do without a register, stretched for a value that is cheap to bring back.
func (a *Allocator) distance(v vreg) int64 {
	const afterLoop = 1 << 34
	val := &a.values[v]
	d := int64(val.next - a.position)
	stored := val.reloads > 0
	if at := a.layout.Blocks[a.current].Loop; at != graph.None && a.position < a.loops[at].end {
		loop := &a.loops[at]
		invariant := a.startOf(val.block) < loop.start
		stored = stored || invariant
		switch {
		case val.next < loop.end:
		case val.kept >= loop.end && val.previous >= loop.start:
			d = int64(loop.end - a.position + val.previous - loop.start)
		default:
			d += afterLoop
		}
	}
	switch {
	case val.Remat != 0:
		return 3 * d
	case stored:
		return 2 * d
	}
	return d
}

// load makes sure that v is in a register, which it locks and returns.
func (a *Allocator) load(v vreg) asm.Reg {
	val := &a.values[v]
	if val.reg == asm.None {
		r := a.take(v, a.locked)
		a.copyTo(r, v)
		a.assign(v, r)
	}
	a.locked |= val.reg.Set()
	return val.reg
}

// copyTo emits the code that puts v in r.
func (a *Allocator) copyTo(r asm.Reg, v vreg) {
	switch val := &a.values[v]; {
	case val.reg == r:
	case val.reg != asm.None:
		a.emit(asm.Move(r, val.reg, val.Size))
	case val.Remat != 0:
		a.rematerialize(r, v)
	default:
		a.reload(r, v)
	}
}

func (a *Allocator) rematerialize(r asm.Reg, v vreg) {
	in := a.f.Remats[a.values[v].Remat]
	if in.Op == asm.MovImm && in.Imm == 0 && !a.flagsLive {
		in.Op = asm.Zero
	}
	in.Dst = r
	a.emit(in)
}

// vacate empties r, keeping its value in another register unless that is the best one to lose.
func (a *Allocator) vacate(r asm.Reg) {
	if !a.used.Has(r) {
		return
	}
	v := a.holder[r]
	avoid := a.locked | r.Set()
	if a.values[v].previous != a.position {
		avoid &^= r.Set()
	}
	if to := a.take(v, avoid); to != r {
		a.copyTo(to, v)
		a.release(v)
		a.assign(v, to)
		if a.values[v].previous == a.position {
			a.locked |= to.Set()
		}
	}
}
