package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// Where paths meet, their states must take one form, a layout. Each path describes its state as a list of
// terms in that form, and a term that differs between the paths becomes a block parameter.
//
// A cell that holds a virtual box on some path is kept unboxed. If one path has the virtual &Int{5} in it
// and the other has an interface value x from memory, the two lists are
//
//	flag   other   real   field
//	true   nil     nil    5
//	false  x       nil    0
//
// That costs nothing while the cell is dead, as most slots above a VM's stack pointer are. Once a later
// iteration tests its type, the cell is *typed*: each path guards that type, and only the last two columns remain.

// A layout is the form of the state at a merge.
type layout struct {
	node    *trace.Node
	cells   []cellLayout
	objects []objectLayout
}

type cellLayout struct {
	cell // but for its value
	boxLayout
	typed bool
	index int // of its object
}

// A boxLayout says how the value in a cell is taken apart.
type boxLayout struct {
	concrete *trace.Concrete // the type that is kept unboxed, or nil
	resliced bool            // instead, that the cell holds a slice, which is kept as an array and a length
	owner    location        // if that is a pointer, the cell that its object is named for
}

// An objectLayout is an object that several cells may share.
type objectLayout struct {
	boxLayout
	typed bool // whether one of those is typed
}

// A slot names one term of a layout's lists, or a class's version.
type slot struct {
	location
	concrete *trace.Concrete
	part     int
	class    *class
	typ      *core.Type
}

// The parts of a cell or object. Those from firstLeaf up are the leaves of what is kept unboxed.
const (
	wholePart = iota
	flagPart
	realPart
	firstLeaf
)

// maxUnboxedLeaves is the size of the largest value that goes through a merge unboxed.
const maxUnboxedLeaves = 3

// A merger joins paths.
type merger struct {
	*memory
	typed   map[mergedCell]bool
	origins map[*term][]origin // of each either that a merge has made in this pass
}

type mergedCell struct {
	node *trace.Node
	location
}

// An origin is a merged cell, with the values that the paths had in it.
type origin struct {
	mergedCell
	sources         []*term
	examined, mixed bool // what mayHold has found
}

// maxUncarried is how many cells may fail to go through a merge at run time before none is tried.
const maxUncarried = 2

// mayCarry reports whether nothing speaks against deferring a store through the merge at a position.
func (m *merger) mayCarry(n *trace.Node, c *cell) bool {
	return m.hints.refuted[mergeGuess(carried, n, c.location)] == 0 && (m.hints.uncarried[n] < maxUncarried || c.base.op == trace.State)
}

func mergeGuess(kind guessKind, n *trace.Node, l location) guess {
	return guess{kind: kind, site: site{node: n}, offset: l.offset}
}

// inspect returns an interface value in a form whose type can be tested. If the test expects
// one type, and a merge keeps the value unboxed as that, the next pass guards the type before the merge.
func (m *merger) inspect(x *term, expected *trace.Concrete) *term {
	if x.op != either {
		return x
	}
	result := x.args[1]
	if result.concrete != expected || !m.mayHold(x, expected) || !m.demandType(x) {
		result = m.real(x)
	}
	m.equate(m.block, x, result)
	m.place(result)
	return result
}

// mayHold reports false if some path is known to bring a value to x that is not of the type c.
func (m *merger) mayHold(x *term, c *trace.Concrete) bool {
	if x.op != either {
		return !x.isConstant() && x.op != op.Box || m.typeOf(x) == c
	}
	for i := range m.origins[x] {
		o := &m.origins[x][i]
		if !o.examined {
			o.examined = true
			o.mixed = m.hints.refuted[mergeGuess(unboxed, o.node, o.location)] > 0 ||
				slices.ContainsFunc(o.sources, func(source *term) bool { return !m.mayHold(source, x.args[1].concrete) })
		}
		if o.mixed {
			return false
		}
	}
	return x.args[1].concrete == c
}

// demandType makes typed the cells that x has come through, and reports whether another pass will therefore follow.
func (m *merger) demandType(x *term) bool {
	for _, o := range m.origins[x] {
		if !m.typed[o.mergedCell] {
			m.typed[o.mergedCell], m.changed = true, true
			for _, source := range o.sources {
				m.demandType(source)
			}
		}
	}
	return len(m.origins[x]) > 0 && m.changed
}

// unboxable splits an interface value that need not be boxed for real: it is box if flag holds. If it is none such, box is nil.
func (m *merger) unboxable(x *term) (flag, box, other *term) {
	if x.kind() != op.Interface {
		return nil, nil, nil
	}
	flag, box, other = m.boolean(true), x, m.zero(x.typ)
	if x.op == either {
		flag, box, other = x.args[0], x.args[1], x.args[2]
	}
	if box.op != op.Box {
		return nil, nil, nil
	}
	leaves := box.concrete.Leaves
	if box.concrete.Type.IsPointerShaped() && box.args[0].op != trace.Tagged {
		if box.args[0].op != object || box.concrete.Type.Kind() != op.Ref {
			return nil, nil, nil
		}
		leaves = m.source.Leaves(box.concrete.Type.Elem())
	}
	if len(leaves) > maxUnboxedLeaves {
		return nil, nil, nil
	}
	return flag, box, other
}

