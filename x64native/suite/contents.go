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
	MaxElements = 1 << 26 // behind all views together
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

// each visits the lanes of every element of a view.
func (w *walk) each(t *core.Type, view []uint64, visit func(i int64, lanes []uint64)) {
	n := length(t, view)
	if w.elements += n; w.err == nil && (n > 0 && w.depth == MaxDepth || w.elements > MaxElements) {
		w.err = failure.LimitExceeded.With("the values nest more than %d deep or hold more than %d elements", MaxDepth, MaxElements)
	}
	w.depth++
	layout := t.Elem().AppendLanes(nil)
	lanes := make([]uint64, len(layout))
	for i := int64(0); uint64(i) < n && w.err == nil; i++ {
		for j, lane := range layout {
			var word [8]byte
			copy(word[:], memory(view[0], i*t.Elem().Size(), lane))
			lanes[j] = lane.Kind.Wrap(binary.LittleEndian.Uint64(word[:]))
		}
		visit(i, lanes)
	}
	w.depth--
}

// memory returns the bytes of one lane of the element that lies offset bytes past base.
func memory(base uint64, offset int64, lane core.Lane) []byte {
	size := uint(8)
	if lane.Kind.IsScalar() {
		size = lane.Kind.Bits() / 8
	}
	address := uintptr(base) + uintptr(offset+lane.Offset)
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

// Copy returns values with the same contents in memory of their own.
func Copy(values []Value) ([]Value, error) {
	var c copier
	copies := make([]Value, len(values))
	for i, v := range values {
		if copies[i] = (Value{t: v.t, lanes: v.Lanes()}); v.t != nil {
			c.buffers = nil
			c.value(v.t, copies[i].lanes)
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

// value points the views among lanes to copies of their elements.
func (c *copier) value(t *core.Type, lanes []uint64) {
	EachPart(t, lanes, func(t *core.Type, view []uint64) {
		if t.Kind().IsView() && c.within != nil && c.err == nil && !c.within.hold(t, view) {
			c.err = failure.ForeignArrayResult.With("a %v lies outside the arguments and the constant data", t)
		}
		if !t.Kind().IsView() || isNil(t, view) || c.err != nil {
			return
		}
		elem, layout := t.Elem(), t.Elem().AppendLanes(nil)
		buffer := make([]uint64, int64(min(length(t, view), MaxElements))*elem.Size()/8+1)
		c.buffers = append(c.buffers, buffer)
		base := uint64(uintptr(unsafe.Pointer(&buffer[0])))
		c.each(t, view, func(i int64, lanes []uint64) {
			c.value(elem, lanes)
			for j, lane := range layout {
				var word [8]byte
				binary.LittleEndian.PutUint64(word[:], lanes[j])
				copy(memory(base, i*elem.Size(), lane), word[:])
			}
		})
		if view[0] = base; t.Kind() == op.Slice {
			view[2] = view[1]
		}
	})
}

// Contents hashes what the values hold now, counting all NaNs as one.
func (s Scheme) Contents(values []Value) (seal.Hash, error) {
	w := encoder{Encoder: seal.New(s.Domain("contents")), oneNaN: true}
	w.values(values)
	return w.Sum(), w.err
}

// An encoder writes each scalar as eight bytes, and each view as a count and its elements.
type encoder struct {
	*seal.Encoder
	walk
	oneNaN bool
}

func (w *encoder) values(values []Value) {
	for i, v := range values {
		if v.t == nil {
			w.err = failure.InputTypeMismatch.With("value %d has no type", i)
			return
		}
		EachPart(v.t, v.lanes, w.part)
	}
	runtime.KeepAlive(values)
}

func (w *encoder) part(t *core.Type, lanes []uint64) {
	switch k := t.Kind(); {
	case k.IsFloat() && w.oneNaN && math.IsNaN(k.Float(lanes[0])):
		w.U64(k.CanonicalNaN())
	case k.IsScalar():
		w.U64(lanes[0])
	case isNil(t, lanes):
		w.U32(math.MaxUint32)
	default:
		w.U32(uint32(length(t, lanes)))
		w.each(t, lanes, func(_ int64, lanes []uint64) { EachPart(t.Elem(), lanes, w.part) })
	}
}
