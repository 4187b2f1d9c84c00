package partial

// Memory is written through. Every store is drafted, and the state only
// remembers what cells are known to hold, so forgetting is always safe. A store
// to scratch survives into the residual function only if something there reads
// its bytes; a store to borrowed memory always does. In
//
//	stack[0] = x; stack[1] = 2; y = stack[0] + stack[1]
//
// both loads are answered from the cells, y = x + 2 is all that is needed, and the
// stores and the stack itself are dropped. With stack[i] for a dynamic i, they stay.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// ObjectKind says where an object lies.
type ObjectKind uint8

const (
	ConstantData ObjectKind = iota
	Scratch
	Borrowed // memory behind a parameter; it may overlap any other that is borrowed
)

// borrowedWindow is how many elements of a borrowed sequence can be remembered: four levels of pages.
const borrowedWindow = 4096

// An Object is a region of memory that the specializer can name.
type Object struct {
	ID       int32
	Name     string // of the variable, for the report
	Kind     ObjectKind
	Type     *core.Type      // a borrowed sequence counts as an array of borrowedWindow elements
	Image    int             // the index of the data that it starts as, or -1
	depth    int32           // of the frame that owns scratch; negative if it outlasts them all
	granule  uint8           // log2 of its smallest atom
	shift    uint8           // of its root page
	Code     bool            // whether opcodes are read from it
	KeyCells []analysis.Atom // the cells that tell versions apart
	Frames   *analysis.FrameArray
	Self     *Value // the parameter that a borrowed object lies behind, if any
}

// Lasting reports whether the object is scratch that stands for an object of the heap.
func (obj *Object) Lasting() bool { return obj.depth < -1 }

// whole returns the span of all of the object.
func (obj *Object) whole() analysis.Span { return analysis.Span{Lo: 0, Hi: obj.Type.Size()} }

// cellRange converts bytes to cell indexes.
func (obj *Object) cellRange(s analysis.Span) (lo, hi int64) {
	return s.Lo >> obj.granule, (min(s.Hi, obj.Type.Size()) + 1<<obj.granule - 1) >> obj.granule
}

// Contents is what a state knows of one object.
type Contents struct {
	Object *Object
	root   *page
	// A view of stored has been written to memory, and one of escaped may be any dynamic view.
	Stored, Escaped analysis.Span
	InUse           int64 // how many of its frames are
}

// touch notes a write at an offset of an object that holds frames.
func (c *Contents) touch(offset int64) {
	if f := c.Object.Frames; f.HoldsCounter(offset) {
		c.InUse = (offset-f.Lo)/f.Stride + 1
	}
}

// Memory is what a state knows of all objects, in order of id. Of an object
// that is absent it knows nothing; a borrowed one that is present is not nil.
type Memory struct {
	Objects      []Contents
	owner        int32
	Top          *TopFrame
	CounterTests int // how many counters of frames the path has tested since it left a version
}

// Find returns the index of an object's contents, if they are present.
func (m *Memory) Find(obj *Object) (int, bool) {
	return slices.BinarySearchFunc(m.Objects, obj.ID, func(c Contents, id int32) int { return cmp.Compare(c.Object.ID, id) })
}

// Cell returns the cell at an offset: nil if it is initial, or UnknownCell.
func (m *Memory) Cell(obj *Object, offset int64) *Value {
	if obj.Kind == ConstantData {
		return nil
	}
	if i, ok := m.Find(obj); ok && offset < obj.Type.Size() {
		return m.Objects[i].root.get(obj.shift, offset>>obj.granule)
	}
	return UnknownCell
}

// Untouched reports whether part of an object still has its initial contents.
func (m *Memory) Untouched(obj *Object, s analysis.Span) bool {
	i, ok := m.Find(obj)
	lo, hi := obj.cellRange(s)
	return obj.Kind == ConstantData || ok && obj.Kind == Scratch && m.Objects[i].root.untouched(obj.shift, lo, hi)
}

// Edit returns the contents of an object, which may be changed until the next snapshot.
func (m *Memory) Edit(epoch int32, obj *Object) *Contents {
	if m.owner != epoch {
		m.Objects, m.owner = slices.Clone(m.Objects), epoch
	}
	i, ok := m.Find(obj)
	if !ok {
		m.Objects = slices.Insert(m.Objects, i, Contents{Object: obj, root: unknownPage, Escaped: obj.whole()})
	}
	return &m.Objects[i]
}

// Set records that the cell at an offset holds n.
func (m *Memory) Set(epoch int32, obj *Object, offset int64, n *Value) {
	m.forgetTopIn(obj, analysis.Span{Lo: offset, Hi: offset + 1})
	if offset < obj.Type.Size() {
		c := m.Edit(epoch, obj)
		c.root = c.root.set(epoch, obj.shift, offset>>obj.granule, n)
		if obj.Frames != nil {
			c.touch(offset)
		}
	}
}

func (m *Memory) fill(epoch int32, obj *Object, s analysis.Span, with *page) {
	m.forgetTopIn(obj, s)
	if lo, hi := obj.cellRange(s); lo < hi {
		c := m.Edit(epoch, obj)
		c.root = c.root.fill(epoch, obj.shift, lo, hi, with)
	}
}

// ZeroFill records that part of scratch that starts as zeros holds zeros again.
func (m *Memory) ZeroFill(epoch int32, obj *Object, s analysis.Span) { m.fill(epoch, obj, s, nil) }

// Reinitialize gives scratch its initial contents, with no view of it escaped.
func (m *Memory) Reinitialize(epoch int32, obj *Object) {
	m.forgetTopIn(obj, obj.whole())
	*m.Edit(epoch, obj) = Contents{Object: obj}
}

// Release drops the scratch of the frames from depth on.
func (m *Memory) Release(depth int32) {
	if m.Top != nil && m.Top.Object.depth >= depth {
		m.Top = nil
	}
	dead := func(c Contents) bool { return c.Object.depth >= depth }
	if slices.ContainsFunc(m.Objects, dead) {
		m.Objects, m.owner = slices.DeleteFunc(slices.Clone(m.Objects), dead), 0
	}
}

// Known returns the value of an atom in memory, or nil. It may be left from an earlier version.
func (sp *Space) Known(m *Memory, obj *Object, offset int64, t *core.Type) *Value {
	switch n := m.Cell(obj, offset); n {
	case nil:
		return sp.Initial(obj, offset, t)
	case UnknownCell:
		return nil
	default:
		return n
	}
}

// Forget makes part of an object unknown.
func (sp *Space) Forget(m *Memory, obj *Object, s analysis.Span) {
	m.fill(sp.Epoch, obj, s, unknownPage)
}
