package residual

// This file lifts static values: it writes the instructions that build them at run time.

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// value returns a residual value for n, building what is static in it.
func (w *writer) value(n *partial.Value) core.Value {
	n = partial.Actual(n)
	switch n.Form {
	case partial.Constant:
		return w.constant(op.Const, n.Type, n.Bits)
	case partial.Zero:
		return w.constant(op.Zero, n.Type, 0)
	case partial.Aggregate:
		return w.emit(&w.instrs, op.Make, 0, n.Type, w.values(n.Parts)...)
	case partial.Variant:
		return w.emit(&w.instrs, op.Inject, n.Bits, n.Type, w.value(n.Parts[0]))
	case partial.View:
		return w.view(n)
	case partial.InData:
		return w.emit(&w.instrs, op.Load, 0, n.Type, w.view(partial.RefTo(w.to.pool.Layouts.RefType(n.Type), n.Place.Object, n.Place.Lo)))
	}
	return w.name(n)
}

func (w *writer) constant(o op.Op, t *core.Type, bits uint64) core.Value {
	v, ok := w.constants[constantKey{t, bits}]
	if !ok {
		v = w.emit(&w.prologue, o, bits, t)
		w.constants[constantKey{t, bits}] = v
	}
	return v
}

func (w *writer) integer(n int64) core.Value { return w.constant(op.Const, core.Int, uint64(n)) }

// base returns the ref to a whole object. Scratch that is allocated in several places has one slot for them all.
func (w *writer) base(obj *partial.Object) core.Value {
	t := w.to.pool.Layouts.RefType(obj.Type)
	if obj.Kind == partial.ConstantData {
		return w.emit(&w.instrs, op.Data, w.to.use(obj.Image), t)
	}
	use := &w.to.scratch[obj.ID]
	if use.value == 0 && len(use.allocations) == 1 {
		use.value = w.f.NewValue(t) + 1
	} else if use.value == 0 {
		use.value = w.emit(&w.prologue, op.Scratch, 0, t) + 1
	}
	return use.value - 1
}

func (w *writer) allocate(obj *partial.Object) {
	ref := []core.Value{w.base(obj)}
	if len(w.to.scratch[obj.ID].allocations) == 1 {
		w.add(&w.instrs, core.Instr{Op: op.Scratch, Results: ref})
	} else {
		w.add(&w.instrs, core.Instr{Op: op.Clear, Args: ref})
	}
}

// An address is a part of an object.
type address struct {
	obj    *partial.Object
	offset int64
	typ    *core.Type
}

// view builds a static view: it selects its way down to the element or the array, and slices that.
func (w *writer) view(n *partial.Value) core.Value {
	t, at := n.Type, n.Place
	if t.Kind() == op.Ref {
		ref, _, ok := w.descend(at, func(part *core.Type, offset int64) bool { return offset == 0 && part.Equal(t.Elem()) })
		if ok {
			return w.retype(ref, t)
		}
	}
	elem := partial.Element(t)
	array, offset, ok := w.descend(at, func(part *core.Type, offset int64) bool {
		return part.Kind() == op.Array && elem != nil && part.Elem().Equal(elem) && offset+at.Hi-at.Lo <= part.Size()
	})
	if !ok {
		budget.Abort(fmt.Errorf("specialize: static data of type %v holds no %v at offset %d", at.Object.Type, t, at.Lo))
	}
	slice := w.emit(&w.instrs, op.View, 0, core.SliceOf(elem), array)
	low, capacity := int64(0), n.Length()
	if n.Sized() {
		low, capacity = offset/elem.Size(), n.Capacity()
	}
	if n.Length() != int64(w.f.Types[array].Elem().NumFields()) {
		slice = w.emit(&w.instrs, op.Reslice, 0, w.f.Types[slice], slice, w.integer(low), w.integer(low+n.Length()), w.integer(low+capacity))
	}
	return w.retype(slice, t)
}

func (w *writer) retype(v core.Value, t *core.Type) core.Value {
	if w.f.Types[v].Equal(t) {
		return v
	}
	return w.emit(&w.instrs, op.View, 0, t, v)
}

// descend returns a ref to the part of an object, around the start of a place,
// that fits accepts, and the offset of the place within that part.
func (w *writer) descend(at *partial.Place, fits func(part *core.Type, offset int64) bool) (ref core.Value, offset int64, ok bool) {
	path, ok := analysis.FindPart(nil, at.Object.Type, at.Lo, fits)
	if !ok {
		return 0, 0, false
	}
	here := address{at.Object, 0, at.Object.Type}
	ref = w.cached(here, func() core.Value { return w.base(at.Object) })
	for _, i := range path {
		whole := here.typ
		here.offset, here.typ = here.offset+whole.Offset(i), whole.Field(i).Type
		ref = w.cached(here, func() core.Value {
			if whole.Kind() == op.Array {
				return w.emit(&w.instrs, op.Index, 0, w.to.pool.Layouts.RefType(here.typ), ref, w.integer(int64(i)))
			}
			return w.emit(&w.instrs, op.Field, uint64(i), w.to.pool.Layouts.RefType(here.typ), ref)
		})
	}
	return ref, at.Lo - here.offset, true
}

func (w *writer) cached(a address, compute func() core.Value) core.Value {
	v, ok := w.addresses[a]
	if !ok {
		v = compute()
		w.addresses[a] = v
	}
	return v
}
