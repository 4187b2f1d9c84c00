package analysis

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Span is a range of byte offsets.
type Span struct{ Lo, Hi int64 }

// Empty reports whether the span has no bytes.
func (s Span) Empty() bool { return s.Lo >= s.Hi }

// Hull returns the least span that covers both.
func (s Span) Hull(t Span) Span {
	switch {
	case t.Empty():
		return s
	case s.Empty():
		return t
	}
	return Span{min(s.Lo, t.Lo), max(s.Hi, t.Hi)}
}

// IsAtom reports whether a value of type t fills one cell of memory.
func IsAtom(t *core.Type) bool { return !t.Kind().IsAggregate() }

// maxAtoms is how many fields of one type may be keys or be followed into calls.
const maxAtoms = 256

// An Atom is a scalar, view or sum within a record or tuple, outside its arrays.
type Atom struct {
	Name   string // such as ".frame.pc"
	Path   []int
	Offset int64
	Type   *core.Type
	Class  int32 // its field in the relevance analysis
	Marks  Mark
}

// A Layout is what the specializer needs to know of a type.
type Layout struct {
	Atoms    []Atom
	KeyCells []Atom // the atoms that are relevant
	Arrays   []Span
	Frames   *FrameArray
	Granule  uint8 // log2 of the size of its smallest scalar, in arrays too
	within   map[*core.Type]bool
}

// Layouts works out the layout of each type once.
type Layouts struct {
	relevance *Relevance
	known     map[*core.Type]*Layout
	refTypes  map[*core.Type]*core.Type
}

// Of returns the layout of t.
func (ls *Layouts) Of(t *core.Type) *Layout {
	l := ls.known[t]
	if l != nil {
		return l
	}
	l = &Layout{Granule: 3}
	ls.known[t] = l
	switch k := t.Kind(); {
	case k.IsScalar():
		l.Granule = uint8(bits.TrailingZeros64(uint64(t.Size())))
	case k == op.Array:
		l.Granule, l.Arrays = ls.Of(t.Elem()).Granule, []Span{{0, t.Size()}}
		l.Frames = ls.asFrames(t)
	case k.IsAggregate():
		for i := range t.NumFields() {
			ls.addField(l, t, i)
		}
	}
	for _, a := range l.Atoms {
		if a.Marks&Relevant != 0 {
			l.KeyCells = append(l.KeyCells, a)
		}
	}
	return l
}

func (ls *Layouts) addField(l *Layout, t *core.Type, i int) {
	f, offset := t.Field(i), t.Offset(i)
	if f.Name == "" {
		f.Name = strconv.Itoa(i)
	}
	inner := ls.Of(f.Type)
	l.Granule = min(l.Granule, inner.Granule)
	for _, array := range inner.Arrays {
		l.Arrays = append(l.Arrays, Span{offset + array.Lo, offset + array.Hi})
	}
	if inner.Frames != nil && l.Frames == nil {
		frames := *inner.Frames
		frames.Name, frames.Span = "."+f.Name+frames.Name, Span{offset + frames.Lo, offset + frames.Hi}
		for j := range t.NumFields() {
			frames.Others = frames.Others || j != i && ls.Holds(t.Field(j).Type, frames.Elem)
		}
		l.Frames = &frames
	}
	atoms := inner.Atoms
	if IsAtom(f.Type) {
		class := ls.relevance.class(t, i)
		atoms = []Atom{{Type: f.Type, Class: class, Marks: ls.relevance.marks[class]}}
	}
	for _, a := range atoms[:min(len(atoms), maxAtoms-len(l.Atoms))] {
		a.Name, a.Path, a.Offset = "."+f.Name+a.Name, slices.Concat([]int{i}, a.Path), offset+a.Offset
		l.Atoms = append(l.Atoms, a)
	}
}

// Holds reports whether memory of type t may have a part of type inner.
func (ls *Layouts) Holds(t, inner *core.Type) bool {
	if t.Equal(inner) {
		return true
	} else if IsAtom(t) {
		return false
	} else if t.Kind() == op.Array {
		return ls.Holds(t.Elem(), inner)
	}
	l := ls.Of(t)
	found, ok := l.within[inner]
	if !ok {
		for i := 0; i < t.NumFields() && !found; i++ {
			found = ls.Holds(t.Field(i).Type, inner)
		}
		if l.within == nil {
			l.within = map[*core.Type]bool{}
		}
		l.within[inner] = found
	}
	return found
}

// RefType returns the writable ref to t.
func (ls *Layouts) RefType(t *core.Type) *core.Type {
	ref := ls.refTypes[t]
	if ref == nil {
		ref = core.RefTo(t)
		ls.refTypes[t] = ref
	}
	return ref
}

// A FrameArray is an array of guest frames: records with fields that say where opcodes are read.
type FrameArray struct {
	Span
	Name   string
	Elem   *core.Type
	Stride int64
	Cells  []Atom
	Others bool // whether the object has records of that type outside the array too
}

// asFrames describes an array type if it is one of frames.
func (ls *Layouts) asFrames(t *core.Type) *FrameArray {
	frames := &FrameArray{Span: Span{0, t.Size()}, Elem: t.Elem(), Stride: t.Elem().Size()}
	for _, a := range ls.Of(t.Elem()).KeyCells {
		if a.Marks&Fetch != 0 {
			frames.Cells = append(frames.Cells, a)
		}
	}
	if frames.Cells == nil {
		return nil
	}
	return frames
}

// HoldsCounter reports whether one of the cells lies at an offset of the object. The array may be nil.
func (f *FrameArray) HoldsCounter(offset int64) bool {
	return f != nil && f.Lo <= offset && offset < f.Hi &&
		slices.ContainsFunc(f.Cells, func(a Atom) bool { return (offset-f.Lo)%f.Stride == a.Offset })
}
