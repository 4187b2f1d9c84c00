package region

import (
	"cmp"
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
// If a third path has the box of another type, such as a float, that gets a flag and fields too.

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
	second   *trace.Concrete // another, or nil; neither has an object then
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
			if second := m.secondBox(c.value, form); known && second != nil {
				form.second, added = second, true
				boxes[c.location] = form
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
			form.second = cmp.Or(form.second, m.secondBox(c.value, form))
			boxes[c.location], owners[box] = form, form.owner
		}
	}
	return added
}

// secondBox returns the type of a box in x that a form lacks and has room for, or nil.
func (m *merger) secondBox(x *term, form boxLayout) *trace.Concrete {
	if form.concrete == nil || form.second != nil || hasObject(form.concrete) {
		return nil
	}
	for _, box, other := m.unboxable(x); box != nil; _, box, other = m.unboxable(other) {
		if box.concrete != form.concrete && !hasObject(box.concrete) {
			return box.concrete
		}
	}
	return nil
}

// takeBox splits x into a box of type c, if flag holds, and all else that it may be. If it is never such a box, box is nil.
// Of the flags in a chain of eithers, one holds at most.
func (m *merger) takeBox(x *term, c *trace.Concrete) (flag, box, rest *term) {
	flag, box, other := m.unboxable(x)
	switch {
	case box == nil:
		return m.boolean(false), nil, x
	case box.concrete == c:
		return flag, box, other
	}
	innerFlag, inner, rest := m.takeBox(other, c)
	return innerFlag, inner, m.either(flag, box, rest)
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
