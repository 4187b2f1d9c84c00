// Package layout describes memory as the proof of safety sees it: where the pointers lie, and what they point to. It is trusted.
package layout

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Layout is that of an element of a region. Layouts are equal only if they are the same. There are four sorts:
//
//   - the byte, of which all memory without pointers is made;
//   - a cell, which is one view, interface or opaque value;
//   - a struct that holds pointers, which has members;
//   - a handle, which has no size: what an opaque value or the data word of an interface points to.
type Layout struct {
	Size    int64
	Members []Member   // in order of offset
	Cell    *core.Type // the type of a cell
	Handle  *core.Type // the type that points to a handle
}

// A Run is a number of elements.
type Run struct {
	Layout *Layout
	Count  int64
}

// Bytes returns the size of the run.
func (r Run) Bytes() int64 { return r.Count * r.Layout.Size }

// A Member is a run in a struct.
type Member struct {
	Offset int64
	Run
}

// IsInterface reports whether the layout is the handle of an interface.
func (l *Layout) IsInterface() bool { return l.Handle != nil && l.Handle.Kind() == op.Interface }

// A Table makes the layouts of one program.
type Table struct {
	Byte    *Layout
	runs    map[*core.Type]Run
	alike   map[likeness][]*core.Type // the types in runs, but for equal ones
	handles map[*Layout]*Layout
}

// A likeness is the same for equal types.
type likeness struct {
	kind op.Kind
	size int64
	name string
}

// NewTable returns a table that has only the byte.
func NewTable() *Table { return &Table{Byte: &Layout{Size: 1}} }

// Of returns the elements that make up a value of a type.
func (t *Table) Of(typ *core.Type) Run {
	if !typ.HasPointers() {
		return Run{t.Byte, typ.Size()}
	}
	run, known := t.runs[typ]
	if known {
		return run
	}
	if t.runs == nil {
		t.runs, t.alike, t.handles = map[*core.Type]Run{}, map[likeness][]*core.Type{}, map[*Layout]*Layout{}
	}
	like := likeness{typ.Kind(), typ.Size(), typ.Name()}
	if typ.Elem() != nil && typ.Elem().Kind() == op.Record {
		like.name = typ.Elem().Name()
	}
	for _, other := range t.alike[like] {
		if typ.Equal(other) {
			t.runs[typ] = t.runs[other]
			return t.runs[other]
		}
	}
	run = t.build(typ)
	t.runs[typ], t.alike[like] = run, append(t.alike[like], typ)
	return run
}

func (t *Table) build(typ *core.Type) Run {
	switch typ.Kind() {
	case op.Array:
		elem := t.Of(typ.Elem())
		return Run{elem.Layout, elem.Count * int64(typ.NumFields())}
	case op.Record, op.Tuple:
		l := &Layout{Size: typ.Size()}
		for i := range typ.NumFields() {
			if field := t.Of(typ.Field(i).Type); field.Bytes() == l.Size {
				return field
			}
			t.Place(l, typ.Offset(i), typ.Field(i).Type)
		}
		if last := l.Members[len(l.Members)-1]; last.Offset+last.Bytes() < l.Size { // A last field that has no size is padded.
			t.Place(l, last.Offset+last.Bytes(), core.U64)
		}
		return Run{l, 1}
	}
	return Run{&Layout{Size: typ.Size(), Cell: typ}, 1}
}

// Place adds a value to a struct, after its members. Bytes that follow bytes make one member with them, which takes in any padding.
func (t *Table) Place(l *Layout, offset int64, typ *core.Type) {
	run, n := t.Of(typ), len(l.Members)
	if run.Layout == t.Byte {
		run.Count = min((offset+run.Count+7)&^7, l.Size) - offset // Any pointer that follows is aligned.
	}
	if n > 0 && run.Layout == t.Byte && l.Members[n-1].Layout == t.Byte {
		l.Members[n-1].Count = offset + run.Count - l.Members[n-1].Offset
	} else if run.Count > 0 {
		l.Members = append(l.Members, Member{offset, run})
	}
}

// Target returns what a view has for each of its elements, or the handle of an interface or opaque type.
func (t *Table) Target(cell *core.Type) Run {
	if cell.Kind().IsView() {
		return t.Of(cell.Elem())
	}
	l := t.Of(cell).Layout
	if t.handles[l] == nil {
		t.handles[l] = &Layout{Handle: cell}
	}
	return Run{t.handles[l], 1}
}
