package suite

import (
	"encoding/binary"
	"math"
	"runtime"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
)

// A case is the tree of its arguments' contents. It does not say where they lie,
// whether they overlap, or what a slice has beyond its length, so each engine
// runs on a copy in which those are settled in one way.

// The most that the arguments of a case may hold.
const (
	MaxDepth    = 1000    // views inside views
	maxElements = 1 << 26 // behind all views together
)

// walk keeps a traversal of contents within those limits.
type walk struct {
	depth    int
	elements uint64
	err      error
}

// isNil reports whether a view is nil in a case. A span or string that is nil counts as merely empty.
func isNil(t *core.Type, view []uint64) bool {
	return view[0] == 0 && (t.Kind() == op.Ref || t.Kind() == op.Slice)
}

func length(t *core.Type, view []uint64) uint64 {
	if t.Kind() == op.Ref {
		return min(view[0], 1)
	}
	return view[1]
}

// inside counts a view's elements against the limits, and runs visit one level deeper unless they are past them.
func (w *walk) inside(t *core.Type, view []uint64, visit func(elements []byte)) {
	n := length(t, view)
	w.elements += min(n, maxElements+1)
	if w.err == nil && (n > 0 && w.depth == MaxDepth || w.elements > maxElements) {
		w.err = failure.LimitExceeded.With("the values nest more than %d deep or hold more than %d elements", MaxDepth, maxElements)
	}
	if w.err != nil {
		return
	}
	var elements []byte
	if address, size := uintptr(view[0]), int64(n)*t.Elem().Size(); size > 0 {
		elements = unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
	}
	w.depth++
	visit(elements)
	w.depth--
}

// eachStored visits the scalars and views of the values of type t that fill memory, each with its bytes.
// It works in place, since one element can be an array of a gigabyte.
func eachStored(t *core.Type, memory []byte, viewsOnly bool, visit func(t *core.Type, part []byte)) {
	size, kind := t.Size(), t.Kind()
	switch {
	case size == 0 || viewsOnly && !t.HasViews():
	case kind == op.Array:
		eachStored(t.Elem(), memory, viewsOnly, visit)
	case kind.IsScalar() || kind.IsView():
		for ; len(memory) > 0; memory = memory[size:] {
			visit(t, memory[:size])
		}
	default:
		for ; len(memory) > 0; memory = memory[size:] {
			for i := range t.NumFields() {
				field := t.Field(i).Type
				eachStored(field, memory[t.Offset(i):][:field.Size()], viewsOnly, visit)
			}
		}
	}
}

// load returns the words of a scalar or view that is stored in part.
func load(t *core.Type, part []byte) (words [3]uint64) {
	var padded [24]byte
	copy(padded[:], part)
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(padded[8*i:])
	}
	if t.Kind().IsScalar() {
		words[0] = t.Kind().Wrap(words[0])
	}
	return words
}

// Copy returns values with the same contents in memory of their own.
func Copy(values []Value) ([]Value, error) {
	var c copier
	copies := make([]Value, len(values))
	for i, v := range values {
		copies[i] = Value{t: v.t, words: v.Words()}
		if v.t != nil {
			c.buffers = nil
			c.value(v.t, copies[i].words)
			copies[i].owner = c.buffers
		}
	}
	runtime.KeepAlive(values)
	return copies, c.err
}

type copier struct {
	walk
	buffers [][]uint64
	within  regions // if not nil, the only memory that may be read
}

// value points the views among the words of a value to copies of their elements.
func (c *copier) value(t *core.Type, words []uint64) {
	EachPart(t, words, func(t *core.Type, part []uint64) {
		if t.Kind().IsView() {
			c.view(t, part)
		}
	})
}

func (c *copier) view(t *core.Type, view []uint64) {
	if c.within != nil && c.err == nil && !c.within.hold(t, view) {
		c.err = failure.ForeignArrayResult.With("a %v lies outside the arguments and the constant data", t)
	}
	if isNil(t, view) {
		return
	}
	c.inside(t, view, func(elements []byte) {
		buffer := make([]uint64, len(elements)/8+1)
		c.buffers = append(c.buffers, buffer)
		copied := unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), len(elements))
		copy(copied, elements)
		eachStored(t.Elem(), copied, true, c.storedView)
		view[0] = uint64(uintptr(unsafe.Pointer(&buffer[0])))
		if t.Kind() == op.Slice {
			view[2] = view[1]
		}
	})
}

func (c *copier) storedView(t *core.Type, part []byte) {
	view := load(t, part)
	c.view(t, view[:])
	for i := range len(part) / 8 {
		binary.LittleEndian.PutUint64(part[8*i:], view[i])
	}
}

// Contents hashes what the values hold now, counting all NaNs as one.
func (s Scheme) Contents(values []Value) (seal.Hash, error) {
	w := encoder{Stream: seal.NewStream(s.Domain("contents")), oneNaN: true}
	w.values(values)
	return w.Sum(), w.err
}

// An encoder writes each scalar as eight bytes, and each view as a count and its elements.
type encoder struct {
	*seal.Stream
	walk
	oneNaN bool
}

func (w *encoder) values(values []Value) {
	for i, v := range values {
		if v.t == nil {
			w.err = failure.InputTypeMismatch.With("value %d has no type", i)
			return
		}
		EachPart(v.t, v.words, func(t *core.Type, part []uint64) {
			var words [3]uint64
			copy(words[:], part)
			w.part(t, words)
		})
	}
	runtime.KeepAlive(values)
}

func (w *encoder) part(t *core.Type, words [3]uint64) {
	switch k := t.Kind(); {
	case k.IsFloat() && w.oneNaN && math.IsNaN(k.Float(words[0])):
		w.U64(k.CanonicalNaN())
	case k.IsScalar():
		w.U64(words[0])
	case isNil(t, words[:]):
		w.U32(math.MaxUint32)
	default:
		w.U32(uint32(length(t, words[:])))
		w.inside(t, words[:], func(elements []byte) {
			eachStored(t.Elem(), elements, false, func(t *core.Type, part []byte) { w.part(t, load(t, part)) })
		})
	}
	w.Drain()
}
