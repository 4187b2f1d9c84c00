package isel

import (
	"math"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// leafBits sets the size of the cache through which equal leaves find each other.
const leafBits = 6

// isLeaf reports whether an op has no operands, so that its value can be rematerialized anywhere.
func isLeaf(o machineir.Op) bool {
	return o == machineir.Const || o == machineir.Iota || o == machineir.Pattern || o == machineir.SlotAddr || o == machineir.DataAddr
}

// shared returns a recent leaf that is equal to v, or else v.
func (s *Selector) shared(v value, in *machineir.Instr) value {
	const golden = 0x9e3779b97f4a7c15
	recent := &s.leaves[(uint64(in.Imm)+uint64(in.Op)<<40+uint64(in.Type.Offset())<<32)*golden>>(64-leafBits)]
	if other := &s.f.Instrs[*recent]; other.Op != in.Op || other.Type.Offset() != in.Type.Offset() || other.Imm != in.Imm {
		*recent = v
	}
	return *recent
}

// constant returns a virtual register for a small number that is no value of the function.
func (s *Selector) constant(x int64) lir.VReg {
	for _, v := range s.constants {
		if s.out.Remats[s.out.Values[v].Remat].Imm == x {
			return v
		}
	}
	v := s.temp(asm.General, 4)
	s.setRemake(v, asm.Inst{Op: asm.MovImm, Size: 4, Imm: x})
	s.constants = append(s.constants, v)
	return v
}

func (s *Selector) setRemake(v lir.VReg, in asm.Inst) {
	s.out.Values[v].Remat = int32(len(s.out.Remats))
	s.out.Remats = append(s.out.Remats, in)
}

// rematerialize returns the instruction that makes a leaf.
func (s *Selector) rematerialize(in *machineir.Instr) asm.Inst {
	switch {
	case in.Op == machineir.SlotAddr:
		return asm.Inst{Op: asm.Lea, Size: 8}.At(asm.Slots, s.out.Slots[in.Imm])
	case in.Op == machineir.DataAddr:
		return asm.Inst{Op: asm.Mov, Size: 8}.At(asm.Context, abi.DataBase)
	case in.Type == machineir.I32 || in.Type == machineir.Ptr || in.Type == machineir.I64 && uint64(in.Imm) <= math.MaxUint32:
		return asm.Inst{Op: asm.MovImm, Size: 4, Imm: in.Imm}
	case in.Type == machineir.I64 && fits32(in.Imm):
		return asm.Inst{Op: asm.MovSigned, Size: 8, Imm: in.Imm}
	case in.Type == machineir.I64:
		return asm.Inst{Op: asm.MovImm, Size: 8, Imm: in.Imm}
	case in.Imm == 0 && in.Op != machineir.Pattern:
		return asm.Inst{Op: asm.ZeroVector}
	}
	return s.loadConstant(s.constantOf(in))
}

// loadConstant returns the instruction that loads a constant into a vector register.
func (s *Selector) loadConstant(c lir.Constant) asm.Inst {
	return asm.Inst{Op: asm.LoadOp(asm.Vector, c.Size), Size: c.Size, Ref: s.Pool.Add(c)}.At(asm.Pool, 0)
}

func fits32(x int64) bool { return x == int64(int32(x)) }

// immediate returns v if it is a constant that an instruction of its size can hold.
func (s *Selector) immediate(v value) (int64, bool) {
	in := &s.f.Instrs[v]
	if in.Op != machineir.Const || in.Type.IsVector() {
		return 0, false
	}
	if in.Type == machineir.F32 {
		return int64(int32(in.Imm)), true
	}
	return in.Imm, fits32(in.Imm)
}
