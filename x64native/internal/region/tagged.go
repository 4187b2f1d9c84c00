package region

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// A VM may keep a small number in an unsafe.Pointer. Native code can neither make a pointer nor look at one,
// so both take a call to Go, and the number stays a number for as long as it can. The term Tagged(bits, real)
// is the pointer whose address is bits. It is real, unless that is nil: a merge keeps a loaded pointer there.

func uintptrOf(p unsafe.Pointer) uintptr { return uintptr(p) }

func pointerTo(address uintptr) unsafe.Pointer { return unsafe.Add(nil, address) }

// isTagged reports whether the values of a type may be such pointers.
func isTagged(c *trace.Concrete) bool {
	return c.Type.IsPointerShaped() && c.Leaves[0].Type.Kind() == op.Opaque
}

func (s *schedule) addressOf(pointer *term) *term {
	return s.apply(operation{op: trace.Address, typ: core.U64}, pointer)
}

// untag returns the operands of the Tagged that equals a pointer.
func (s *schedule) untag(pointer *term) (bits, real *term) {
	if pointer.op == trace.Tagged {
		return pointer.args[0], pointer.args[1]
	}
	return s.addressOf(pointer), pointer
}

// simplifyTagged simplifies an operation of which an operand may be a Tagged, or returns nil.
func (s *schedule) simplifyTagged(o op.Op, x, y *term) *term {
	switch {
	case x.op != trace.Tagged && y.op != trace.Tagged:
	case o == trace.Address:
		return x.args[0]
	case o == op.IsNil:
		return s.test(op.Eq, x.args[0], s.zero(core.U64))
	case o == op.Same:
		return s.test(op.Eq, s.addressOf(x), s.addressOf(y))
	}
	return nil
}

func (e *emitter) address(t *term) core.Value {
	return e.call(uintptrOf, core.Host{Name: "address", Params: []*core.Type{t.args[0].typ}, Results: []*core.Type{core.U64}}, e.operands(t.args))[0]
}

func (e *emitter) tagged(t *term) core.Value {
	convert := func() core.Value {
		return e.call(pointerTo, core.Host{Name: "tagged", Params: []*core.Type{core.U64}, Results: []*core.Type{t.typ}}, e.operands(t.args[:1]))[0]
	}
	if t.args[1].isConstant() {
		return convert()
	}
	real := e.value(t.args[1])
	return e.choose(e.add(op.IsNil, 0, nil, real), convert, real)
}
