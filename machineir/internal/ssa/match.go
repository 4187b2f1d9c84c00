package ssa

// This file takes instructions apart.

import (
	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
)

// WithConst takes v apart if it is an op with a constant second operand.
func (e *Editor) WithConst(v mir.Value, op mir.Op) (x mir.Value, c int64, ok bool) {
	if in := e.Instr(v); in.Op == op {
		c, ok = e.F.Const(in.Args[1])
		return in.Args[0], c, ok
	}
	return mir.NoValue, 0, false
}

// AddsConst takes v apart if it is an integer or a pointer plus a constant.
func (e *Editor) AddsConst(v mir.Value) (x mir.Value, c int64, ok bool) {
	return e.WithConst(v, e.F.Type(v).Adder())
}

// Operands takes v apart if it is a binary op, and otherwise gives NoValue twice.
func (e *Editor) Operands(v mir.Value, op mir.Op) (x, y mir.Value) {
	if in := e.Instr(v); in.Op == op {
		return in.Args[0], in.Args[len(in.Args)-1]
	}
	return mir.NoValue, mir.NoValue
}

// IsConst reports whether v is the constant c.
func (e *Editor) IsConst(v mir.Value, c int64) bool {
	x, ok := e.F.Const(v)
	return ok && x == c
}

// IndexedSlot takes v apart if it is a slot's address plus an index that varies. Otherwise the slot is -1.
func (e *Editor) IndexedSlot(v mir.Value) (slot int64, index mir.Value) {
	if base, index := e.Operands(v, mir.PtrAdd); e.Instr(base).Op == mir.SlotAddr && e.Instr(index).Op != mir.Const {
		return e.Instr(base).Imm, index
	}
	return -1, mir.NoValue
}

// DividesSafely reports whether a division may run anywhere.
func (e *Editor) DividesSafely(in *mir.Instr) bool {
	divisor, known := e.F.Const(in.Args[1])
	return known && divisor > 0
}

// ConcreteOf returns the concrete type whose type word a value is, or nil.
func (e *Editor) ConcreteOf(v mir.Value) *core.Concrete {
	in, p := e.Instr(v), e.Program
	if in.Op != mir.Load || in.Type != mir.I64 || p.Source == nil || e.Instr(in.Args[0]).Op != mir.DataAddr {
		return nil
	}
	if at := in.Imm - p.Data.TypeWords; at >= 0 && at%8 == 0 && at/8 < int64(len(p.Source.Concretes)) {
		return &p.Source.Concretes[at/8]
	}
	return nil
}
