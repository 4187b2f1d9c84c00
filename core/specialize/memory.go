package specialize

// Memory is written through. Every store is drafted, and the state only
// remembers what cells are known to hold, so forgetting is always safe. A store
// to scratch survives into the residual function only if something there reads
// its bytes; a store to borrowed memory always does.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
)

type objectKind uint8

const (
	constantData objectKind = iota
	scratch
	borrowed // memory behind a parameter; it may overlap any other that is borrowed
)

// borrowedWindow is how many elements of a borrowed sequence can be remembered.
const borrowedWindow = 4096

// An object is a region of memory that the specializer can name.
type object struct {
	id       int32
	kind     objectKind
	typ      *core.Type // a borrowed sequence counts as an array of borrowedWindow elements
	image    int        // the index of the data that it starts as, or -1
	depth    int32      // of the frame that owns scratch; -1 if it outlasts them all
	granule  uint8      // log2 of its smallest atom
	shift    uint8      // of its root page
	code     bool       // whether opcodes are read from it
	keyCells []atom     // the cells that tell versions apart
	frames   *frameArray
	self     *node // the parameter that a borrowed object lies behind, if any

	// For writing the residual function.
	reads       []span
	stores      []*instr // not yet known to be read
	allocations []*instr
	value       core.Value // 1 + the ref to it
}

func (s *specializer) newObject(kind objectKind, t *core.Type) *object {
	l := s.layoutOf(t)
	obj := &object{id: s.newID(), kind: kind, typ: t, image: -1, depth: -1, granule: l.granule, keyCells: l.keyCells}
	if kind != constantData {
		obj.frames = l.frames
	}
	for t.Size()>>obj.granule > pageSize<<obj.shift {
		obj.shift += pageBits
	}
	return obj
}

func (obj *object) whole() span { return span{0, obj.typ.Size()} }

// cellRange converts bytes to cell indexes.
func (obj *object) cellRange(s span) (lo, hi int64) {
	return s.lo >> obj.granule, (min(s.hi, obj.typ.Size()) + 1<<obj.granule - 1) >> obj.granule
}

// contents is what a state knows of one object.
type contents struct {
	obj  *object
	root *page
	// A view of stored has been written to memory, and one of escaped may be any dynamic view.
	stored, escaped span
	inUse           int64 // how many of its frames are
}

// memory is what a state knows of all objects, in order of id. Of an object
// that is absent it knows nothing; a borrowed one that is present is not nil.
type memory struct {
	objects []contents
	owner   int32
	top     *topFrame
	tests   int // how many counters of frames the path has tested since it left a version
}

func (m *memory) find(obj *object) (int, bool) {
	return slices.BinarySearchFunc(m.objects, obj.id, func(c contents, id int32) int { return cmp.Compare(c.obj.id, id) })
}

// cell returns the cell at an offset: nil if it is initial, or unknownCell.
func (m *memory) cell(obj *object, offset int64) *node {
	if obj.kind == constantData {
		return nil
	}
	if i, ok := m.find(obj); ok && offset < obj.typ.Size() {
		return m.objects[i].root.get(obj.shift, offset>>obj.granule)
	}
	return unknownCell
}

func (m *memory) untouched(obj *object, s span) bool {
	i, ok := m.find(obj)
	lo, hi := obj.cellRange(s)
	return obj.kind == constantData || ok && obj.kind == scratch && m.objects[i].root.untouched(obj.shift, lo, hi)
}

// edit returns the contents of an object, which may be changed until the next snapshot.
func (m *memory) edit(token int32, obj *object) *contents {
	if m.owner != token {
		m.objects, m.owner = slices.Clone(m.objects), token
	}
	i, ok := m.find(obj)
	if !ok {
		m.objects = slices.Insert(m.objects, i, contents{obj: obj, root: unknownPage, escaped: obj.whole()})
	}
	return &m.objects[i]
}

func (m *memory) set(token int32, obj *object, offset int64, n *node) {
	m.spoil(obj, span{offset, offset + 1})
	if offset < obj.typ.Size() {
		c := m.edit(token, obj)
		c.root = c.root.set(token, obj.shift, offset>>obj.granule, n)
		if obj.frames != nil {
			c.touch(offset)
		}
	}
}

func (m *memory) fill(token int32, obj *object, s span, with *page) {
	m.spoil(obj, s)
	if lo, hi := obj.cellRange(s); lo < hi {
		c := m.edit(token, obj)
		c.root = c.root.fill(token, obj.shift, lo, hi, with)
	}
}

// release drops the scratch of the frames from depth on.
func (m *memory) release(depth int32) {
	if m.top != nil && m.top.obj.depth >= depth {
		m.top = nil
	}
	dead := func(c contents) bool { return c.obj.depth >= depth }
	if slices.ContainsFunc(m.objects, dead) {
		m.objects, m.owner = slices.DeleteFunc(slices.Clone(m.objects), dead), 0
	}
}

// known returns the value of an atom in memory, or nil. It may be left from an earlier version.
func (u *unit) known(m *memory, obj *object, offset int64, t *core.Type) *node {
	switch n := m.cell(obj, offset); n {
	case nil:
		return u.initial(obj, offset, t)
	case unknownCell:
		return nil
	default:
		return n
	}
}

func (u *unit) forget(obj *object, s span) { u.mem.fill(u.token, obj, s, unknownPage) }

// escape records that the views in n are about to lose their places.
func (u *unit) escape(n *node) { u.expose(n, func(c *contents) *span { return &c.escaped }) }

// deposit records that the views in n are being written to scratch.
func (u *unit) deposit(n *node) { u.expose(n, func(c *contents) *span { return &c.stored }) }

func (u *unit) expose(n *node, which func(*contents) *span) {
	if !n.typ.HasViews() {
		return
	}
	n.eachLeaf(func(leaf *node) {
		if obj := leaf.object(); obj != nil && obj.kind == scratch {
			s := which(u.mem.edit(u.token, obj))
			*s = s.hull(leaf.at.span)
		}
	})
}

// publish lets every view in memory escape, before residual code loads some.
func (u *unit) publish() {
	for _, c := range u.mem.objects {
		if all := c.escaped.hull(c.stored); all != c.escaped {
			u.mem.edit(u.token, c.obj).escaped = all
		}
	}
}

// clobber forgets what a write through the dynamic view to, or through any view
// if it is nil, may change in objects other than its own.
func (u *unit) clobber(to *node) {
	var own *object
	if to != nil {
		own = to.object()
	}
	for i := range u.mem.objects {
		c := u.mem.objects[i]
		reach := c.escaped
		if c.obj == own || c.root == unknownPage && u.mem.top == nil || reach.empty() || c.obj.kind == scratch && own != nil {
			continue
		}
		if to == nil || !u.sparesFields(to, c.obj.typ) {
			u.forget(c.obj, reach)
			continue
		}
		for _, array := range u.layoutOf(c.obj.typ).arrays {
			u.forget(c.obj, span{max(array.lo, reach.lo), min(array.hi, reach.hi)})
		}
	}
}
