package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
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
	return m.intern(operation{op: op.CallHost, imm: host, guest: true}, m.reading(c, slices.Clip(args)...)...)
}

// callHost evaluates the call of a host that has a role. It reports false if the iteration must be delegated.
func (m *memory) callHost(o *trace.Op, args []*term) (call *term, ok bool) {
	if call, ok := m.inPlace(o, args); ok {
		return call, true
	}
	for i, arg := range args {
		args[i] = m.real(arg)
	}
	t, host := operation{op: op.CallHost, imm: o.Imm, guest: true}, &m.source.Program.Hosts[o.Imm]
	switch m.source.Roles[int(o.Imm)] {
	case library.MapLookup:
		if _, known := m.lookups[args[0].typ.Name()]; !known {
			m.lookups[args[0].typ.Name()] = o.Imm
		}
		fallthrough
	case library.MapLen:
		c := m.classes.ofEntry(args[0].typ, m.keyOf(int(o.Imm), args))
		for i := m.deferredOf(c); i >= 0; i = m.deferredOf(c) {
			m.unresolved(m.cells[i].class)
		}
		return m.lookup(o.Imm, args), !slices.ContainsFunc(m.mapWrite, func(w *term) bool {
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
	defer func(end core.Pos) { m.pos = end }(m.pos)
	for _, call := range m.mapWrite {
		m.pos = call.pos
		m.perform(call.operation, call.args...)
		key := m.keyOf(int(call.imm), call.args)
		c := m.classes.ofEntry(call.args[0].typ, key)
		m.write(c)
		m.write(m.classes.ofShape(call.args[0].typ))
		if host, ok := m.lookups[call.args[0].typ.Name()]; ok && m.source.Roles[int(call.imm)] == library.MapStore && c != c.family.unknown {
			lookup := m.lookup(host, call.args[:1+len(key)])
			for i, x := range append(slices.Clone(call.args[1+len(key):]), m.boolean(true)) {
				m.equate(m.block, m.intern(operation{op: op.Extract, typ: x.typ, imm: uint64(i)}, lookup), x)
			}
		}
	}
	m.mapWrite = nil
}

// maxSlotKey is the length of the longest key that compiled code compares for itself.
const maxSlotKey = 32

// inPlace evaluates a lookup or a store of a constant key that has always been present, as an access to its
// element, or a lookup of one that has always been absent from one map. It reports false for any other call.
func (m *memory) inPlace(o *trace.Op, args []*term) (call *term, ok bool) {
	if o.Steady == 0 || !args[1].isConstant() || len(m.mapWrite) > 0 {
		return nil, false
	}
	place, oneMap := o.Place()
	text, _ := m.source.KeyText(args[1].typ, args[1].words)
	if text == "" { // A free slot has the same key. The recording may have seen only others here.
		return nil, false
	}
	isStore := m.source.Roles[int(o.Imm)] == library.MapStore
	slot := m.source.SlotsType(int(o.Imm)).Elem().Elem()
	search := operation{op: entry, typ: m.source.RefTo(slot.Field(1).Type), imm: trace.Bit(oneMap).Bits, guest: true}
	shape := m.version(m.classes.ofShape(args[0].typ))

	var address *term
	g := guess{kind: oneSlot, site: m.site}
	switch refuted := m.hints.refuted[g]; {
	case place >= 0 && refuted == 0 && len(text) <= maxSlotKey:
		search.op, search.typ = slots, m.source.SlotsType(int(o.Imm))
		address = m.inSlot(m.intern(search, args[0], shape), place, args[1], g)
	case args[1].kind() != op.String || refuted > int(trace.Bit(place >= 0).Bits):
		return nil, false
	case place != trace.Nowhere:
		address = m.intern(search, args[0], args[1], m.number(core.I64, slot.Size()), shape)
		m.guard(m.not(m.test(op.IsNil, address)), g)
	case isStore || !oneMap:
		return nil, false
	default:
		m.guard(m.test(op.IsNil, m.intern(search, args[0], args[1], m.number(core.I64, slot.Size()), shape)), g)
		return m.intern(operation{op: results}, m.zero(m.source.Canonical(slot.Field(1).Type)), m.boolean(false)), true
	}
	address.class = m.classes.ofEntry(args[0].typ, args[1:2])
	if isStore {
		m.store(address, args[2], access{guess: g})
		return nil, true
	}
	return m.intern(operation{op: results}, m.load(address, access{guess: g}), m.boolean(true)), true
}

// inSlot guards that one of the slots of a small map has a key, and returns the address of its element.
func (m *memory) inSlot(all *term, place trace.Place, key *term, g guess) *term {
	m.guard(m.not(m.test(op.IsNil, all)), g)
	t := all.typ.Elem().Elem()
	slot := m.intern(operation{op: op.Index, typ: m.source.RefTo(t)}, all, m.number(core.I64, int64(place)))
	found := m.intern(operation{op: op.Load, typ: key.typ, guest: true}, m.intern(operation{op: op.Field, typ: m.source.RefTo(key.typ)}, slot), all.args[1])
	if key.kind() == op.Interface {
		c := m.typeOf(key)
		m.guard(m.is(found, c), g)
		found, key = m.unbox(found, c, 0), m.unbox(key, c, 0)
	}
	m.guard(m.test(op.Eq, m.length(found), m.length(key)), g)
	m.guard(m.test(spells, found, key), g)
	return m.intern(operation{op: op.Field, typ: m.source.RefTo(t.Field(1).Type), imm: 1}, slot, key)
}
