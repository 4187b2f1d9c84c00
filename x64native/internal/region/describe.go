package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// This file turns a state into the list of terms that a layout asks for, and such a list back into a state.

// A description is the state of one path in the form of a layout.
type description struct {
	terms []*term
	slots []slot  // of each term
	held  []*term // what each cell held
}

func (d *description) add(l location, c *trace.Concrete, part int, x *term) {
	d.terms, d.slots = append(d.terms, x), append(d.slots, slot{location: l, concrete: c, part: part, typ: x.typ})
}

// describe brings the current state into the form of a layout. It may guard, and it flushes the cells that the layout lacks.
func (m *merger) describe(l *layout) *description {
	room := 3 * (len(l.cells) + len(l.objects))
	d := &description{terms: m.room.terms.Room(room), slots: m.room.slots.Room(room), held: m.room.terms.Room(len(l.cells))}
	m.relocate()
	sources := make([]*term, len(l.objects)) // what this path has for each object
	fields := make([][]*term, len(l.objects))
	kept := make([]location, 0, 64)
	for _, c := range l.cells {
		through := access{c.origin, mergeGuess(carried, l.node, c.location)}
		x := m.load(c.address, through)
		at := m.address(c.address)
		if slices.Contains(kept, m.locate(at)) {
			m.fail(through.guess) // On this path it is the same memory as another cell.
		}
		kept = append(kept, m.locate(at))
		m.put(cell{m.locate(at), at, x, c.class, c.origin, false})
		if c.typed {
			g := mergeGuess(unboxed, l.node, c.location)
			x = m.inspect(x, c.concrete)
			m.guard(m.is(x, c.concrete), g)
			if c.index >= 0 {
				sources[c.index] = m.current(m.unbox(x, c.concrete, 0))
				fields[c.index] = m.loadFields(sources[c.index], access{guess: g})
			}
		}
		d.held = append(d.held, x)
	}
	for i, c := range l.cells {
		_, box, _ := m.unboxable(m.substitute(d.held[i]))
		if c.index >= 0 && sources[c.index] == nil && box != nil && box.concrete == c.concrete && !slices.Contains(sources, box.args[0]) {
			sources[c.index], fields[c.index] = box.args[0], m.fieldsOf(box.args[0])
		}
	}
	for i, c := range l.cells {
		m.describeCell(d, c, d.held[i], sources)
	}
	m.flush(func(c *cell) bool { return !slices.Contains(kept, c.location) })
	for i, source := range sources {
		for j := range fields[i] {
			fields[i][j] = m.real(fields[i][j])
		}
		if source != nil && (source.op != object || slices.Index(sources, source) < i) {
			m.real(source)
		}
	}
	for i, o := range l.objects {
		m.describeObject(d, o, sources[i], fields[i])
	}
	return d
}

func (m *merger) loadFields(ref *term, a access) (fields []*term) {
	m.guard(m.not(m.test(op.IsNil, ref)), a.guess)
	for _, leaf := range m.source.Leaves(ref.typ.Elem()) {
		fields = append(fields, m.load(m.leafAddress(ref, leaf), a))
	}
	return fields
}

// describeCell adds the terms of a cell that holds x.
func (m *merger) describeCell(d *description, c cellLayout, x *term, sources []*term) {
	if c.resliced {
		x = m.real(x)
		length := m.length(x)
		if m.isPrefix(x) {
			x = x.args[0]
		}
		m.place(length)
		d.add(c.location, nil, wholePart, x)
		d.add(c.location, nil, firstLeaf, length)
		return
	}
	if c.concrete == nil {
		d.add(c.location, nil, wholePart, m.real(x))
		return
	}
	if c.typed && c.index < 0 {
		m.describeLeaves(d, c.location, c.concrete, x)
	}
	if c.typed {
		return
	}
	for _, concrete := range c.unboxed() {
		flag, box, rest := m.takeBox(x, concrete)
		switch {
		case x.isConstant() && c.index < 0 && m.typeOf(x) == concrete:
			flag, box, rest = m.boolean(true), x, m.zero(x.typ)
		case box != nil && c.index >= 0 && (box.args[0] != sources[c.index] || x.op == either && x.args[1] != box):
			flag, box, rest = m.boolean(false), nil, x
		}
		d.add(c.location, concrete, flagPart, flag)
		if c.index < 0 {
			m.describeLeaves(d, c.location, concrete, box)
		}
		x = rest
	}
	d.add(c.location, c.concrete, wholePart, m.real(x))
}

