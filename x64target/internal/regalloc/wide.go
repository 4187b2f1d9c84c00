package regalloc

// This file allocates the instructions that take an operand in RAX or RDX.

import (
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// accumulate allocates a division, or a multiplication that overwrites RAX and RDX.
func (a *Allocator) accumulate(in *lir.Inst) {
	low, high := in.Uses[asm.A], in.Uses[asm.C]
	lowInPlace, highInPlace := a.values[low].reg == asm.RAX, a.values[high].reg == asm.RDX
	a.locked |= accumulators
	for _, r := range [...]asm.Reg{asm.RAX, asm.RDX} {
		operand := asm.A // which may stay in r, if this is its only use
		if r == asm.RDX && high != 0 {
			operand = asm.C
		}
		if v := in.Uses[operand]; a.values[v].reg != r || !dies(in, operand) || v == in.Uses[asm.B] || low == high {
			a.vacate(r)
		}
	}
	if !lowInPlace {
		a.copyTo(asm.RAX, low)
	}
	in.In[asm.B] = a.load(in.Uses[asm.B])
	switch {
	case highInPlace:
	case high != 0:
		a.copyTo(asm.RDX, high)
	case in.Op == asm.Div:
		a.emit(asm.Inst{Op: asm.Zero, Dst: asm.RDX})
	case in.Op == asm.IDiv:
		a.emit(asm.Inst{Op: asm.SignToRDX, Size: in.Size})
	}
	a.releaseDead(in)
}

// multiplyWide allocates a MULX, and the Receive of its lower half if that follows.
// The factor that is needed again sooner goes to RDX, and stays there for the next product.
func (a *Allocator) multiplyWide(in *lir.Inst, form *asm.Form, rest []lir.Inst) {
	x, y := &a.values[in.Uses[asm.A]], &a.values[in.Uses[asm.B]]
	if in.Uses[asm.B] != 0 && x.reg != asm.RDX && (y.reg == asm.RDX || y.next < x.next) {
		commute(in, form)
	}
	a.locked |= asm.RDX.Set()
	if v := in.Uses[asm.A]; a.values[v].reg != asm.RDX {
		a.vacate(asm.RDX)
		a.copyTo(asm.RDX, v)
		if a.values[v].kept <= a.position || a.values[v].reg == asm.None {
			a.release(v)
			a.assign(v, asm.RDX)
		}
	}
	a.loadOperands(in, form)
	a.releaseDead(in)
	in.Dst = a.takeBesideRDX(in.Def, 0)
	in.In[asm.A] = in.Dst
	if len(rest) > 0 && rest[0].Op == asm.Receive && rest[0].Dst == asm.None {
		rest[0].Dst = a.takeBesideRDX(rest[0].Def, in.Dst.Set())
		in.In[asm.A] = rest[0].Dst
	}
}

// takeBesideRDX is take, but leaves RDX for the next product unless v prefers it or no other register is free.
func (a *Allocator) takeBesideRDX(v vreg, avoid asm.Set) asm.Reg {
	if others := a.free(asm.General) &^ avoid &^ asm.RDX.Set(); others != 0 && a.preferred(v) != asm.RDX {
		return a.choose(v, others)
	}
	return a.take(v, avoid)
}
