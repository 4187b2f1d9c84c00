package regalloc

import (
	"github.com/residua/residua/core/support/graph"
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

// A registerFile is the state of the registers at the current position.
type registerFile struct {
	*function
	*cursor
	spills *spiller

	allocatable [asm.NumClasses]asm.Set
	holder      [asm.NumRegs]vreg
	used        asm.Set
	locked      asm.Set // the current instruction reads these
	reserved    asm.Set // the current loop's header wants these back
	resumed     blockID // the block at whose end the registers are, between blocks
}

func (rf *registerFile) assign(v vreg, r asm.Reg) {
	rf.values[v].reg, rf.holder[r%asm.NumRegs] = r, v
	rf.used |= r.Set()
}

// release takes away v's register, if it has one.
func (rf *registerFile) release(v vreg) {
	val := &rf.values[v]
	rf.used &^= val.reg.Set()
	val.reg = asm.None
}

func (rf *registerFile) releaseAll() {
	for rest := rf.used; rest != 0; rest &= rest - 1 {
		rf.values[rf.holder[rest.First()]].reg = asm.None
	}
	rf.used = 0
}

// define notes that v has just been computed in r, which what it flows into then prefers too.
func (rf *registerFile) define(v vreg, r asm.Reg) {
	rf.assign(v, r)
	val := &rf.values[v]
	val.hint, val.defReg, val.defAt = r, r, int32(len(rf.code.Insts))
	if rf.preferred(val.flows) != asm.None {
		return
	}
	for i := 0; i < maxChain && val.flows != 0; i++ {
		val = &rf.values[val.flows]
		val.hint = r
	}
}

func (rf *registerFile) free(c asm.Class) asm.Set { return rf.allocatable[c] &^ rf.used }

// choose returns the best register for v of a set that is not empty.
func (rf *registerFile) choose(v vreg, among asm.Set) asm.Reg {
	if r := rf.preferred(v); among.Has(r) {
		return r
	}
	among = without(among, rf.reserved)
	if val := &rf.values[v]; val.global || val.flows != 0 || val.kept > rf.position {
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
func (rf *registerFile) take(v vreg, avoid asm.Set) asm.Reg {
	class := rf.values[v].Class
	if free := rf.free(class) &^ avoid; free != 0 {
		return rf.choose(v, free)
	}
	victim, furthest := vreg(0), int64(-1)
	for rest := rf.allocatable[class] &^ avoid; rest != 0; rest &= rest - 1 {
		if d := rf.distance(rf.holder[rest.First()]); d > furthest {
			victim, furthest = rf.holder[rest.First()], d
		}
	}
	r := rf.values[victim].reg
	rf.release(victim)
	return r
}

// distance estimates how long v can do without a register, stretched for a value that is cheap to bring back.
func (rf *registerFile) distance(v vreg) int64 {
	const afterLoop = 1 << 34
	val := &rf.values[v]
	d := int64(val.next - rf.position)
	stored := val.reloads > 0
	if at := rf.layout.Blocks[rf.current].Loop; at != graph.None && rf.position < rf.loops[at].end {
		loop := &rf.loops[at]
		invariant := rf.startOf(val.block) < loop.start
		stored = stored || invariant
		switch {
		case val.next < loop.end:
		case val.kept >= loop.end && val.previous >= loop.start:
			d = int64(loop.end - rf.position + val.previous - loop.start)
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
func (rf *registerFile) load(v vreg) asm.Reg {
	val := &rf.values[v]
	if val.reg == asm.None {
		r := rf.take(v, rf.locked)
		rf.copyTo(r, v)
		rf.assign(v, r)
	}
	rf.locked |= val.reg.Set()
	return val.reg
}

// copyTo emits the code that puts v in r.
func (rf *registerFile) copyTo(r asm.Reg, v vreg) {
	switch val := &rf.values[v]; {
	case val.reg == r:
	case val.reg != asm.None:
		rf.emit(asm.Move(r, val.reg, val.Size))
	case val.Remat != 0:
		rf.rematerialize(r, v)
	default:
		rf.spills.reload(r, v)
	}
}

func (rf *registerFile) rematerialize(r asm.Reg, v vreg) {
	in := rf.f.Remats[rf.values[v].Remat]
	if in.Op == asm.MovImm && in.Imm == 0 && !rf.flagsLive {
		in.Op = asm.Zero
	}
	in.Dst = r
	rf.emit(in)
}

// vacate empties r, keeping its value in another register unless that is the best one to lose.
func (rf *registerFile) vacate(r asm.Reg) {
	if !rf.used.Has(r) {
		return
	}
	v := rf.holder[r]
	avoid := rf.locked | r.Set()
	if rf.values[v].previous != rf.position {
		avoid &^= r.Set()
	}
	if to := rf.take(v, avoid); to != r {
		rf.copyTo(to, v)
		rf.release(v)
		rf.assign(v, to)
		if rf.values[v].previous == rf.position {
			rf.locked |= to.Set()
		}
	}
}

// resume puts the registers as they were at the end of a block.
func (rf *registerFile) resume(b blockID) {
	if rf.resumed == b {
		return
	}
	rf.releaseAll()
	rf.resumed = b
	for _, h := range rf.held(rf.blocks[b].exit) {
		rf.assign(h.v, h.reg)
	}
}