// unboxed returns the types that a cell keeps unboxed.
func (c *cellLayout) unboxed() []*trace.Concrete {
	switch {
	case c.concrete == nil:
		return nil
	case c.second == nil || c.typed:
		return []*trace.Concrete{c.concrete}
	}
	return []*trace.Concrete{c.concrete, c.second}
}

// describeLeaves adds the leaves of a box that has no object, or zeros if it is nil.
func (m *merger) describeLeaves(d *description, at location, c *trace.Concrete, box *term) {
	for i, form := range m.unboxedLeaves(c) {
		leaf := m.zero(form.Type)
		if box != nil {
			leaf = m.unboxedLeaf(box, c, i)
			m.place(leaf)
		}
		d.add(at, c, firstLeaf+i, leaf)
	}
}

func (m *merger) describeObject(d *description, o objectLayout, source *term, fields []*term) {
	address := m.zero(o.concrete.Type)
	if source != nil && source.op != object {
		address = m.substitute(source)
	} else if source != nil && m.mayBeReal(source) {
		address = m.stateOf(source).address
	}
	d.add(o.owner, o.concrete, realPart, address)
	for i, leaf := range m.unboxedLeaves(o.concrete) {
		field := m.zero(leaf.Type)
		if source != nil {
			field = fields[i]
		}
		d.add(o.owner, o.concrete, firstLeaf+i, field)
	}
}

// assume sets the deferred stores and objects to those that the terms of a layout describe.
func (m *merger) assume(l *layout, terms []*term, paths []*description) {
	next := func() *term {
		x := terms[0]
		terms = terms[1:]
		return x
	}
	m.cells, m.objects, m.owns = m.room.cells.Room(len(l.cells)+2*len(l.objects)+4), nil, true
	objects := make([]*term, len(l.objects))
	for i, o := range l.objects {
		objects[i] = m.newObject(o.concrete.Type, 0, slot{location: o.owner, concrete: o.concrete})
	}
	for i, c := range l.cells {
		var flags, boxes [2]*term
		unboxed := c.unboxed()
		for k, concrete := range unboxed {
			flags[k] = m.boolean(true)
			if !c.typed {
				flags[k] = next()
			}
			boxes[k] = m.assumeBox(concrete, c.index, objects, next)
			for _, d := range paths {
				if _, source, _ := m.takeBox(d.held[i], concrete); source != nil {
					boxes[k].weight = max(boxes[k].weight, source.weight)
				}
			}
		}
		if !c.typed {
			c.value = next()
		}
		if c.resliced {
			c.value = m.reslice(c.value.typ, c.value, m.zero(core.I64), next(), m.capacity(c.value))
		}
		for k := len(unboxed) - 1; k >= 0; k-- {
			c.value = m.either(flags[k], boxes[k], c.value)
		}
		if c.value.op == either {
			o := origin{mergedCell: mergedCell{l.node, c.location}, sources: m.room.terms.Room(len(paths))}
			for _, d := range paths {
				o.sources = append(o.sources, d.held[i])
			}
			m.origins[c.value] = append(m.origins[c.value], o)
		}
		c.recent = false
		m.cells = append(m.cells, c.cell)
	}
	for i, o := range l.objects {
		if address := next(); address != m.zero(address.typ) {
			m.objects = append(m.objects, objectState{object: objects[i], address: address})
		}
		for _, leaf := range m.unboxedLeaves(o.concrete) {
			address := m.leafAddress(objects[i], leaf)
			m.cells = append(m.cells, cell{location: m.locate(address), address: address, value: next(), class: m.classes.of(address)})
		}
	}
	m.collect()
}

// assumeBox returns the box of one of some objects, or for a negative index that of the next terms.
func (m *merger) assumeBox(c *trace.Concrete, index int, objects []*term, next func() *term) *term {
	leaves := make([]*term, 0, maxUnboxedLeaves)
	if index >= 0 {
		leaves = append(leaves, objects[index])
	}
	for j := 0; index < 0 && j < len(m.unboxedLeaves(c)); j++ {
		leaves = append(leaves, next())
	}
	if isTagged(c) {
		leaves = append(leaves[:0], m.intern(operation{op: trace.Tagged, typ: leaves[1].typ}, leaves...))
	}
	return m.intern(operation{op: op.Box, typ: c.In, concrete: c}, leaves...)
}
