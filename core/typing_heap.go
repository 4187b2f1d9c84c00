package core

import "github.com/residua/residua/core/op"

// heap holds the typing rules of the ops that use the Go heap.
func (r *rule) heap(o op.Op) *Type {
	switch o {
	case op.New:
		r.count(0)
		return r.gives(r.stated().kind == op.Ref && r.stated().writable)
	case op.Alloc:
		r.count(2)
		r.integer(0)
		r.integer(1)
		return r.gives(r.stated().kind == op.Slice && r.stated().writable)
	case op.Grow:
		r.count(2)
		r.need(r.arg(0).kind == op.Slice, 0, "a slice")
		r.writable()
		r.integer(1)
		return r.arg(0)
	case op.Concat:
		for i := range max(len(r.args), 1) {
			r.bytes(i)
		}
		return String
	case op.Extern:
		r.count(0)
		if r.imm >= uint64(len(r.p.Externs)) || r.p.Externs[r.imm].Type == nil {
			return r.fail("names no extern")
		}
		return r.p.Externs[r.imm].Type
	case op.Box, op.Is, op.Unbox:
		r.count(1)
		return r.onConcrete(o)
	case op.Assert:
		r.count(1)
		r.need(r.arg(0).kind == op.Interface, 0, "an interface")
		return r.gives(r.stated().kind == op.Interface)
	case op.EqualAny:
		r.count(2)
		r.need(r.arg(0).kind == op.Interface, 0, "an interface")
		r.is(1, r.arg(0))
		return Bool
	}
	return r.atomic(o)
}

func (r *rule) onConcrete(o op.Op) *Type {
	if r.imm >= uint64(len(r.p.Concretes)) || r.p.Concretes[r.imm].Type == nil || r.p.Concretes[r.imm].In == nil {
		return r.fail("names no concrete type")
	}
	c := r.p.Concretes[r.imm]
	if o == op.Box {
		r.is(0, c.Type)
		return c.In
	}
	r.is(0, c.In)
	if o == op.Is {
		return Bool
	}
	return c.Type
}

func (r *rule) atomic(o op.Op) *Type {
	t := r.pointee(0)
	if o == op.AtomicLoad && (t.kind == op.Ref || t.kind == op.Opaque) {
		r.count(1)
		return t
	}
	r.need(t.kind.IsInt() && t.size >= 4, 0, "a ref to an integer of 32 or 64 bits")
	if o == op.AtomicLoad {
		r.count(1)
		return t
	}
	r.writable()
	r.is(1, t)
	if o == op.AtomicCas {
		r.count(3)
		r.is(2, t)
		return Bool
	}
	r.count(2)
	if o == op.AtomicStore {
		return nil
	}
	return t
}
