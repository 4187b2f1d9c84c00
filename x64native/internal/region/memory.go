package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// memory evaluates loads and stores on the current state.
//
// Every store is deferred until the end of its iteration. Those to the guest's data are made then.
// Those to the VM's own state wait until Go might look, or until a merge cannot carry them.
type memory struct {
	*schedule
	state
	classes *classes
	// effects is told what happens to memory, so that the enclosing loops can know.
	effects interface {
		deferred(location)
		flushed(location)
		guardedAgainst(location, *block)
	}
	// unresolved is told of deferred stores that an access cannot be told from. It makes them, or panics.
	unresolved func(*class)
	fixed      map[field]bool
	others     []cell            // a buffer
	lookups    map[string]uint64 // a host that looks up each type of map
}

// address returns an address in terms of all that is known, and has it computed.
func (m *memory) address(t *term) *term { return m.addressAfter(t, 0) }

func (m *memory) addressAfter(t *term, steps int) *term {
	t, steps = m.current(t), countRewrite(steps)
	if t.op == op.Field || t.op == op.Index {
		var buffer [2]*term
		args := buffer[:copy(buffer[:], t.args)]
		args[0] = m.addressAfter(args[0], steps)
		if t.op == op.Index {
			args[1] = m.resolve(args[1])
			if args[0].virtual && !args[1].isConstant() {
				args[0] = m.real(args[0])
			}
		}
		if !slices.Equal(args, t.args) {
			restated := m.rebuild(t, args...)
			if t.op == op.Index {
				m.keepBound(t, args[0], args[1])
				restated = m.reindex(t, args[0], args[1])
			}
			restated.class = t.class
			return m.addressAfter(restated, steps)
		}
	}
	m.place(t)
	return t
}

// keepBound guards an Index against the bound of its own view, if that has been found to be part of a longer one.
// A merge goes on with the address as it was written, which must be in range on the paths that never computed it too.
func (m *memory) keepBound(t, view, i *term) {
	if root, _ := m.root(view); root == view || m.home(t) != nil {
		return
	}
	bound := m.length(view)
	if t.imm == 1 {
		bound = m.capacity(view)
	}
	m.guard(m.test(below, i, bound), guess{site: m.site})
}

// reindex is rebuild for an Index, whose view may have been found to be part of another.
func (ts *terms) reindex(t, view, i *term) *term {
	root, low := ts.root(view)
	if root == view {
		return ts.rebuild(t, view, i)
	}
	return ts.intern(operation{op: op.Index, typ: t.typ, imm: 1}, root, ts.sum(low, i, 1))
}

// index returns the address of an element of any view.
func (m *memory) index(ref *core.Type, view, i *term) *term {
	root, low := m.root(view)
	at := operation{op: op.Index, typ: ref}
	if root != view && (root.kind() != op.Ref || low != m.zero(core.I64) || m.length(view) != m.length(root)) {
		m.guard(m.test(below, i, m.length(view)), guess{site: m.site})
		if root.kind() == op.Slice {
			at.imm = 1
		}
	}
	return m.address(m.intern(at, root, m.sum(low, i, 1)))
}

// slice gives a view of type t on part of another.
func (m *memory) slice(t *core.Type, view, low, high, limit *term) *term {
	for _, pair := range [...][2]*term{{limit, m.capacity(view)}, {high, limit}, {low, high}} {
		if pair[0] != pair[1] && pair[0] != m.zero(core.I64) {
			m.guard(m.test(below, pair[0], m.plus(pair[1], 1)), guess{site: m.site})
		}
	}
	if view.kind() == op.Ref {
		m.guard(m.not(m.test(op.IsNil, view)), guess{site: m.site})
	}
	root, start := m.root(view)
	result := m.reslice(t, root, m.sum(start, low, 1), m.sum(start, high, 1), m.sum(start, limit, 1))
	m.place(result)
	return result
}

// reading returns the operands of a read of class c: its own, and then the versions that it sees.
func (st *state) reading(c *class, args ...*term) []*term {
	if c == c.family.unknown {
		return append(args, st.version(c.family.whole))
	}
	return append(args, st.version(c), st.version(c.family.unknown))
}

