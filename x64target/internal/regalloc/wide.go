package regalloc

// This file allocates the instructions that take an operand in RAX or RDX.

import (
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// accumulate allocates a division, or a multiplication that overwrites RAX and RDX.
func (ia *instAllocator) accumulate(in *lir.Inst) {
	low, high := in.Uses[asm.A], in.Uses[asm.C]
	lowInPlace, highInPlace := ia.values[low].reg == asm.RAX, ia.values[high].reg == asm.RDX
	ia.regs.locked |= accumulators
	for _, r := range [...]asm.Reg{asm.RAX, asm.RDX} {
		operand := asm.A // which may stay in r, if this is its only use
		if r == asm.RDX && high != 0 {
			operand = asm.C
		}
		if v := in.Uses[operand]; ia.values[v].reg != r || !dies(in, operand) || v == in.Uses[asm.B] || low == high {
			ia.regs.vacate(r)
		}
	}
	if !lowInPlace {
		ia.regs.copyTo(asm.RAX, low)
	}
	in.In[asm.B] = ia.regs.load(in.Uses[asm.B])
	switch {
	case highInPlace:
	case high != 0:
		ia.regs.copyTo(asm.RDX, high)
	case in.Op == asm.Div:
		ia.emit(asm.Inst{Op: asm.Zero, Dst: asm.RDX})
	case in.Op == asm.IDiv:
		ia.emit(asm.Inst{Op: asm.SignToRDX, Size: in.Size})
	}
	ia.releaseDead(in)
}

// multiplyWide allocates a MULX, and the Receive of its lower half if that follows.
// The factor that is needed again sooner goes to RDX, and stays there for the next product.
func (ia *instAllocator) multiplyWide(in *lir.Inst, form *asm.Form, rest []lir.Inst) {
	x, y := &ia.values[in.Uses[asm.A]], &ia.values[in.Uses[asm.B]]
	if in.Uses[asm.B] != 0 && x.reg != asm.RDX && (y.reg == asm.RDX || y.next < x.next) {
		commute(in, form)
	}
	ia.regs.locked |= asm.RDX.Set()
	if v := in.Uses[asm.A]; ia.values[v].reg != asm.RDX {
		ia.regs.vacate(asm.RDX)
		ia.regs.copyTo(asm.RDX, v)
		if ia.values[v].kept <= ia.position || ia.values[v].reg == asm.None {
			ia.regs.release(v)
			ia.regs.assign(v, asm.RDX)
		}
	}
	ia.loadOperands(in, form)
	ia.releaseDead(in)
	in.Dst = ia.takeBesideRDX(in.Def, 0)
	in.In[asm.A] = in.Dst
	if len(rest) > 0 && rest[0].Op == asm.Receive && rest[0].Dst == asm.None {
		rest[0].Dst = ia.takeBesideRDX(rest[0].Def, in.Dst.Set())
		in.In[asm.A] = rest[0].Dst
	}
}

// takeBesideRDX is take, but leaves RDX for the next product unless v prefers it or no other register is free.
func (ia *instAllocator) takeBesideRDX(v vreg, avoid asm.Set) asm.Reg {
	if others := ia.regs.free(asm.General) &^ avoid &^ asm.RDX.Set(); others != 0 && ia.preferred(v) != asm.RDX {
		return ia.regs.choose(v, others)
	}
	return ia.regs.take(v, avoid)
}
