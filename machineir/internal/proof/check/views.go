package check

// A view in memory is two or three words that are valid only together, and the code loads and stores them
// one by one. Loads of one cell give words of one valid value for as long as no store may have changed the cell.
// Stores to one cell must come in a row, and leave a valid value before anything else can look at it.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/collector"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// cells follows the loads and stores of views, interfaces and refs.
type cells struct {
	*router
	state
	open    *openView
	headers map[headerKey]*header
}

// state is what has happened to memory and to the context on every path to a point.
type state struct {
	writes   *write
	transfer *transfer
}

// effects is a set of what code may change.
type effects uint8

const (
	viewsChange effects = 1 << iota
	transferChanges
	allEffects = viewsChange | transferChanges
)

func (s *state) forget(e effects) {
	if e&viewsChange != 0 {
		s.writes = new(write)
	}
	if e&transferChanges != 0 {
		s.transfer = nil
	}
}

func (s *state) meet(other state) {
	if s.writes != other.writes {
		s.forget(viewsChange)
	}
	if s.transfer != other.transfer {
		s.forget(transferChanges)
	}
}

// changesViews reports whether an instruction is a store that says that it may change a view. Of the stores to one, some must.
func changesViews(f *mir.Func, in *mir.Instr) bool {
	return in.Type == mir.Void && (in.Memory == mir.ViewWord || in.Memory == mir.Pointers || in.Op == mir.Store && f.Type(in.Args[1]) == mir.Ptr)
}

// An address names a cell.
type address struct {
	cell   *core.Type
	in     *Region // as an instruction made it
	offset form    // wrapped
}

func (a *address) same(b *address) bool {
	return a.cell == b.cell && a.in == b.in && a.offset.Equal(b.offset)
}

// apart reports whether two addresses are sure to name different cells.
func (a *address) apart(b *address) bool {
	if a.in == b.in && a.offset.Parallel(b.offset) {
		return !a.offset.Equal(b.offset)
	}
	return a.cell.Kind() != b.cell.Kind() || a.in != b.in && a.in.InFrame && b.in.InFrame ||
		a.cell.Kind() != op.Interface && a.cell.Elem().Size() != b.cell.Elem().Size()
}

// A write is a change to one cell of several words or, if it names none, to any.
type write struct {
	address
	before *write
	stored view
}

// A header is the value that a cell has between two writes.
type header struct {
	address
	view
	valid logic.Span
}

type headerKey struct {
	in     *Region
	since  *write
	offset uint64
}

// maxSkips bounds the search for the latest write to a cell.
const maxSkips = 16

// contents returns the value that a cell has here.
func (c *cells) contents(a address) view {
	since := c.writes
	for i := 0; i < maxSkips && since.cell != nil && since.apart(&a); i++ {
		since = since.before
	}
	key := headerKey{a.in, since, a.offset.Hash() + uint64(a.offset.Constant().Low())}
	if h := c.headers[key]; h != nil && h.same(&a) && h.valid.Has(c.at) {
		return h.view
	}
	h := &header{a, c.received(a.cell), c.here()}
	if c.headers == nil {
		c.headers = map[headerKey]*header{}
	}
	c.headers[key] = h
	if since.same(&a) {
		c.assertEqual(h.length, since.stored.length, c.here())
		c.assertEqual(h.capacity, since.stored.capacity, c.here())
	}
	return h.view
}

// locate requires that a pointer is to a word of a cell, and returns the cell and which word it is.
func (c *cells) locate(p Pointer, r Route, stores bool) (a address, word int64, ok bool) {
	at := c.follow(p, r)
	if stores {
		c.requireWritable(at)
	}
	if at.Layout.Cell != nil {
		index, rest := c.theory.Split(at.Offset, at.Layout.Size)
		if k, known := rest.Int64(); known && k%8 == 0 && 0 <= k && k < at.Layout.Size {
			c.requireInitialized(at)
			c.requireElements(index, at.Size, linear.Const(1))
			return address{at.Layout.Cell, p.Region, c.theory.Wrapped(p.Offset.Plus(-k), 64)}, k / 8, true
		}
	}
	c.forbid(fault.Pointer)
	return a, 0, false
}

// pointerWord returns which word of a cell is the pointer.
func pointerWord(cell *core.Type) int64 {
	if cell.Kind() == op.Interface {
		return 1
	}
	return 0
}

func (c *cells) loadCell(v mir.Value, p Pointer, r Route) {
	a, word, ok := c.locate(p, r, false)
	isPointer := c.f.Type(v) == mir.Ptr
	if ok && isPointer && word != pointerWord(a.cell) {
		c.forbid(fault.Pointer)
	}
	switch {
	case isPointer && (!ok || c.isOldValue(v)):
		c.setPointer(v, c.unknownPointer())
	case !ok || !isPointer && word == pointerWord(a.cell):
	case a.cell.Size() == 8:
		c.setPointer(v, c.received(a.cell).pointer)
	default:
		if c.open != nil && !c.open.apart(&a) {
			c.closeView()
		}
		if h := c.contents(a); isPointer {
			c.setPointer(v, h.pointer)
		} else if word == 2 {
			c.setWord(v, h.capacity)
		} else {
			c.setWord(v, h.length)
		}
	}
}

// An openView is a cell of which some words have been stored.
type openView struct {
	address
	words    [3]mir.Value
	declared bool // whether any of the stores changesViews
}

func (c *cells) storeCell(p Pointer, in *mir.Instr, r Route) {
	a, word, ok := c.locate(p, r, true)
	if !ok {
		return
	}
	want := mir.I64
	if word == pointerWord(a.cell) {
		want = mir.Ptr
	}
	if c.f.Type(in.Args[1]) != want {
		c.forbid(fault.Pointer)
		return
	}
	if a.cell.Size() == 8 {
		c.requireValid(a.cell, view{pointer: c.pointer(in.Args[1])})
		return
	}
	if c.open != nil && !c.open.same(&a) {
		c.closeView()
	}
	if c.open == nil {
		c.open = &openView{address: a}
	}
	c.open.words[word], c.open.declared = in.Args[1], c.open.declared || changesViews(c.f, in)
}

// closeView requires that the cell which has been stored to holds a valid value.
func (c *cells) closeView() {
	o := c.open
	if o == nil {
		return
	}
	c.open = nil
	if !o.declared {
		c.forbid(fault.Pointer)
	}
	var v view
	for i, x := range o.words[:o.cell.Size()/8] {
		word := int64(i)
		var kept view
		if x == mir.NoValue {
			kept = c.contents(o.address)
		} else if word == pointerWord(o.cell) {
			kept.pointer = c.pointer(x)
		} else {
			kept.length, kept.capacity = c.signed(x), c.signed(x)
		}
		v.take(o.cell, word, kept)
	}
	c.requireValid(o.cell, v)
	c.writes = &write{o.address, c.writes, v}
}

// take copies one word from another view.
func (v *view) take(cell *core.Type, word int64, from view) {
	switch {
	case word == pointerWord(cell):
		v.pointer = from.pointer
	case word == 2:
		v.capacity = from.capacity
	case cell.Kind() == op.Span || cell.Kind() == op.String:
		v.length, v.capacity = from.length, from.length
	default:
		v.length = from.length
	}
}

func (c *cells) requireWritable(p Pointer) {
	if p.Access != Writable && !p.Layout.IsInterface() {
		c.forbid(fault.ReadOnly)
	}
}

// isOldValue reports whether a load only feeds the collector's log.
func (c *cells) isOldValue(v mir.Value) bool { return c.role(v) == collector.OldValue }
