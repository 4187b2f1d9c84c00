package regalloc

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

func dies(in *lir.Inst, operand int) bool { return in.Dies&(1<<operand) != 0 }

// allocate gives registers to the first instruction of the rest of a block, and emits it.
func (a *Allocator) allocate(rest []lir.Inst) {
	in := &rest[0]
	form := in.Op.Form()
	a.site, a.flagsLive, a.locked = in.Site, in.KeepsFlags || form.Is(asm.HasCond|asm.ReadsCarry), 0
	for i, v := range &in.Uses {
		if v != 0 {
			a.advance(v)
			val := &a.values[v]
			a.locked |= val.reg.Set()
			if val.next > a.nextCall || val.unlisted && val.next > a.blockEnd && val.kept <= a.position {
				in.Dies |= 1 << i
			}
		}
	}
	switch {
	case in.Op == asm.Pass:
		a.addMove(place(in.In[asm.A]), in.Uses[asm.A])
		return
	case in.Op == asm.Receive:
	case form.Is(asm.Calls) || in.Op == asm.Return || in.Op == asm.TailCall:
		a.resolve()
		a.releaseAll()
	case in.Op == asm.Mulx:
		a.multiplyWide(in, form, rest[1:])
	case form.Is(asm.Accumulates):
		a.accumulate(in)
	case in.Def != 0 && (in.Op == asm.Copy || form.TwoAddress(a.AVX)):
		a.twoAddress(in, form)
	default:
		if form.Is(asm.Commutes) && !a.inRegister(in, asm.A) && a.inRegister(in, asm.B) {
			commute(in, form)
		}
		a.loadOperands(in, form)
		a.takeResult(in)
	}
	if in.Op != asm.Receive && in.Op != asm.Copy {
		a.code.Insts = append(a.code.Insts, in.Inst)
	}
	if in.Def != 0 && in.Dies&defDies == 0 {
		a.define(in.Def, in.Dst)
		if a.values[in.Def].next > a.nextCall {
			a.release(in.Def)
		}
	}
}

func (a *Allocator) inRegister(in *lir.Inst, operand int) bool {
	return a.values[in.Uses[operand]].reg != asm.None
}

func commute(in *lir.Inst, form *asm.Form) {
	in.Uses[asm.A], in.Uses[asm.B] = in.Uses[asm.B], in.Uses[asm.A]
	if dies(in, asm.A) != dies(in, asm.B) {
		in.Dies ^= 1<<asm.A | 1<<asm.B
	}
	if form.Is(asm.HasCond) {
		in.Cond = in.Cond.Not()
	}
}

func (a *Allocator) loadOperands(in *lir.Inst, form *asm.Form) {
	for i, v := range &in.Uses {
		if v != 0 && (i != asm.B || !a.fromMemory(in, form)) {
			in.In[i] = a.load(v)
		}
	}
}

// fromMemory makes operand B a memory operand, if its value is in no register and is not worth one.
func (a *Allocator) fromMemory(in *lir.Inst, form *asm.Form) bool {
	v := in.Uses[asm.B]
	val := &a.values[v]
	if val.reg != asm.None || form.Is(asm.RegisterB) || val.Size != in.Size ||
		!dies(in, asm.B) && val.next < a.blockEnd && a.free(val.Class).Len() > 1 {
		return false
	}
	if val.Remat != 0 {
		load := &a.f.Remats[val.Remat]
		if load.In[asm.Base] != asm.Pool || load.Op != asm.LoadOp(val.Class, val.Size) {
			return false
		}
		in.Inst, in.Ref = in.At(asm.Pool, 0), load.Ref
		return true
	}
	if form.Is(asm.Packed) && !a.AVX { // The spill area is not aligned.
		return false
	}
	a.noteReload(v)
	in.Inst, in.Ref = in.At(asm.Spill, 0), int32(v)
	return true
}

func (a *Allocator) releaseDead(in *lir.Inst) {
	for i, v := range &in.Uses {
		if dies(in, i) {
			a.release(v)
		}
	}
}

// takeResult chooses the register of a result that may be that of any operand.
func (a *Allocator) takeResult(in *lir.Inst) {
	a.releaseDead(in)
	if in.Def != 0 {
		in.Dst = a.take(in.Def, 0)
	}
}

// twoAddress allocates an instruction that overwrites operand A.
func (a *Allocator) twoAddress(in *lir.Inst, form *asm.Form) {
	preferred := a.preferred(in.Def)
	if form.Is(asm.Commutes) && in.Uses[asm.B] != 0 && a.merit(in, asm.B, preferred) > a.merit(in, asm.A, preferred) {
		commute(in, form)
	}
	if form.Is(asm.CountInCL) {
		a.loadCount(in)
	}
	v := in.Uses[asm.A]
	val := &a.values[v]
	expendable := dies(in, asm.A)
	if val.reg == asm.None {
		expendable = expendable || val.next > a.blockEnd || val.Remat != 0
		val.hint = asm.None
		if expendable {
			val.hint = preferred
		}
	}
	a.loadOperands(in, form)
	r := val.reg
	wishFree := a.free(val.Class).Has(preferred) || preferred == in.In[asm.B] && dies(in, asm.B)
	// The next version of a variable takes its register even if the old one is still needed.
	succeeds := r == preferred && val.kept <= a.position && a.isParam(a.values[in.Def].flows)
	if (expendable && r != preferred && wishFree || !expendable && !succeeds) && toLea(in) {
		a.takeResult(in)
		return
	}
	in.Dst = r
	if !expendable {
		// Either the result or the operand's own value moves to another register.
		to := a.take(in.Def, a.locked&^r.Set())
		if to != r {
			a.emit(asm.Move(to, r, val.Size))
		}
		if to != r && succeeds {
			a.release(v)
			a.assign(v, to)
		} else {
			in.Dst, in.In[asm.A] = to, to
		}
	} else {
		a.release(v)
	}
	a.releaseDead(in)
}

func (a *Allocator) isParam(v vreg) bool {
	return int(v) < len(a.f.IR.Instrs) && a.f.IR.Instrs[v].Op == machineir.Param
}

// merit says how well an operand would serve as the one that is overwritten.
func (a *Allocator) merit(in *lir.Inst, operand int, preferred asm.Reg) int {
	switch r := a.values[in.Uses[operand]].reg; {
	case r == asm.None:
		return 1
	case !dies(in, operand):
		return 0
	case r == preferred:
		return 3
	}
	return 2
}

// toLea rewrites an addition whose operands have their registers as LEA, if it can.
func toLea(in *lir.Inst) bool {
	switch {
	case in.Op == asm.Add && in.In[asm.B] != asm.Memory:
		in.In[asm.Index] = in.In[asm.B]
	case in.Op == asm.AddImm:
		in.Disp = int32(in.Imm)
	case in.Op == asm.SubImm && -in.Imm == int64(int32(-in.Imm)):
		in.Disp = int32(-in.Imm)
	default:
		return false
	}
	in.Op, in.In[asm.B], in.In[asm.Base] = asm.Lea, asm.Memory, in.In[asm.A]
	return true
}

// loadCount puts the count of a shift in RCX.
func (a *Allocator) loadCount(in *lir.Inst) {
	v := in.Uses[asm.C]
	if a.values[v].reg == asm.RCX {
		return
	}
	a.locked |= asm.RCX.Set()
	a.vacate(asm.RCX)
	a.copyTo(asm.RCX, v)
	if dies(in, asm.C) && v != in.Uses[asm.A] {
		a.release(v)
	}
	in.Uses[asm.C], in.In[asm.C] = 0, asm.RCX
}
