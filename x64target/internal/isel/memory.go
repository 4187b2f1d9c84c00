package isel

import (
	"fmt"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// MaxOffset bounds the offset of a load or store, and MaxSlotBytes the slots of
// a frame. Their sum with the spill area fits a displacement.
const (
	MaxOffset    = 1 << 29
	MaxSlotBytes = 1 << 30
)

// An address is base + index<<scale + disp. Its base is a value, or else a fixed register or marker.
type address struct {
	base, index value
	fixed       asm.Reg
	scale       uint8
	disp        int64
}

func (s *Selector) placeSlots() {
	s.out.Slots = s.out.Slots[:0]
	total := int64(0)
	for _, slot := range s.f.Slots {
		s.out.Slots = append(s.out.Slots, int32(total))
		if slot.Size > MaxSlotBytes-total {
			s.err = fmt.Errorf("%s: the frame's slots take more than %d bytes", s.f.Name, MaxSlotBytes)
			continue
		}
		total += (slot.Size + 7) &^ 7
	}
	s.out.SlotBytes = int32(total)
}

// part returns the instruction of v if it is an op that is worth folding into a
// sum. It is not if v is needed in a register anyway. A sum that is
// itself computed, not an operand, takes only what nothing else uses.
func (s *Selector) part(v value, o machineir.Op, shared bool) *machineir.Instr {
	if address := s.single(v, machineir.Address); address != nil {
		v = address.Args[0]
	}
	if in := &s.f.Instrs[v]; (in.Op == o || in.Op.IsAdd() && o.IsAdd()) && in.Block == s.block && !s.wanted(v) && !s.facts[v].exposed && (shared || s.facts[v].uses == 1) {
		return in
	}
	return nil
}

// offset splits an Add, PtrAdd or Sub into a value and a small constant.
func (s *Selector) offset(in *machineir.Instr) (value, int64, bool) {
	x, y := in.Args[0], in.Args[1]
	if _, ok := s.f.Const(x); ok && in.Op == machineir.Add {
		x, y = y, x
	}
	c, ok := s.f.Const(y)
	if in.Op == machineir.Sub {
		c = -c
	}
	return x, c, ok && -MaxOffset <= c && c <= MaxOffset
}

// peel moves the constants that are added to v into the displacement, and returns what is left.
func (s *Selector) peel(a *address, v value, scale uint8, shared bool) value {
	const maxDepth = 4
	for range maxDepth {
		in := s.part(v, machineir.Add, shared)
		if in == nil {
			in = s.part(v, machineir.Sub, shared)
			if in == nil {
				break
			}
		}
		x, c, ok := s.offset(in)
		disp := a.disp + c<<scale
		if !ok || disp < -MaxOffset || disp > MaxOffset {
			break
		}
		v, a.disp = x, disp
	}
	return v
}

// scaled splits a left shift by 1 to 3 into its operand and count.
func (s *Selector) scaled(v value, shared bool) (value, uint8) {
	if in := s.part(v, machineir.Shl, shared); in != nil {
		if c, ok := s.f.Const(in.Args[1]); ok && 1 <= c && c <= 3 {
			return in.Args[0], uint8(c)
		}
	}
	return v, 0
}

// sum makes x+y the base and the scaled index of a.
func (s *Selector) sum(a *address, x, y value, shared bool) {
	x, y = s.peel(a, x, 0, shared), s.peel(a, y, 0, shared)
	if _, scale := s.scaled(x, shared); scale != 0 || s.f.Instrs[y].Op == machineir.SlotAddr {
		x, y = y, x
	}
	a.base = x
	a.index, a.scale = s.scaled(y, shared)
	if a.scale != 0 {
		a.index = s.peel(a, a.index, a.scale, shared)
	}
}

// addressOf returns the memory that a load or store touches.
func (s *Selector) addressOf(in *machineir.Instr) address {
	a := address{disp: in.Imm}
	if in.Op == machineir.CtxLoad || in.Op == machineir.CtxStore {
		a.fixed = asm.Context
		return a
	}
	if in.Imm < -MaxOffset || in.Imm > MaxOffset {
		s.unsupported()
	}
	a.base = s.peel(&a, in.Args[0], 0, true)
	if add := s.part(a.base, machineir.Add, true); add != nil {
		s.sum(&a, add.Args[0], add.Args[1], true)
	}
	a.base, a.index = s.latest(&a, a.base, 0), s.latest(&a, a.index, a.scale)
	return a
}

// noteSuccessors looks among the arguments of a block's edges for the next values of counters and pointers.
func (s *Selector) noteSuccessors(end *machineir.End) {
	for _, e := range end.Edges {
		for _, v := range e.Args {
			if in := &s.f.Instrs[v]; in.Op.IsAdd() && in.Type.Offset() == machineir.I64 {
				if x, _, ok := s.offset(in); ok && s.f.Instrs[x].Op == machineir.Param {
					s.facts[x].successor = v
				}
			}
		}
	}
}

// computed reports whether v is defined ahead of the current site.
func (s *Selector) computed(v value) bool {
	if b := s.f.Instrs[v].Block; b != s.block {
		return s.layout.Flow.Dominates(b, s.block)
	}
	return int(s.facts[v].index) < s.index
}

// latest rewrites a term of an address in terms of its successor, once that has
// been computed, so that the two need not be in registers at the same time.
func (s *Selector) latest(a *address, v value, scale uint8) value {
	if next := s.facts[v].successor; next != 0 && s.computed(next) {
		_, step, _ := s.offset(&s.f.Instrs[next])
		if disp := a.disp - step<<scale; -MaxOffset <= disp && disp <= MaxOffset {
			a.disp = disp
			return next
		}
	}
	return v
}

// emitAt is emit with memory as operand B.
func (s *Selector) emitAt(op asm.Op, size uint8, def, a lir.VReg, at address) *lir.Inst {
	in := s.emit(op, size, def, a, 0)
	if base := &s.f.Instrs[at.base]; base.Op == machineir.SlotAddr {
		at.fixed, at.disp = asm.Slots, at.disp+int64(s.out.Slots[base.Imm])
	} else if at.base != 0 {
		in.Uses[asm.Base] = s.reg(at.base)
	}
	if at.index != 0 {
		in.Uses[asm.Index] = s.reg(at.index)
	}
	in.In[asm.B], in.In[asm.Base], in.Scale, in.Disp = asm.Memory, at.fixed, at.scale, int32(at.disp)
	return in
}

// foldable reports whether v is a full-width load that may run as an operand of the current site.
func (s *Selector) foldable(v value) bool {
	o := s.f.Instrs[v].Op
	return (o == machineir.Load || o == machineir.CtxLoad) && s.movable(v)
}

// movable reports whether the current site is a load's only user, and finds memory as the load did.
func (s *Selector) movable(v value) bool {
	return s.facts[v].uses == 1 && s.facts[v].epoch == s.epoch && s.f.Instrs[v].Memory != machineir.Atomic
}

// extension returns the op that widens an integer as a narrow load or an extension does.
func extension(o machineir.Op, size uint8) (asm.Op, uint8) {
	width := o.Info().Width / 2
	if o.Is(machineir.Signed) {
		return [...]asm.Op{asm.MovSX8, asm.MovSX16, asm.MovSX32}[width], size
	}
	return [...]asm.Op{asm.MovZX8, asm.MovZX16, asm.Mov}[width], 4
}

func (s *Selector) load(v value, in *machineir.Instr) {
	op, size := asm.LoadOp(classOf(in.Type), s.size(v)), s.size(v)
	if in.Op.Info().Width != 0 {
		op, size = extension(in.Op, size)
	}
	s.emitAt(op, size, v, 0, s.addressOf(in))
}

func (s *Selector) store(in *machineir.Instr) {
	x := in.Args[len(in.Args)-1]
	size := s.size(x)
	if width := in.Op.Info().Width; width != 0 {
		size = width
	} else if cast := s.single(x, machineir.Bitcast); cast != nil {
		x = cast.Args[0]
	}
	switch imm, ok := s.immediate(x); {
	case ok && size == 1:
		s.emitAt(asm.StoreImm8, size, 0, 0, s.addressOf(in)).Imm = imm
	case ok:
		s.emitAt(asm.StoreImm, size, 0, 0, s.addressOf(in)).Imm = imm
	case !s.modify(in, x, size):
		s.emitAt(asm.StoreOp(classOf(s.f.Type(x)), size), size, 0, s.low(x), s.addressOf(in))
	}
}

// modify emits a store of x as one instruction that changes memory, if x is computed from what was there.
func (s *Selector) modify(store *machineir.Instr, x value, size uint8) bool {
	in := &s.f.Instrs[x]
	ops := arithmetic(in.Op)
	if ops == nil || s.inFlag != 0 || !in.Type.IsGeneral() || s.single(x, in.Op) == nil || size != 1 && size != s.size(x) {
		return false
	}
	old, y := in.Args[0], in.Args[1]
	if !s.loadsTarget(old, store) && in.Op.Is(machineir.Commutes) {
		old, y = y, old
	}
	if !s.loadsTarget(old, store) {
		return false
	}
	to, immTo := ops.to, ops.immTo
	if size == 1 {
		to, immTo = ops.to8, ops.immTo8
	}
	if imm, ok := s.immediate(y); ok {
		s.emitAt(immTo, size, 0, 0, s.addressOf(store)).Imm = imm
	} else {
		s.emitAt(to, size, 0, s.low(y), s.addressOf(store))
	}
	return true
}

// loadsTarget reports whether v is a load, which may run at the current site, of just what a store writes.
func (s *Selector) loadsTarget(v value, store *machineir.Instr) bool {
	load := &s.f.Instrs[v]
	same := s.foldable(v) && store.Op != machineir.Store8 ||
		store.Op == machineir.Store8 && (load.Op == machineir.Load8U || load.Op == machineir.Load8S) && s.movable(v)
	return same && load.Imm == store.Imm && len(load.Args) == len(store.Args)-1 &&
		(len(load.Args) == 0 || load.Args[0] == store.Args[0])
}
