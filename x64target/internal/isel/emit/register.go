package emit

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// ClassOf returns the class of the registers that hold a type.
func ClassOf(t machineir.Type) asm.Class {
	if t.IsGeneral() {
		return asm.General
	}
	return asm.Vector
}

// IsCopy reports whether an op only changes the type of its operand, whose register then serves for both.
func IsCopy(o machineir.Op) bool { return o == machineir.Address || o == machineir.ArgPtr }

// extendsForFree reports whether v is the zero extension of an I32 that is no constant, whose register already holds that.
func (e *Emitter) extendsForFree(v value) bool {
	in := e.At.Instr(v)
	return in.Op == machineir.Ext32U && in.Type == machineir.I64 && e.At.Func.Type(in.Args[0]) == machineir.I32 && e.At.Instr(in.Args[0]).Op != machineir.Const
}

// Reg asks for v in a register and returns the virtual register, which equal constants share.
func (e *Emitter) Reg(v value) lir.VReg {
	for IsCopy(e.At.Instr(v).Op) || e.extendsForFree(v) {
		v = e.At.Instr(v).Args[0]
	}
	if in := e.At.Instr(v); IsLeaf(in.Op) {
		v = e.shared(v, in)
	}
	e.Want(v)
	return v
}

// Want asks for v itself in a register.
func (e *Emitter) Want(v value) {
	if e.At.Wanted(v) {
		return
	}
	in := e.At.Instr(v)
	e.out.Values[v] = lir.Value{Class: ClassOf(in.Type), Size: uint8(in.Type.Size())}
	if IsLeaf(in.Op) {
		e.setRemake(v, e.rematerialize(in))
	}
}

// Low is Reg for a user that reads no more than 32 bits, which can look through a Narrow.
func (e *Emitter) Low(v value) lir.VReg {
	if in := e.At.Single(v, machineir.Narrow); in != nil && in.Type == machineir.I32 {
		v = in.Args[0]
	}
	return e.Reg(v)
}

// Temp returns a new virtual register for use within the current site.
func (e *Emitter) Temp(class asm.Class, size uint8) lir.VReg {
	e.out.Values = append(e.out.Values, lir.Value{Class: class, Size: size})
	return lir.VReg(len(e.out.Values) - 1)
}

// Adopt makes the current site the one that defines an earlier value. It returns a temporary if nothing needs that.
func (e *Emitter) Adopt(v value, size uint8) value {
	if v == 0 || !e.At.Wanted(v) {
		return e.Temp(asm.General, size)
	}
	e.At.Adopt(v)
	return v
}
