package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// A virtual object has not been allocated. Its fields are cells of the state, and those that have none are zero.
// It is materialized when a pointer to it must be real: in a store that is made, or in a call to Go.
//
// After a merge an object may be virtual on one path and real on another. It then has the address of
// the real one, or nil, beside its fields. Since its identity can be seen, it is never made twice.

// An objectState is of an object that has been materialized, or that may be real.
type objectState struct {
	object, address *term
	certain         bool // whether address is not nil
}

// maxVirtualLength is the capacity of the largest slice that can be virtual.
const maxVirtualLength = 32

func (m *memory) newObject(t *core.Type, length int64, id slot) *term {
	return m.fresh(operation{op: object, typ: t, imm: uint64(length), guest: true}, id)
}

// alloc evaluates Go's make.
func (m *memory) alloc(t *core.Type, length, capacity *term) *term {
	if n, ok := capacity.integer(); ok && 0 < n && n <= maxVirtualLength {
		return m.slice(t, m.newObject(t, n, slot{}), m.zero(core.I64), length, capacity)
	}
	m.guard(m.test(op.Ge, capacity, m.zero(core.I64)), guess{site: m.site})
	m.guard(m.test(below, length, m.plus(capacity, 1)), guess{site: m.site})
	return m.perform(operation{op: op.Alloc, typ: t, guest: true}, length, capacity)
}

// grow evaluates the part of append that makes room. A slice of the VM's own is taken to have it, so that the result is the same array.
func (m *memory) grow(o *trace.Op, slice, count *term) *term {
	length, capacity := m.sum(m.length(slice), count, 1), m.capacity(slice)
	fits, g := m.test(op.Le, length, capacity), guess{kind: roomy, site: m.site}
	if fits == m.boolean(true) || fits != m.boolean(false) && !slice.guest && o.Steady > 0 && m.hints.refuted[g] == 0 {
		m.guard(fits, g)
		return m.slice(slice.typ, slice, m.zero(core.I64), length, capacity)
	}
	slice = m.real(slice)
	m.separateElements(slice)
	return m.perform(operation{op: op.Grow, typ: slice.typ, guest: true}, slice, count)
}

func (st *state) stateOf(o *term) objectState {
	if i := slices.IndexFunc(st.objects, func(s objectState) bool { return s.object == o }); i >= 0 {
		return st.objects[i]
	}
	return objectState{object: o}
}

func (st *state) setObject(s objectState) {
	st.objects = append(slices.DeleteFunc(slices.Clone(st.objects), func(t objectState) bool { return t.object == s.object }), s)
}

func (st *state) mayBeReal(o *term) bool { return st.stateOf(o).address != nil }

// current returns the simplest term for x, in which each object that has been materialized is its real address.
func (m *memory) current(x *term) *term { return m.resolve(m.substitute(x)) }

// substitute replaces the objects in a term that have been materialized.
func (m *memory) substitute(x *term) *term {
	if !x.virtual {
		return x
	}
	if x.op == object {
		if s := m.stateOf(x); s.certain {
			return s.address
		}
		return x
	}
	args := x.args
	for i, arg := range x.args {
		if simple := m.substitute(arg); simple != arg {
			args = slices.Clone(args)
			args[i] = simple
		}
	}
	if &args[0] == &x.args[0] {
		return x
	}
	return m.rebuild(x, args...)
}

// real materializes the objects in a term, and returns a term without them. It uses no facts and adds no guard.
func (m *memory) real(x *term) *term {
	switch {
	case !x.virtual:
		return x
	case x.op == object:
		return m.materialize(x)
	case x.op == either && x.args[1].concrete.Type.IsPointerShaped() && !m.stateOf(x.args[1].args[0]).certain:
		box := m.rebuild(x.args[1], m.force(x.args[1].args[0], x.args[0]))
		return m.either(x.args[0], box, x.args[2])
	}
	args := make([]*term, len(x.args))
	for i, arg := range x.args {
		args[i] = m.real(arg)
	}
	return m.rebuild(x, args...)
}

func (m *memory) takeFields(o *term) []cell {
	return m.take(func(c *cell) bool { return c.address.virtual && objectOf(c.address) == o })
}

