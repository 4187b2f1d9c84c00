package specialize

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// value returns a residual value for n, building what is static in it.
func (w *writer) value(n *node) core.Value {
	n = actual(n)
	switch n.form {
	case constant:
		return w.constant(op.Const, n.typ, n.bits)
	case zero:
		return w.constant(op.Zero, n.typ, 0)
	case aggregate:
		return w.emit(&w.instrs, op.Make, 0, n.typ, w.values(n.parts)...)
	case variant:
		return w.emit(&w.instrs, op.Inject, n.bits, n.typ, w.value(n.parts[0]))
	case view:
		return w.view(n)
	case blob:
		return w.emit(&w.instrs, op.Load, 0, n.typ, w.view(refTo(w.refType(n.typ), n.at.obj, n.at.lo)))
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
func (w *writer) base(obj *object) core.Value {
	t := w.refType(obj.typ)
	if obj.kind == constantData {
		return w.emit(&w.instrs, op.Data, w.use(obj.image), t)
	}
	if obj.value == 0 && len(obj.allocations) == 1 {
		obj.value = w.f.NewValue(t) + 1
	} else if obj.value == 0 {
		obj.value = w.emit(&w.prologue, op.Scratch, 0, t) + 1
	}
	return obj.value - 1
}

func (w *writer) allocate(obj *object) {
	ref := []core.Value{w.base(obj)}
	if len(obj.allocations) == 1 {
		w.add(&w.instrs, core.Instr{Op: op.Scratch, Results: ref})
	} else {
		w.add(&w.instrs, core.Instr{Op: op.Clear, Args: ref})
	}
}

// An address is a part of an object.
type address struct {
	obj    *object
	offset int64
	typ    *core.Type
}

// view builds a static view: it selects its way down to the element or the array, and slices that.
func (w *writer) view(n *node) core.Value {
	t, at := n.typ, n.at
	if t.Kind() == op.Ref {
		if ref, _, ok := w.descend(at, func(part *core.Type, offset int64) bool { return offset == 0 && part.Equal(t.Elem()) }); ok {
			return w.retype(ref, t)
		}
	}
	elem := element(t)
	array, offset, ok := w.descend(at, func(part *core.Type, offset int64) bool {
		return part.Kind() == op.Array && elem != nil && part.Elem().Equal(elem) && offset+at.hi-at.lo <= part.Size()
	})
	if !ok {
		panic(failure{fmt.Errorf("specialize: static data of type %v holds no %v at offset %d", at.obj.typ, t, at.lo)})
	}
	slice := w.emit(&w.instrs, op.View, 0, core.SliceOf(elem), array)
	low, capacity := int64(0), n.length()
	if n.sized() {
		low, capacity = offset/elem.Size(), n.capacity()
	}
	if n.length() != int64(w.f.Types[array].Elem().NumFields()) {
		slice = w.emit(&w.instrs, op.Reslice, 0, w.f.Types[slice], slice, w.integer(low), w.integer(low+n.length()), w.integer(low+capacity))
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
func (w *writer) descend(at *place, fits func(part *core.Type, offset int64) bool) (ref core.Value, offset int64, ok bool) {
	path, ok := findPart(nil, at.obj.typ, at.lo, fits)
	if !ok {
		return 0, 0, false
	}
	here := address{at.obj, 0, at.obj.typ}
	ref = w.cached(here, func() core.Value { return w.base(at.obj) })
	for _, i := range path {
		whole := here.typ
		here.offset, here.typ = here.offset+whole.Offset(i), whole.Field(i).Type
		ref = w.cached(here, func() core.Value {
			if whole.Kind() == op.Array {
				return w.emit(&w.instrs, op.Index, 0, w.refType(here.typ), ref, w.integer(int64(i)))
			}
			return w.emit(&w.instrs, op.Field, uint64(i), w.refType(here.typ), ref)
		})
	}
	return ref, at.lo - here.offset, true
}

func (w *writer) cached(a address, compute func() core.Value) core.Value {
	v, ok := w.addresses[a]
	if !ok {
		v = compute()
		w.addresses[a] = v
	}
	return v
}

// findPart extends path to a part of t that fits. The offset may be at the part's very end, as an empty view's is.
func findPart(path []int, t *core.Type, offset int64, fits func(*core.Type, int64) bool) ([]int, bool) {
	if offset < 0 || offset > t.Size() {
		return nil, false
	} else if fits(t, offset) {
		return path, true
	} else if isAtom(t) {
		return nil, false
	}
	first, last := 0, t.NumFields()-1
	if t.Kind() == op.Array {
		i := int(offset / max(t.Elem().Size(), 1))
		first, last = max(i-1, 0), min(i, last)
	}
	for i := last; i >= first; i-- {
		if found, ok := findPart(append(path, i), t.Field(i).Type, offset-t.Offset(i), fits); ok {
			return found, true
		}
	}
	return nil, false
}
