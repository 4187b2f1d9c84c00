package regalloc

import (
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// An instAllocator gives registers to the operands and the result of one instruction after another.
type instAllocator struct {
	*function
	*cursor
	live   *liveSets
	uses   *useScanner
	spills *spiller
	regs   *registerFile
	mover  *mover
}

func dies(in *lir.Inst, operand int) bool { return in.Dies&(1<<operand) != 0 }

// allocate gives registers to the first instruction of the rest of a block, and emits it.
func (ia *instAllocator) allocate(rest []lir.Inst) {
	in := &rest[0]
	form := in.Op.Form()
	ia.site, ia.flagsLive, ia.regs.locked = in.Site, in.KeepsFlags || form.Is(asm.HasCond|asm.ReadsCarry), 0
	for i, v := range &in.Uses {
		if v != 0 {
			ia.uses.advance(v, ia.position)
			val := &ia.values[v]
			ia.regs.locked |= val.reg.Set()
			if val.next > ia.nextCall || val.unlisted && val.next > ia.blockEnd && val.kept <= ia.position {
				in.Dies |= 1 << i
			}
		}
	}
	switch {
	case in.Op == asm.Pass:
		ia.mover.addMove(place(in.In[asm.A]), in.Uses[asm.A])
		return
	case in.Op == asm.Receive:
	case form.Is(asm.Calls) || in.Op == asm.Return || in.Op == asm.TailCall:
		ia.mover.resolve()
		ia.regs.releaseAll()
	case in.Op == asm.Mulx:
		ia.multiplyWide(in, form, rest[1:])
	case form.Is(asm.Accumulates):
		ia.accumulate(in)
	case in.Def != 0 && (in.Op == asm.Copy || form.TwoAddress(ia.avx)):
		ia.twoAddress(in, form)
	default:
		if form.Is(asm.Commutes) && !ia.inRegister(in, asm.A) && ia.inRegister(in, asm.B) {
			commute(in, form)
		}
		ia.loadOperands(in, form)
		ia.takeResult(in)
	}
	if in.Op != asm.Receive && in.Op != asm.Copy {
		ia.code.Insts = append(ia.code.Insts, in.Inst)
	}
	if in.Def != 0 && in.Dies&defDies == 0 {
		ia.regs.define(in.Def, in.Dst)
		ia.storeAhead(in.Def)
		if ia.values[in.Def].next > ia.nextCall {
			ia.regs.release(in.Def)
		}
	}
}

func (ia *instAllocator) inRegister(in *lir.Inst, operand int) bool {
	return ia.values[in.Uses[operand]].reg != asm.None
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

func (ia *instAllocator) loadOperands(in *lir.Inst, form *asm.Form) {
	for i, v := range &in.Uses {
		if v != 0 && (i != asm.B || !ia.fromMemory(in, form)) {
			in.In[i] = ia.regs.load(v)
		}
	}
}

// fromMemory makes operand B a memory operand, if its value is in no register and is not worth one.
func (ia *instAllocator) fromMemory(in *lir.Inst, form *asm.Form) bool {
	v := in.Uses[asm.B]
	val := &ia.values[v]
	if val.reg != asm.None || form.Is(asm.RegisterB) || val.Size != in.Size ||
		!dies(in, asm.B) && val.next < ia.blockEnd && ia.regs.free(val.Class).Len() > 1 {
		return false
	}
	if val.Remat != 0 {
		load := &ia.f.Remats[val.Remat]
		if load.In[asm.Base] != asm.Pool || load.Op != asm.LoadOp(val.Class, val.Size) {
			return false
		}
		in.Inst, in.Ref = in.At(asm.Pool, 0), load.Ref
		return true
	}
	if form.Is(asm.Packed) && !ia.avx { // The spill area is not aligned.
		return false
	}
	ia.spills.noteReload(v)
	in.Inst, in.Ref = in.At(asm.Spill, 0), int32(v)
	return true
}

func (ia *instAllocator) releaseDead(in *lir.Inst) {
	for i, v := range &in.Uses {
		if dies(in, i) {
			ia.regs.release(v)
		}
	}
}

// takeResult chooses the register of a result that may be that of any operand.
func (ia *instAllocator) takeResult(in *lir.Inst) {
	ia.releaseDead(in)
	if in.Def != 0 {
		in.Dst = ia.regs.take(in.Def, 0)
	}
}

// twoAddress allocates an instruction that overwrites operand A.
func (ia *instAllocator) twoAddress(in *lir.Inst, form *asm.Form) {
	preferred := ia.preferred(in.Def)
	if form.Is(asm.Commutes) && in.Uses[asm.B] != 0 && ia.merit(in, asm.B, preferred) > ia.merit(in, asm.A, preferred) {
		commute(in, form)
	}
	if form.Is(asm.CountInCL) {
		ia.loadCount(in)
	}
	v := in.Uses[asm.A]
	val := &ia.values[v]
	expendable := dies(in, asm.A)
	if val.reg == asm.None {
		expendable = expendable || val.next > ia.blockEnd || val.Remat != 0
		val.hint = asm.None
		if expendable {
			val.hint = preferred
		}
	}
	ia.loadOperands(in, form)
	r := val.reg
	wishFree := ia.regs.free(val.Class).Has(preferred) || preferred == in.In[asm.B] && dies(in, asm.B)
	// The next version of a variable takes its register even if the old one is still needed.
	succeeds := r == preferred && val.kept <= ia.position && ia.isParam(ia.values[in.Def].flows)
	if (expendable && r != preferred && wishFree || !expendable && !succeeds) && toLea(in) {
		ia.takeResult(in)
		return
	}
	in.Dst = r
	if !expendable {
		// Either the result or the operand's own value moves to another register.
		to := ia.regs.take(in.Def, ia.regs.locked&^r.Set())
		if to != r {
			ia.emit(asm.Move(to, r, val.Size))
		}
		if to != r && succeeds {
			ia.regs.release(v)
			ia.regs.assign(v, to)
		} else {
			in.Dst, in.In[asm.A] = to, to
		}
	} else {
		ia.regs.release(v)
	}
	ia.releaseDead(in)
}

// merit says how well an operand would serve as the one that is overwritten.
func (ia *instAllocator) merit(in *lir.Inst, operand int, preferred asm.Reg) int {
	switch r := ia.values[in.Uses[operand]].reg; {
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
func (ia *instAllocator) loadCount(in *lir.Inst) {
	v := in.Uses[asm.C]
	if ia.values[v].reg == asm.RCX {
		return
	}
	ia.regs.locked |= asm.RCX.Set()
	ia.regs.vacate(asm.RCX)
	ia.regs.copyTo(asm.RCX, v)
	if dies(in, asm.C) && v != in.Uses[asm.A] {
		ia.regs.release(v)
	}
	in.Uses[asm.C], in.In[asm.C] = 0, asm.RCX
}