// content returns the term for what real memory holds at an address. It is not computed yet.
func (m *memory) content(address *term) *term {
	c := m.classes.of(address)
	t := operation{op: op.Load, typ: m.source.Canonical(address.typ.Elem()), guest: c.elements || c == c.family.unknown}
	if c == c.family.unknown {
		return m.intern(t, address, m.version(c.family.whole))
	}
	return m.intern(t, address, m.version(c), m.version(c.family.unknown))
}

// load gives what the VM would read at an address.
func (m *memory) load(address *term, access access) *term {
	address = m.separate(m.address(address), access)
	if i := m.find(m.locate(address)); i >= 0 {
		return m.current(m.cells[i].value)
	}
	if address.virtual {
		return m.zero(m.source.Canonical(address.typ.Elem()))
	}
	x := m.content(address)
	if access.op != nil && access.op.Op == op.AtomicLoad {
		x = m.intern(operation{op: op.AtomicLoad, typ: x.typ}, append(slices.Clip(x.args), m.version(m.classes.atomics))...)
	}
	if access.op != nil && access.op.Stable {
		x = m.intern(operation{op: op.Load, typ: x.typ}, address)
	}
	x = m.resolve(x)
	m.place(x)
	return m.speculate(x, address, access.op)
}

func (m *memory) store(address, x *term, access access) {
	address = m.address(address)
	if address.virtual && m.mayBeReal(objectOf(address)) {
		address = m.address(m.real(address))
	}
	address = m.separate(address, access)
	c := cell{m.locate(address), address, x, m.classes.of(address), access.op, true}
	if c.class.steady && !c.class.stored {
		m.changed = true
	}
	c.class.stored = true
	if address.virtual {
		m.put(c)
		return
	}
	m.settleObjects(c.class)
	if address.op != op.Field && address.op != op.Index {
		m.guard(m.not(m.test(op.IsNil, address)), guess{site: m.site})
	}
	m.effects.deferred(c.location)
	if m.resolve(m.content(address)) == x {
		m.take(func(d *cell) bool { return d.location == c.location })
	} else {
		m.put(c)
	}
}

// flush makes those deferred stores for real that are wanted.
func (m *memory) flush(wanted func(*cell) bool) {
	cells := m.take(func(c *cell) bool { return !c.address.virtual && wanted(c) })
	for i := range cells {
		cells[i].value = m.real(cells[i].value)
	}
	written := make([]*class, 0, 16)
	for _, c := range cells {
		m.add(instr{kind: storing, x: c.address, y: c.value})
		m.effects.flushed(c.location)
		if !slices.Contains(written, c.class) {
			written = append(written, c.class)
		}
	}
	for _, c := range written {
		m.write(c)
	}
	for _, c := range cells {
		m.equate(m.block, m.content(c.address), c.value)
	}
}

func everything(*cell) bool { return true }

// write notes that real memory of class c has changed.
func (m *memory) write(c *class) {
	m.checkpoint = nil
	for _, changed := range [...]*class{c, c.family.whole} {
		m.setVersion(changed, m.newVersion(changed))
	}
}

// newVersion returns a new version of a class, or of all memory if c is nil.
func (m *memory) newVersion(c *class) *term { return m.fresh(operation{op: version}, slot{class: c}) }

// forget starts a state in which nothing is deferred, and nothing known of memory.
func (m *memory) forget() { m.state, m.checkpoint = state{epoch: m.newVersion(nil)}, nil }

// commit ends an iteration, making the stores that another goroutine or another pointer might see.
func (m *memory) commit() {
	m.flush(func(c *cell) bool { return c.address.guest })
	m.changeMaps()
	m.collect()
}

// available reports whether a term can be computed here. If limit is not nil, its
// pinned terms and loads must have been computed in that block or above it.
func (m *memory) available(t *term, limit *block) bool {
	if home := m.home(t); home != nil && (limit == nil || home.depth <= limit.depth) {
		return !t.virtual
	}
	switch {
	case t.pinned, t.op == op.AtomicLoad, t.searches(), t.op == op.Reslice:
		return false
	case t.op == op.Load && (limit != nil || len(t.args) > 1 && m.content(t.args[0]) != t):
		return false
	}
	return !slices.ContainsFunc(t.args, func(arg *term) bool { return !m.available(arg, limit) })
}