func (m *memory) materialize(o *term) *term {
	switch s := m.stateOf(o); {
	case s.certain:
		return s.address
	case s.address != nil:
		address := m.force(o, m.boolean(true))
		m.setObject(objectState{o, address, true})
		m.rememberFields(m.takeFields(o))
		return address
	}
	var address *term
	if length := m.number(core.I64, int64(o.imm)); o.kind() == op.Slice {
		address = m.perform(operation{op: op.Alloc, typ: o.typ, guest: true}, length, length)
	} else {
		address = m.perform(operation{op: op.New, typ: o.typ, guest: true})
	}
	address.pos = o.pos
	m.setObject(objectState{o, address, true})
	fields := m.takeFields(o)
	for i := range fields {
		c := &fields[i]
		c.value = m.real(c.value)
		if !c.value.isConstant() || c.value.words != (trace.Words{}) {
			m.add(instr{kind: storing, x: m.substitute(c.address), y: c.value})
		}
	}
	m.rememberFields(fields)
	return address
}

// rememberFields lets loads from an object that has just become real find what it holds.
func (m *memory) rememberFields(fields []cell) {
	for _, c := range fields {
		if !c.value.virtual && !m.isDeferred(c.class) {
			m.equate(m.block, m.content(m.substitute(c.address)), c.value)
		}
	}
}

// isDeferred reports whether a store that may be of the given class has been deferred.
func (st *state) isDeferred(c *class) bool { return st.deferredOf(c) >= 0 }

// deferredOf returns the index of such a store, or -1.
func (st *state) deferredOf(c *class) int {
	return slices.IndexFunc(st.cells, func(d cell) bool { return !d.address.virtual && d.class.overlaps(c) })
}

// force materializes an object that a merge has made, if flag holds and it is not real yet. It returns the address, or nil.
func (m *memory) force(o, flag *term) *term {
	args := []*term{flag, m.stateOf(o).address}
	if args[1] == nil {
		args[1] = m.zero(o.typ)
	}
	args = append(args, m.fieldsOf(o)...)
	address := m.perform(operation{op: force, typ: o.typ, guest: true}, args...)
	m.setObject(objectState{object: o, address: address})
	return address
}

// fieldsOf returns the leaves of a virtual object behind a ref.
func (m *memory) fieldsOf(o *term) (fields []*term) {
	for _, leaf := range m.source.Leaves(o.typ.Elem()) {
		value := m.zero(leaf.Type)
		if i := m.find(m.locate(m.leafAddress(o, leaf))); i >= 0 {
			value = m.cells[i].value
		}
		fields = append(fields, value)
	}
	return fields
}

// settleObjects materializes each object that may be real and has a field of the given class, which a store may be about to change.
func (m *memory) settleObjects(stored *class) {
	for _, s := range m.objects {
		if slices.ContainsFunc(m.cells, func(c cell) bool {
			return c.address.virtual && c.class.overlaps(stored) && objectOf(c.address) == s.object
		}) {
			m.materialize(s.object)
		}
	}
}

// same evaluates the comparison of two addresses.
func (m *memory) same(x, y *term) *term {
	isFresh := func(t *term) bool { return t.op == object && !m.mayBeReal(t) && t.typ.Elem().Size() > 0 }
	if x != y && (isFresh(x) && (y.op == object || !y.virtual) || isFresh(y) && (x.op == object || !x.virtual)) {
		return m.boolean(false)
	}
	if x != y && y != m.zero(y.typ) {
		x, y = m.real(x), m.real(y)
	}
	return m.compute(operation{op: op.Same, typ: core.Bool}, x, y)
}

// collect drops the virtual objects that no deferred store leads to. It runs between iterations, when nothing else can.
func (m *memory) collect() {
	var reached []*term
	var reach func(x *term)
	reach = func(x *term) {
		if x.op == object && !slices.Contains(reached, x) {
			reached = append(reached, x)
			for _, c := range m.cells {
				if c.address.virtual && objectOf(c.address) == x {
					reach(c.value)
				}
			}
		}
		for _, arg := range x.args {
			if arg.virtual {
				reach(arg)
			}
		}
	}
	if slices.ContainsFunc(m.objects, func(s objectState) bool { return s.certain }) {
		m.own()
		for i := range m.cells {
			m.cells[i].value = m.substitute(m.cells[i].value)
		}
	}
	for _, c := range m.cells {
		if !c.address.virtual && c.value.virtual {
			reach(c.value)
		}
	}
	m.take(func(c *cell) bool { return c.address.virtual && !slices.Contains(reached, objectOf(c.address)) })
	if dropped := func(s objectState) bool { return !slices.Contains(reached, s.object) }; slices.ContainsFunc(m.objects, dropped) {
		m.objects = slices.DeleteFunc(slices.Clone(m.objects), dropped)
	}
}
