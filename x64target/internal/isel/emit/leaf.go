package emit

import (
	"encoding/binary"
	"math"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/match"
	"github.com/residua/residua/x64target/internal/lir"
)

// leafBits sets the size of the cache through which equal leaves find each other.
const leafBits = 6

// IsLeaf reports whether an op has no operands, so that its value can be rematerialized anywhere.
func IsLeaf(o machineir.Op) bool {
	return o == machineir.Const || o == machineir.Iota || o == machineir.Pattern || o == machineir.SlotAddr || o == machineir.DataAddr
}

// shared returns a recent leaf that is equal to v, or else v.
func (e *Emitter) shared(v value, in *machineir.Instr) value {
	const golden = 0x9e3779b97f4a7c15
	recent := &e.leaves[(uint64(in.Imm)+uint64(in.Op)<<40+uint64(in.Type.Offset())<<32)*golden>>(64-leafBits)]
	if other := e.At.Instr(*recent); other.Op != in.Op || other.Type.Offset() != in.Type.Offset() || other.Imm != in.Imm {
		*recent = v
	}
	return *recent
}

// Constant returns a virtual register for a small number that is no value of the function.
func (e *Emitter) Constant(x int64) lir.VReg {
	for _, v := range e.constants {
		if e.out.Remats[e.out.Values[v].Remat].Imm == x {
			return v
		}
	}
	v := e.Temp(asm.General, 4)
	e.setRemake(v, asm.Inst{Op: asm.MovImm, Size: 4, Imm: x})
	e.constants = append(e.constants, v)
	return v
}

func (e *Emitter) setRemake(v lir.VReg, in asm.Inst) {
	e.out.Values[v].Remat = int32(len(e.out.Remats))
	e.out.Remats = append(e.out.Remats, in)
}

// rematerialize returns the instruction that makes a leaf.
func (e *Emitter) rematerialize(in *machineir.Instr) asm.Inst {
	switch {
	case in.Op == machineir.SlotAddr:
		return asm.Inst{Op: asm.Lea, Size: 8}.At(asm.Slots, e.out.Slots[in.Imm])
	case in.Op == machineir.DataAddr:
		return asm.Inst{Op: asm.Mov, Size: 8}.At(asm.Context, abi.DataBase)
	case in.Type == machineir.I32 || in.Type == machineir.Ptr || in.Type == machineir.I64 && uint64(in.Imm) <= math.MaxUint32:
		return asm.Inst{Op: asm.MovImm, Size: 4, Imm: in.Imm}
	case in.Type == machineir.I64 && match.Fits32(in.Imm):
		return asm.Inst{Op: asm.MovSigned, Size: 8, Imm: in.Imm}
	case in.Type == machineir.I64:
		return asm.Inst{Op: asm.MovImm, Size: 8, Imm: in.Imm}
	case in.Imm == 0 && in.Op != machineir.Pattern:
		return asm.Inst{Op: asm.ZeroVector}
	}
	return e.loadConstant(e.constantOf(in))
}

// loadConstant returns the instruction that loads a constant into a vector register.
func (e *Emitter) loadConstant(c lir.Constant) asm.Inst {
	return asm.Inst{Op: asm.LoadOp(asm.Vector, c.Size), Size: c.Size, Ref: e.Pool.Add(c)}.At(asm.Pool, 0)
}

// constantOf returns the bytes of a Const, an Iota or a Pattern.
func (e *Emitter) constantOf(in *machineir.Instr) lir.Constant {
	c := lir.Constant{Size: uint8(in.Type.Size())}
	if in.Op == machineir.Pattern {
		copy(c.Bytes[:], e.Program.Patterns[in.Imm])
		return c
	}
	size := in.Type.Lane().Size()
	for i := range in.Type.Lanes() {
		x := in.Imm
		if in.Op == machineir.Iota {
			x *= int64(i)
		}
		var lane [8]byte
		binary.LittleEndian.PutUint64(lane[:], uint64(x))
		copy(c.Bytes[i*size:], lane[:size])
	}
	return c
}
