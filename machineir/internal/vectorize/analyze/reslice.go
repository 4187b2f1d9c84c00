package analyze

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// Where there is a collector, s[low:] must not point past its object, so lowering moves the pointer by
//
//	low == cap(s) ? 0 : low
//
// elements. The vector loops keep to the iterations in which low is less, where that is just low.

// asReslice takes an instruction apart if it is such a choice.
func asReslice(e *ssa.Editor, in *mir.Instr) (low, capacity mir.Value, ok bool) {
	if !e.Program.Managed || in.Op != mir.Select || in.Cond != mir.Eq || in.Type != mir.I64 || !e.IsConst(in.Args[2], 0) {
		return mir.NoValue, mir.NoValue, false
	}
	low, capacity = in.Args[0], in.Args[1]
	if capacity == in.Args[3] {
		low, capacity = capacity, low
	}
	return low, capacity, low == in.Args[3]
}

// reslicedBy returns the stride of a pointer whose next value comes from slicing off a constant number of elements.
func reslicedBy(e *ssa.Editor, param, next mir.Value) (int64, bool) {
	from, moved := e.Operands(next, mir.PtrAdd)
	if from != param {
		return 0, false
	}
	size := int64(1)
	for _, o := range [...]mir.Op{mir.Shl, mir.Mul} {
		if elements, by, ok := e.WithConst(moved, o); ok {
			moved, size = elements, affine.Factor(o, mir.I64, by)
			break
		}
	}
	low, _, ok := asReslice(e, e.Instr(moved))
	elements, known := e.F.Const(low)
	return elements * size, ok && known && affine.Small(elements*size)
}

// reslice returns the node of such a choice if counters decide it, and otherwise None.
func (w *flattener) reslice(in *mir.Instr) expr.ID {
	low, capacity, ok := asReslice(w.fn.editor, in)
	if !ok {
		return expr.None
	}
	within := w.g.Relate(mir.ULt, w.use(low), w.use(capacity))
	if w.g.At(within).Segment != 0 || !boundsCounter(w.g, within) {
		return expr.None
	}
	w.limiter.require(within)
	return w.use(low)
}
