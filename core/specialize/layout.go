package specialize

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxAtoms is how many fields of one type may be keys or be followed into calls.
const maxAtoms = 256

// An atom is a scalar, view or sum within a record or tuple, outside its arrays.
type atom struct {
	name   string // such as ".frame.pc"
	path   []int
	offset int64
	typ    *core.Type
	class  int32 // its field in the relevance analysis
	marks  mark
}

// A layout is what the specializer needs to know of a type.
type layout struct {
	atoms    []atom
	keyCells []atom // the atoms that are relevant
	arrays   []span
	frames   *frameArray
	granule  uint8 // log2 of the size of its smallest scalar, in arrays too
	within   map[*core.Type]bool
}

func (s *specializer) layoutOf(t *core.Type) *layout {
	l := s.layouts[t]
	if l != nil {
		return l
	}
	l = &layout{granule: 3}
	s.layouts[t] = l
	switch k := t.Kind(); {
	case k.IsScalar():
		l.granule = uint8(bits.TrailingZeros64(uint64(t.Size())))
	case k == op.Array:
		l.granule, l.arrays = s.layoutOf(t.Elem()).granule, []span{{0, t.Size()}}
		l.frames = s.asFrames(t)
	case k.IsAggregate():
		for i := range t.NumFields() {
			s.addField(l, t, i)
		}
	}
	for _, a := range l.atoms {
		if a.marks&relevant != 0 {
			l.keyCells = append(l.keyCells, a)
		}
	}
	return l
}

func (s *specializer) addField(l *layout, t *core.Type, i int) {
	f, offset := t.Field(i), t.Offset(i)
	if f.Name == "" {
		f.Name = strconv.Itoa(i)
	}
	inner := s.layoutOf(f.Type)
	l.granule = min(l.granule, inner.granule)
	for _, array := range inner.arrays {
		l.arrays = append(l.arrays, span{offset + array.lo, offset + array.hi})
	}
	if inner.frames != nil && l.frames == nil {
		frames := *inner.frames
		frames.name, frames.span = "."+f.Name+frames.name, span{offset + frames.lo, offset + frames.hi}
		for j := range t.NumFields() {
			frames.others = frames.others || j != i && s.holds(t.Field(j).Type, frames.elem)
		}
		l.frames = &frames
	}
	atoms := inner.atoms
	if isAtom(f.Type) {
		class := s.relevance.class(t, i)
		atoms = []atom{{typ: f.Type, class: class, marks: s.relevance.marks[class]}}
	}
	for _, a := range atoms[:min(len(atoms), maxAtoms-len(l.atoms))] {
		a.name, a.path, a.offset = "."+f.Name+a.name, slices.Concat([]int{i}, a.path), offset+a.offset
		l.atoms = append(l.atoms, a)
	}
}

// holds reports whether memory of type t may have a part of type inner.
func (s *specializer) holds(t, inner *core.Type) bool {
	if t.Equal(inner) {
		return true
	} else if isAtom(t) {
		return false
	} else if t.Kind() == op.Array {
		return s.holds(t.Elem(), inner)
	}
	l := s.layoutOf(t)
	found, ok := l.within[inner]
	if !ok {
		for i := 0; i < t.NumFields() && !found; i++ {
			found = s.holds(t.Field(i).Type, inner)
		}
		if l.within == nil {
			l.within = map[*core.Type]bool{}
		}
		l.within[inner] = found
	}
	return found
}

// sparesFields reports whether a write through a dynamic view can reach a record
// of type t only within its arrays: no element of a []int is a struct's pc field.
func (s *specializer) sparesFields(to *node, t *core.Type) bool {
	if t.Kind() != op.Record {
		return false
	}
	for to.form == result && to.def.op == op.Field {
		to = to.def.args[0]
	}
	root := to.typ.Elem()
	element := to.typ.Kind() != op.Ref || root.Kind() == op.Array || to.form == result && to.def.op == op.Index
	return !s.holds(root, t) && (element || !s.holds(t, root))
}
