package regroup

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// An operation is associative and commutative.
type operation struct {
	op   mir.Op   // Select for a minimum or a maximum, and Nop for no such operation
	cond mir.Cond // under which a Select gives its first operand
}

// An association is an instruction that applies an operation to two values.
type association struct {
	operation
	x, y mir.Value
}

func associationOf(e *ssa.Editor, v mir.Value) association {
	switch in := e.Instr(v); {
	case !in.Type.IsInt():
	case in.Op == mir.Add || in.Op == mir.Mul || in.Op == mir.And || in.Op == mir.Or || in.Op == mir.Xor:
		return association{operation{op: in.Op}, in.Args[0], in.Args[1]}
	case in.Op == mir.Select && in.Cond > mir.Ne:
		r := facts.Relate(in.Cond, in.Args[0], in.Args[1])
		if r.X != in.Args[2] {
			r = r.Swap()
		}
		if r.Cond.Holds(mir.I64, 0, 0) { // Either will do when they are equal.
			r.Cond = r.Cond.Not().Swap()
		}
		if r.X == in.Args[2] && r.Y == in.Args[3] {
			return association{operation{mir.Select, r.Cond}, r.X, r.Y}
		}
	}
	return association{}
}

// usesPerOperand returns how often an instruction of the operation names each of its two values.
func (o operation) usesPerOperand() int32 {
	if o.op == mir.Select {
		return 2
	}
	return 1
}

// apply makes v the operation on x and y, with any constant second.
func (o operation) apply(e *ssa.Editor, v, x, y mir.Value) {
	if e.Instr(x).Op == mir.Const {
		x, y = y, x
	}
	in := e.Instr(v)
	in.Op, in.Cond = o.op, o.cond
	copy(in.Args, []mir.Value{x, y, x, y})
}

// isAnchored reports whether a leaf must keep its place in a tree: a carry is only free next to the
// instruction that sets the flag, and a mask is what bounds an index for the proof of safety.
func (o operation) isAnchored(leaf *mir.Instr) bool {
	return leaf.Op.GivesCarry() || o.op == mir.And && leaf.Op == mir.Const
}
