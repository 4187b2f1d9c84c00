package region

import (
	"strconv"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// A state says how memory, as the VM must see it, differs from real memory at one point.
// Its lists may be shared with other states, so they are replaced and not changed, unless it owns them.
type state struct {
	cells    []cell        // the deferred stores, no two of which overlap, and the fields of virtual objects
	objects  []objectState // of the virtual objects that are real, or may be
	mapWrite []*term       // the changes to maps that wait for the end of the iteration
	// Real memory has a new version after each store to it, by class; a class with none has that of epoch.
	versions           []*term
	epoch              *term
	owns, ownsVersions bool
}

// share returns a copy of the state.
func (st *state) share() state {
	st.owns, st.ownsVersions = false, false
	return *st
}

// own makes the list of cells the state's own to change.
func (m *memory) own() {
	if !m.owns {
		m.cells, m.owns = m.room.cells.Clone(m.cells, 4), true
	}
}

// A cell is a leaf of memory and what it holds.
type cell struct {
	location
	address, value *term
	class          *class
	origin         *trace.Op // a store to it, for its samples
	recent         bool      // whether that store lies after the last merge
}

// A location is an address in a form that shows which others it cannot overlap: those of its group at another offset.
type location struct {
	*group
	offset int64
}

// A group is the memory behind one ref, or the elements of one view at constant distances from one index.
type group struct {
	base    *term
	indexed bool
	index   *term // nil for element 0
}

// locate returns the location of an address. That of &stack[sp+2].kind is in the group of stack and sp.
func (ts *terms) locate(address *term) location {
	if address.location.group != nil {
		return address.location
	}
	var offset int64
	at := address
	for at.op == op.Field {
		offset += at.args[0].typ.Elem().Offset(int(at.imm))
		at = at.args[0]
	}
	g := group{base: at}
	if at.op == op.Index {
		symbol, i := at.args[1].affine()
		g, offset = group{at.args[0], true, symbol}, offset+i*at.typ.Elem().Size()
	}
	if ts.groups[g] == nil {
		ts.groups[g] = new(g)
	}
	address.location = location{ts.groups[g], offset}
	return address.location
}

// element returns the address of the element that an address of an indexed location lies in.
func element(address *term) *term {
	for address.op == op.Field {
		address = address.args[0]
	}
	return address
}

// objectOf returns the virtual object that an address or a view points into.
func objectOf(address *term) *term {
	for address.op != object {
		address = address.args[0]
	}
	return address
}

func (st *state) find(l location) int {
	for i := range st.cells {
		if c := &st.cells[i]; c.offset == l.offset && c.group == l.group {
			return i
		}
	}
	return -1
}

func (m *memory) put(c cell) {
	i := m.find(c.location)
	if i >= 0 && m.cells[i] == c {
		return
	}
	m.own()
	if i >= 0 {
		m.cells[i] = c
	} else if len(m.cells) < cap(m.cells) {
		m.cells = append(m.cells, c)
	} else {
		m.cells = append(m.room.cells.Clone(m.cells, 8), c)
	}
}

// take removes the cells that are wanted, and returns them.
func (m *memory) take(wanted func(*cell) bool) (taken []cell) {
	for i := 0; i < len(m.cells); i++ {
		if wanted(&m.cells[i]) {
			if taken == nil {
				m.own()
				taken = m.room.cells.Room(min(len(m.cells)-i, 8))
			}
			taken = append(taken, m.cells[i])
		} else if len(taken) > 0 {
			m.cells[i-len(taken)] = m.cells[i]
		}
	}
	m.cells = m.cells[:len(m.cells)-len(taken)]
	return taken
}

func (st *state) version(c *class) *term {
	if c.index < len(st.versions) && st.versions[c.index] != nil {
		return st.versions[c.index]
	}
	return st.epoch
}

func (m *memory) setVersion(c *class, v *term) {
	if !m.ownsVersions || c.index >= len(m.versions) {
		m.versions, m.ownsVersions = m.room.terms.Clone(m.versions, len(m.classes.all)-len(m.versions)), true
		for len(m.versions) < len(m.classes.all) {
			m.versions = append(m.versions, nil)
		}
	}
	m.versions[c.index] = v
}

// A class is a set of leaves that Go's types keep apart from those of other classes: the
// fields of one name and offset, the elements of one kind, or the entries of a map for one key.
type class struct {
	index  int
	family *family
	// elements says that it is of the elements of arrays, where VMs keep their guests' values.
	elements bool
	// stored says that the region stores to it, and steady that a pass has relied on its not doing so.
	stored, steady bool
}

// A family is the classes of one kind of leaf, or of one type of map.
type family struct {
	// An access through a plain pointer, or by a key that is not constant, may be to any class of the family.
	// It has the class unknown. The version of whole changes with that of every class.
	unknown, whole *class
}

func (c *class) overlaps(d *class) bool {
	return c == d || c.family == d.family && (c == c.family.unknown || d == c.family.unknown)
}

// classes is the table of classes.
type classes struct {
	source   *trace.Source
	all      []*class
	families map[string]*family
	named    map[className]*class
	// atomics has a new version wherever another goroutine's store must be noticed.
	atomics *class
}

type className struct {
	family *family
	name   string
}

func newClasses(source *trace.Source) *classes {
	cs := &classes{source: source, families: map[string]*family{}, named: map[className]*class{}}
	cs.atomics = cs.family("atomics").unknown
	return cs
}

func (cs *classes) newClass(f *family) *class {
	cs.all = append(cs.all, &class{index: len(cs.all), family: f})
	return cs.all[len(cs.all)-1]
}

func (cs *classes) family(name string) *family {
	f := cs.families[name]
	if f == nil {
		f = new(family)
		f.unknown, f.whole, cs.families[name] = cs.newClass(f), cs.newClass(f), f
	}
	return f
}

func (cs *classes) class(f *family, name string) *class {
	c := cs.named[className{f, name}]
	if c == nil {
		c = cs.newClass(f)
		cs.named[className{f, name}] = c
	}
	return c
}

// of returns the class of the leaf at an address. All scalars are one family, since package unsafe is often used to see bytes as numbers.
func (cs *classes) of(address *term) *class {
	c := address.class
	if c != nil {
		return c
	}
	kind := address.typ.Elem().Kind()
	if kind.IsScalar() {
		kind = op.I64
	}
	f := cs.family(kind.String())
	switch address.op {
	case op.Field:
		record, i := address.args[0].typ.Elem(), int(address.imm)
		c = cs.class(f, record.Field(i).Name+"@"+strconv.FormatInt(record.Offset(i), 10))
	case op.Index:
		c = cs.class(f, "[]")
		c.elements = true
	default:
		c = f.unknown
	}
	address.class = c
	return c
}

// ofVariable gives its class to the address of a package-level variable, which is no field or element.
func (cs *classes) ofVariable(address *term) {
	if address.class == nil {
		address.class = cs.class(cs.of(address).family, "variable")
	}
}

// ofEntry returns the class of a map's entry for a key.
func (cs *classes) ofEntry(mapType *core.Type, key []*term) *class {
	f := cs.family("map " + mapType.Name())
	if len(key) == 1 && key[0].isConstant() {
		if text, ok := cs.source.KeyText(key[0].typ, key[0].words); ok {
			return cs.class(f, text)
		}
	}
	return f.unknown
}

// ofShape returns the class that has a new version whenever a map of some type may have gained or lost a key.
func (cs *classes) ofShape(mapType *core.Type) *class {
	return cs.family("keys of " + mapType.Name()).unknown
}
