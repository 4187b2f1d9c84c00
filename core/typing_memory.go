package core

import "github.com/residua/residua/core/op"

// memory holds the typing rules of the ops on views.
func (r *rule) memory(o op.Op) *Type {
	switch o {
	case op.Scratch:
		r.count(0)
		return r.gives(r.stated().kind == op.Ref && r.stated().writable)
	case op.Data:
		r.count(0)
		return r.data()
	case op.Len:
		r.count(1)
		r.sequence(0)
		return Int
	case op.Cap:
		r.count(1)
		r.need(r.arg(0).kind == op.Slice, 0, "a slice")
		return Int
	case op.IsNil:
		r.count(1)
		r.need(r.arg(0).kind.IsNilable(), 0, "a view, interface or opaque value")
		return Bool
	case op.Same:
		r.count(2)
		if r.arg(0).kind == op.Opaque || r.arg(0).isSequence() {
			r.is(1, r.arg(0))
		} else if x, y := r.pointee(0), r.pointee(1); !x.Equal(y) {
			r.fail("needs refs to one type, not %v and %v", x, y)
		}
		return Bool
	case op.Apart:
		r.count(2)
		r.need(r.arg(0).kind.IsView(), 0, "a view")
		r.need(r.arg(1).kind.IsView(), 1, "a view")
		return Bool
	case op.Prefetch:
		r.count(2)
		r.sequence(0)
		r.integer(1)
		return nil
	case op.Index:
		r.count(2)
		return r.refInto(r.place(2))
	case op.Field:
		r.count(1)
		t := r.pointee(0)
		r.need(t.kind == op.Tuple || t.kind == op.Record, 0, "a ref to a tuple or record")
		return r.refInto(r.member(t))
	case op.Reslice:
		r.sequence(0)
		if len(r.args) != 4 || r.arg(0).kind != op.Slice {
			r.count(3)
		}
		for i := 1; i < len(r.args); i++ {
			r.integer(i)
		}
		return r.arg(0)
	case op.View:
		r.count(1)
		if from, to := r.arg(0), r.stated(); !viewable(from, to) {
			r.fail("cannot turn %v into %v", from, to)
		}
		return r.stated()
	case op.Load:
		return r.place(len(r.args))
	case op.Store:
		elem := r.place(len(r.args) - 1)
		r.writable()
		r.is(max(len(r.args)-1, 0), elem)
		return nil
	case op.Copy:
		r.count(2)
		if !r.sequence(0).Equal(r.sequence(1)) {
			r.fail("needs elements of one type, not %v and %v", r.arg(0), r.arg(1))
		}
		r.writable()
		return Int
	case op.Clear:
		r.count(1)
		r.writable()
		return nil
	}
	return r.onBytes(o)
}

func (r *rule) onBytes(o op.Op) *Type {
	r.bytes(0)
	switch o {
	case op.LoadLE, op.LoadBE:
		r.count(2)
		r.integer(1)
		return r.gives(r.stated().kind.IsInt())
	case op.StoreLE, op.StoreBE:
		r.count(3)
		r.writable()
		r.integer(1)
		r.integer(2)
		return nil
	}
	r.count(2)
	r.bytes(1)
	if o == op.Equal {
		return Bool
	}
	return Int
}

func (r *rule) bytes(i int) {
	t := r.arg(i)
	r.need(t.isSequence() && t.elem.kind == op.U8, i, "a string, or a span or slice of u8,")
}

func (r *rule) writable() {
	if t := r.arg(0); t.kind == op.Span && !t.writable {
		r.fail("needs a writable view as operand 1, not %v; declare it without const, which in Go is core.SliceOf(T) or core.ViewOf(op.Span, T, true)", t)
	}
	r.need(r.arg(0).writable, 0, "a writable view")
}

// pointee returns what the ref in operand i points to.
func (r *rule) pointee(i int) *Type {
	if !r.need(r.arg(i).kind == op.Ref, i, "a ref") {
		return Unit
	}
	return r.arg(i).elem
}

// sequence returns the element type of the span, string or slice in operand i.
func (r *rule) sequence(i int) *Type {
	if !r.need(r.arg(i).isSequence(), i, "a span, string or slice") {
		return Unit
	}
	return r.arg(i).elem
}

// place returns the type of what the first n operands name: a ref, or a view and an index.
func (r *rule) place(n int) *Type {
	switch {
	case n <= 1:
		return r.pointee(0)
	case n > 2:
		return r.fail("has too many operands")
	case !r.need(r.arg(0).indexed() != nil, 0, "a span, string, slice or ref to an array"):
		return Unit
	}
	r.integer(1)
	return r.arg(0).indexed()
}

// refInto returns a ref to part of the first operand. It is as writable as that, unless stated to be less.
func (r *rule) refInto(elem *Type) *Type {
	writable := r.arg(0).writable
	if t := r.given; t != nil && t.kind == op.Ref && (writable || !t.writable) && t.elem.Equal(elem) {
		return t
	}
	return ViewOf(op.Ref, elem, writable)
}

func (r *rule) data() *Type {
	if r.imm >= uint64(len(r.p.Data)) {
		return r.fail("names no constant data")
	}
	object, t := r.p.Data[r.imm].Type, r.given
	switch {
	case t == nil:
		return ViewOf(op.Ref, object, false)
	case t.kind == op.Ref && t.elem.Equal(object), t.isSequence() && object.kind == op.Array && t.elem.Equal(object.elem):
		return t
	}
	return r.fail("cannot give %v for a constant of type %v", t, object)
}

func (t *Type) isSequence() bool { return t.kind.IsView() && t.kind != op.Ref }

// indexed returns the type of what an index into a view selects, or nil if it takes none.
func (t *Type) indexed() *Type {
	switch {
	case t.isSequence():
		return t.elem
	case t.kind == op.Ref && t.elem.kind == op.Array:
		return t.elem.elem
	}
	return nil
}

// viewable reports whether the view op turns one type into the other.
func viewable(from, to *Type) bool {
	switch {
	case !from.kind.IsView() || !to.kind.IsView() || to.writable && !from.writable:
		return false
	case from.kind == to.kind:
		return from.elem.Equal(to.elem)
	}
	return from.indexed() != nil && from.indexed().Equal(to.indexed())
}
