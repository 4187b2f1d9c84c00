package match

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
)

// MaxOffset bounds the offset of a load or store, and the displacement of an Address.
const MaxOffset = 1 << 29

// An Address is Base + Index<<Scale + Disp. Its base is a value, or else a fixed register or marker.
type Address struct {
	Base, Index value
	Fixed       asm.Reg
	Scale       uint8
	Disp        int64
}

// part returns the instruction of v if it is an op that is worth folding into a
// sum. It is not if v is needed in a register anyway. A sum that is
// itself computed, not an operand, takes only what nothing else uses.
func (s *Site) part(v value, o machineir.Op, shared bool) *machineir.Instr {
	if address := s.Single(v, machineir.Address); address != nil {
		v = address.Args[0]
	}
	if in := &s.Func.Instrs[v]; (in.Op == o || in.Op.IsAdd() && o.IsAdd()) && in.Block == s.Block && !s.Wanted(v) && !s.facts[v].exposed && (shared || s.facts[v].uses == 1) {
		return in
	}
	return nil
}

// offset splits an Add, PtrAdd or Sub into a value and a small constant.
func (s *Site) offset(in *machineir.Instr) (value, int64, bool) {
	x, y := in.Args[0], in.Args[1]
	if _, ok := s.Func.Const(x); ok && in.Op == machineir.Add {
		x, y = y, x
	}
	c, ok := s.Func.Const(y)
	if in.Op == machineir.Sub {
		c = -c
	}
	return x, c, ok && -MaxOffset <= c && c <= MaxOffset
}

// peel moves the constants that are added to v into the displacement, and returns what is left.
func (s *Site) peel(a *Address, v value, scale uint8, shared bool) value {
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
		disp := a.Disp + c<<scale
		if !ok || disp < -MaxOffset || disp > MaxOffset {
			break
		}
		v, a.Disp = x, disp
	}
	return v
}

// scaled splits a left shift by 1 to 3 into its operand and count.
func (s *Site) scaled(v value, shared bool) (value, uint8) {
	if in := s.part(v, machineir.Shl, shared); in != nil {
		if c, ok := s.Func.Const(in.Args[1]); ok && 1 <= c && c <= 3 {
			return in.Args[0], uint8(c)
		}
	}
	return v, 0
}

// sum makes x+y the base and the scaled index of a.
func (s *Site) sum(a *Address, x, y value, shared bool) {
	x, y = s.peel(a, x, 0, shared), s.peel(a, y, 0, shared)
	if _, scale := s.scaled(x, shared); scale != 0 || s.Func.Instrs[y].Op == machineir.SlotAddr {
		x, y = y, x
	}
	a.Base = x
	a.Index, a.Scale = s.scaled(y, shared)
	if a.Scale != 0 {
		a.Index = s.peel(a, a.Index, a.Scale, shared)
	}
}

// AddressOf returns the memory that a load or store touches.
func (s *Site) AddressOf(in *machineir.Instr) Address {
	a := Address{Disp: in.Imm}
	if in.Op == machineir.CtxLoad || in.Op == machineir.CtxStore {
		a.Fixed = asm.Context
		return a
	}
	a.Base = s.peel(&a, in.Args[0], 0, true)
	if add := s.part(a.Base, machineir.Add, true); add != nil {
		s.sum(&a, add.Args[0], add.Args[1], true)
	}
	a.Base, a.Index = s.latest(&a, a.Base, 0), s.latest(&a, a.Index, a.Scale)
	return a
}

// AsAddress returns a sum as an address, if that takes in another operation.
func (s *Site) AsAddress(in *machineir.Instr) (a Address, ok bool) {
	if in.Op != machineir.Add && in.Op != machineir.Sub {
		return a, false
	}
	late := false // whether it starts from the next value of a counter
	if x, c, ok := s.offset(in); ok {
		a.Disp = c
		a.Base = s.peel(&a, x, 0, false)
		if add := s.part(a.Base, machineir.Add, false); add != nil && !s.Foldable(add.Args[0]) && !s.Foldable(add.Args[1]) {
			s.sum(&a, add.Args[0], add.Args[1], false)
		} else if index, scale := s.scaled(a.Base, false); scale != 0 {
			a.Base, a.Index, a.Scale = 0, index, scale
		} else if next := s.latest(&a, a.Base, 0); next != a.Base {
			a.Base, late = next, true
		}
	} else if in.Op == machineir.Add {
		s.sum(&a, in.Args[0], in.Args[1], false)
	}
	return a, late || a.Scale != 0 || a.Index != 0 && a.Disp != 0 || s.Instr(a.Base).Op == machineir.SlotAddr
}

// noteSuccessors looks among the arguments of a block's edges for the next values of counters and pointers.
func (s *Site) noteSuccessors(end *machineir.End) {
	for _, e := range end.Edges {
		for _, v := range e.Args {
			if in := &s.Func.Instrs[v]; in.Op.IsAdd() && in.Type.Offset() == machineir.I64 {
				if x, _, ok := s.offset(in); ok && s.Func.Instrs[x].Op == machineir.Param {
					s.facts[x].successor = v
				}
			}
		}
	}
}

// computed reports whether v is defined ahead of the current site.
func (s *Site) computed(v value) bool {
	if b := s.Func.Instrs[v].Block; b != s.Block {
		return s.layout.Flow.Dominates(b, s.Block)
	}
	return int(s.facts[v].index) < s.Index
}

// latest rewrites a term of an address in terms of its successor, once that has
// been computed, so that the two need not be in registers at the same time.
func (s *Site) latest(a *Address, v value, scale uint8) value {
	if next := s.facts[v].successor; next != 0 && s.computed(next) {
		_, step, _ := s.offset(&s.Func.Instrs[next])
		if disp := a.Disp - step<<scale; -MaxOffset <= disp && disp <= MaxOffset {
			a.Disp = disp
			return next
		}
	}
	return v
}