// proposeBoxes gives a form to each cell of a state that holds something unboxable and has none yet, and reports whether there was one.
// Cells that share an object in this state share it in the layout.
func (m *merger) proposeBoxes(boxes map[location]boxLayout, cells []cell) (added bool) {
	owners := map[*term]location{}
	for _, known := range [...]bool{true, false} {
		for _, c := range cells {
			_, box, _ := m.unboxable(c.value)
			form, has := boxes[c.location]
			if !has && !c.address.virtual && m.isPrefix(c.value) {
				boxes[c.location], added = boxLayout{resliced: true}, true
			}
			if box == nil || c.address.virtual || has != known || has && form.concrete != box.concrete {
				continue
			}
			if !has {
				form, added = boxLayout{concrete: box.concrete, owner: c.location}, true
			}
			if owner, shared := owners[box]; shared && !has && hasObject(box.concrete) {
				form.owner = owner
			}
			boxes[c.location], owners[box] = form, form.owner
		}
	}
	return added
}

// isPrefix reports whether x is a slice that differs from another only in its length, as a stack does after a push.
func (m *merger) isPrefix(x *term) bool {
	return x.op == op.Reslice && !x.virtual && x.kind() == op.Slice && x.args[0].typ == x.typ &&
		x.args[1] == m.zero(core.I64) && x.args[3] == m.capacity(x.args[0])
}

func (m *merger) newLayout(n *trace.Node, cells []cell, boxes map[location]boxLayout) *layout {
	l := &layout{node: n, cells: m.room.forms.Room(len(cells))}
	for _, c := range cells {
		form := cellLayout{cell: c, boxLayout: boxes[c.location], index: -1}
		form.typed = form.concrete != nil && m.typed[mergedCell{n, c.location}] && m.hints.refuted[mergeGuess(unboxed, n, c.location)] == 0
		if form.concrete != nil && hasObject(form.concrete) {
			form.index = slices.IndexFunc(l.objects, func(o objectLayout) bool { return o.boxLayout == form.boxLayout })
			if form.index >= 0 && form.typed && l.objects[form.index].typed {
				// Two typed cells need not hold one object on every path. The negative offset is no cell's.
				form.index, form.owner = -1, location{c.group, ^c.offset}
			}
			if form.index < 0 {
				form.index, l.objects = len(l.objects), append(l.objects, objectLayout{boxLayout: form.boxLayout})
			}
			l.objects[form.index].typed = l.objects[form.index].typed || form.typed
		}
		l.cells = append(l.cells, form)
	}
	return l
}

// hasObject reports whether the values of a concrete type point to an object that a merge may take apart.
func hasObject(c *trace.Concrete) bool { return c.Type.Kind() == op.Ref }

// unboxedLeaves returns the leaves that stand for a value of a concrete type.
func (m *merger) unboxedLeaves(c *trace.Concrete) []trace.Leaf {
	switch {
	case hasObject(c):
		return m.source.Leaves(c.Type.Elem())
	case isTagged(c):
		return []trace.Leaf{{Type: core.U64}, c.Leaves[0]}
	}
	return c.Leaves
}

