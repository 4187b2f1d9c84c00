package lower

// Every constant goes to the start of block 0, and a recent one is used again. Constants would
// otherwise be a third of the instructions that the first walk of the optimizer has to read.

import mir "github.com/residua/residua/machineir"

const recentBits = 7

// constants holds those of the function in hand.
type constants struct {
	all    []mir.Value
	recent [1 << recentBits]mir.Value // by hash
}

// Const returns the constant of type t that has the low bits of x. It stands in for the cursor's, as OpImm and Plus do.
func (e *emitter) Const(t mir.Type, x int64) mir.Value {
	x = t.Wrap(x)
	v := &e.constants.recent[(uint64(x)+uint64(t)<<32)*0x9e3779b97f4a7c15>>(64-recentBits)]
	if in := e.F.Instr(*v); in.Op != mir.Const || in.Type != t || in.Imm != x {
		*v = e.F.New(mir.Instr{Op: mir.Const, Type: t, Imm: x})
		e.constants.all = append(e.constants.all, *v)
	}
	return *v
}

func (e *emitter) OpImm(o mir.Op, x mir.Value, y int64) mir.Value {
	return e.Op(o, x, e.Const(e.F.Type(x).Offset(), y))
}

func (e *emitter) Plus(x mir.Value, k int64) mir.Value {
	if k == 0 {
		return x
	}
	if j, known := e.F.Const(x); known && e.F.Type(x) != mir.Ptr {
		return e.Const(e.F.Type(x), j+k)
	}
	return e.OpImm(e.F.Type(x).Adder(), x, k)
}

// placeConstants ends the function in hand.
func (e *emitter) placeConstants() {
	first := &e.F.Blocks[0]
	e.constants.all = append(e.constants.all, first.Code...)
	first.Code = e.F.List(e.constants.all...)
}
