package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/library"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// This file evaluates the calls to Go that a trace may hold: pure functions, and operations on maps.
// The entries of a map are memory, with a class for each constant key, whether a call or a slot reaches them.

// keyOf returns the leaves of the key among those of a map operation's arguments.
func (m *memory) keyOf(host int, args []*term) []*term {
	params := m.source.Program.Hosts[host].Params
	if len(params) < 2 {
		return nil
	}
	return args[1:][:len(m.source.Leaves(params[1]))]
}

func (m *memory) lookup(host uint64, args []*term) *term {
	c := m.classes.ofEntry(args[0].typ, m.keyOf(int(host), args))
	return m.intern(term{op: op.CallHost, imm: host, guest: true}, m.reading(c, slices.Clip(args)...)...)
}

// callHost evaluates the call of a host that has a role. It reports false if the iteration must be delegated.
func (m *memory) callHost(o *trace.Op, args []*term) (call *term, ok bool) {
	for i, arg := range args {
		args[i] = m.real(arg)
	}
	t, host := term{op: op.CallHost, imm: o.Imm, guest: true}, &m.source.Program.Hosts[o.Imm]
	switch m.source.Roles[int(o.Imm)] {
	case library.MapLookup:
		if _, known := m.lookups[args[0].typ.Name()]; !known {
			m.lookups[args[0].typ.Name()] = o.Imm
		}
		fallthrough
	case library.MapLen:
		c := m.classes.ofEntry(args[0].typ, m.keyOf(int(o.Imm), args))
		return m.lookup(o.Imm, args), !m.isDeferred(c) && !slices.ContainsFunc(m.mapWrite, func(w *term) bool {
			return c.overlaps(m.classes.ofEntry(w.args[0].typ, m.keyOf(int(w.imm), w.args)))
		})
	case library.MapStore:
		m.guard(m.not(m.test(op.IsNil, args[0])), guess{site: m.site})
		fallthrough
	case library.MapDelete:
		m.mapWrite = append(slices.Clip(m.mapWrite), m.intern(t, args...))
		return nil, true
	}
	// Two calls that give pointers to memory which can change are not the same call.
	for _, result := range host.Results {
		if slices.ContainsFunc(m.source.Leaves(result), func(l trace.Leaf) bool { return l.Type.HasPointers() && l.Type.Kind() != op.String }) {
			return m.perform(t, args...), true
		}
	}
	return m.intern(t, args...), true
}

// changeMaps makes the calls that have waited for the end of the iteration. They come after its stores to slots, which they may move.
func (m *memory) changeMaps() {
	for _, call := range m.mapWrite {
		m.perform(*call, call.args...)
		key := m.keyOf(int(call.imm), call.args)
		c := m.classes.ofEntry(call.args[0].typ, key)
		m.write(c)
		m.write(m.classes.ofShape(call.args[0].typ))
		if host, ok := m.lookups[call.args[0].typ.Name()]; ok && m.source.Roles[int(call.imm)] == library.MapStore && c != c.family.unknown {
			lookup := m.lookup(host, call.args[:1+len(key)])
			for i, x := range append(slices.Clone(call.args[1+len(key):]), m.boolean(true)) {
				m.equate(m.block, m.intern(term{op: op.Extract, typ: x.typ, imm: uint64(i)}, lookup), x)
			}
		}
	}
	m.mapWrite = nil
}

// slots gives the ref to the slots of a map, or nil.
func (m *memory) slots(t *core.Type, of *term) *term {
	slots := m.intern(term{op: trace.Slots, typ: t, guest: true}, of, m.version(m.classes.ofShape(of.typ)))
	m.place(slots)
	return slots
}

// slotField returns the address of the key or the element in a slot.
func (m *memory) slotField(slots *term, slot int64, field int) *term {
	t := slots.typ.Elem().Elem()
	address := m.intern(term{op: op.Index, typ: m.source.RefTo(t)}, slots, m.number(core.I64, slot))
	return m.intern(term{op: op.Field, typ: m.source.RefTo(t.Field(field).Type), imm: uint64(field)}, address)
}

// mapElement gives the address of the element in a slot that has a key.
func (m *memory) mapElement(slots *term, slot int64, key *term) *term {
	// The key tells it from the same slot of a map of another shape, whose class is another.
	address := m.slotField(slots, slot, 1)
	address = m.intern(term{op: op.Field, typ: address.typ, imm: address.imm}, address.args[0], key)
	address.class = m.classes.ofEntry(slots.args[0].typ, []*term{key})
	m.place(address)
	return address
}

// slotHasKey passes to require, one by one, the conditions under which a slot has a key. Each may be computed only if those before it hold.
func (m *memory) slotHasKey(slots *term, slot int64, key *term, require func(cond *term)) {
	require(m.not(m.test(op.IsNil, slots)))
	found := m.intern(term{op: op.Load, typ: key.typ, guest: true}, m.slotField(slots, slot, 0), slots.args[1])
	if key.kind() == op.Interface {
		c := m.typeOf(key)
		require(m.is(found, c))
		found, key = m.unbox(found, c, 0), m.unbox(key, c, 0)
	}
	text := key.words.Text()
	require(m.test(op.Eq, m.intern(term{op: op.Len, typ: core.I64}, found), m.number(core.I64, int64(len(text)))))
	require(m.resolve(m.intern(term{op: spells, typ: core.Bool}, found, key)))
}