// unboxedLeaf returns one of those leaves of a box that has no object.
func (m *merger) unboxedLeaf(box *term, c *trace.Concrete, i int) *term {
	if !isTagged(c) {
		return m.real(m.unbox(box, c, i))
	}
	bits, real := m.untag(m.unbox(box, c, 0))
	return [...]*term{bits, real}[i]
}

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
	flag, box, other := m.unboxable(x)
	if x.isConstant() && c.index < 0 && m.typeOf(x) == c.concrete || c.typed {
		flag, box, other = m.boolean(true), x, m.zero(x.typ)
	} else if box == nil || box.concrete != c.concrete || c.index >= 0 && box.args[0] != sources[c.index] {
		flag, box, other = m.boolean(false), nil, m.real(x)
	}
	if !c.typed {
		d.add(c.location, c.concrete, flagPart, flag)
		d.add(c.location, c.concrete, wholePart, other)
	}
	if c.index >= 0 {
		return
	}
	for i, form := range m.unboxedLeaves(c.concrete) {
		leaf := m.zero(form.Type)
		if box != nil {
			leaf = m.unboxedLeaf(box, c.concrete, i)
			m.place(leaf)
		}
		d.add(c.location, c.concrete, firstLeaf+i, leaf)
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
		flag := m.boolean(true)
		if c.concrete != nil && !c.typed {
			flag = next()
		}
		if !c.typed {
			c.value = next()
		}
		if c.resliced {
			c.value = m.reslice(c.value.typ, c.value, m.zero(core.I64), next(), m.capacity(c.value))
		}
		if c.concrete != nil {
			leaves := make([]*term, 0, maxUnboxedLeaves)
			if c.index >= 0 {
				leaves = append(leaves, objects[c.index])
			}
			for j := 0; c.index < 0 && j < len(m.unboxedLeaves(c.concrete)); j++ {
				leaves = append(leaves, next())
			}
			if isTagged(c.concrete) {
				leaves = append(leaves[:0], m.intern(operation{op: trace.Tagged, typ: leaves[1].typ}, leaves...))
			}
			box := m.intern(operation{op: op.Box, typ: c.concrete.In, concrete: c.concrete}, leaves...)
			for _, d := range paths {
				if _, source, _ := m.unboxable(d.held[i]); source != nil && source.concrete == c.concrete {
					box.weight = max(box.weight, source.weight)
				}
			}
			c.value = m.either(flag, box, c.value)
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

// newParam adds a parameter to the current block.
func (m *merger) newParam(id slot, l *layout) *term {
	guest := id.concrete != nil || slices.ContainsFunc(l.cells, func(c cellLayout) bool { return c.location == id.location && c.class.elements })
	p := m.fresh(operation{op: param, typ: id.typ, guest: guest}, id)
	m.block.params = append(m.block.params, p)
	return p
}

// join merges the paths that lead to a position, and reports whether any gets there.
func (m *merger) join(n *trace.Node, arrivals []arrival) bool {
	if len(arrivals) == 1 {
		m.resume(arrivals[0])
		return true
	}
	l, refutations := m.chooseLayout(n, arrivals, dominator(arrivals)), m.refutations
	var paths []*description
	var ends []arrival
	for _, a := range arrivals {
		m.resume(a)
		attempt(func() {
			paths = append(paths, m.describe(l))
			ends = append(ends, arrival{m.cursor, m.share()})
		})
		if m.refutations != refutations { // This pass is in vain, but it goes on as the next will.
			return m.join(n, arrivals)
		}
	}
	if len(ends) == 0 {
		return false
	}
	merged := m.newBlock(dominator(ends))
	m.moveTo(cursor{block: merged, checkpoint: ends[0].checkpoint, loop: m.loop, node: n, site: site{node: n}})
	terms, args := slices.Clone(paths[0].terms), make([][]*term, len(paths))
	for k, x := range terms {
		if slices.ContainsFunc(paths, func(d *description) bool { return d.terms[k] != x }) || !m.computable(x) {
			terms[k] = m.newParam(paths[0].slots[k], l)
			for i, d := range paths {
				args[i] = append(args[i], d.terms[k])
			}
		}
	}
	for i, end := range ends {
		end.block.edges = append(end.block.edges[:0], jump{merged, args[i], end.weight})
		m.weight += end.weight
		if end.checkpoint != m.checkpoint {
			m.checkpoint = nil
		}
	}
	m.joinVersions(ends)
	m.assume(l, terms, paths)
	return true
}

func dominator(arrivals []arrival) *block {
	above := arrivals[0].block
	for _, a := range arrivals {
		above = commonAncestor(above, a.block)
	}
	return above
}

// computable reports whether a term that every path has can be used in the current block.
func (m *merger) computable(x *term) bool { return m.available(x, m.block) }

// chooseLayout carries each deferred store whose address all the paths can compute, unless only rare paths have deferred it.
func (m *merger) chooseLayout(n *trace.Node, arrivals []arrival, above *block) *layout {
	arrivals = slices.Clone(arrivals)
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return b.weight - a.weight })
	m.enter(above)
	cells := m.room.cells.Room(len(arrivals[0].cells) + 8)
	boxes := map[location]boxLayout{}
	for _, a := range arrivals {
		for _, c := range a.cells {
			if !c.address.virtual && !slices.ContainsFunc(cells, func(d cell) bool { return d.location == c.location }) &&
				m.available(c.address, above) && m.mayCarry(n, &c) && isWorthCarrying(c, arrivals) {
				cells = append(cells, c)
			}
		}
		m.proposeBoxes(boxes, a.cells)
	}
	return m.newLayout(n, cells, boxes)
}

// isWorthCarrying reports whether a deferred store is not merely that of a rare path that joins one from a call to Go.
func isWorthCarrying(c cell, arrivals []arrival) bool {
	deferring, calling := 0, 0
	var epoch *term
	for _, a := range arrivals {
		if a.find(c.location) >= 0 {
			deferring, epoch = deferring+a.weight, a.epoch
		}
	}
	for _, a := range arrivals {
		if a.epoch != epoch && a.find(c.location) < 0 {
			calling += a.weight
		}
	}
	return deferring >= calling
}

// joinVersions gives a new version to each class that the paths have different ones of.
func (m *merger) joinVersions(ends []arrival) {
	m.state = state{versions: ends[0].versions, epoch: ends[0].epoch}
	if slices.ContainsFunc(ends, func(a arrival) bool { return a.epoch != m.epoch }) {
		m.forget()
		return
	}
	for _, c := range m.classes.all {
		if slices.ContainsFunc(ends, func(a arrival) bool { return a.version(c) != ends[0].version(c) }) {
			m.setVersion(c, m.newVersion(c))
		}
	}
}
