package trace

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A leaf is a value that is no aggregate. Traces take aggregates apart into their leaves, in order.

// Words is the value of a leaf, in a form that the collector understands.
type Words struct {
	Pointer unsafe.Pointer // the address of a view or opaque value, or an interface's data word
	Bits    uint64         // a scalar's canonical bits, a view's length, or an interface's type word
	Cap     uint64         // a slice's capacity
}

// Bit returns the value of a bool.
func Bit(holds bool) Words {
	if holds {
		return Words{Bits: 1}
	}
	return Words{}
}

// IsNil reports whether a leaf of a kind that can be nil is.
func (w Words) IsNil(k op.Kind) bool {
	if k == op.Interface {
		return w.Bits == 0
	}
	return w.Pointer == nil
}

// Text returns the value of a string.
func (w Words) Text() string { return unsafe.String((*byte)(w.Pointer), w.Bits) }

func ofText(s string) Words {
	return Words{Pointer: unsafe.Pointer(unsafe.StringData(s)), Bits: uint64(len(s))}
}

// Read returns the leaf of type t that lies at an address.
func Read(t *core.Type, at unsafe.Pointer) Words {
	word := func(i int) uint64 { return *(*uint64)(unsafe.Add(at, 8*i)) }
	switch k := t.Kind(); {
	case k == op.Interface:
		return Words{Pointer: *(*unsafe.Pointer)(unsafe.Add(at, 8)), Bits: word(0)}
	case k == op.Slice:
		return Words{*(*unsafe.Pointer)(at), word(1), word(2)}
	case k == op.String, k == op.Span:
		return Words{Pointer: *(*unsafe.Pointer)(at), Bits: word(1)}
	case !k.IsScalar():
		return Words{Pointer: *(*unsafe.Pointer)(at)}
	case t.Size() == 1:
		return Words{Bits: k.Wrap(uint64(*(*uint8)(at)))}
	case t.Size() == 2:
		return Words{Bits: k.Wrap(uint64(*(*uint16)(at)))}
	case t.Size() == 4:
		return Words{Bits: k.Wrap(uint64(*(*uint32)(at)))}
	}
	return Words{Bits: word(0)}
}

// Write stores w as a leaf of type t, in memory that Go allocated with that layout.
func (w Words) Write(t *core.Type, at unsafe.Pointer) {
	word := func(i int) *uint64 { return (*uint64)(unsafe.Add(at, 8*i)) }
	switch k := t.Kind(); {
	case k == op.Interface:
		*word(0), *(*unsafe.Pointer)(unsafe.Add(at, 8)) = w.Bits, w.Pointer
	case k == op.Slice:
		*(*unsafe.Pointer)(at), *word(1), *word(2) = w.Pointer, w.Bits, w.Cap
	case k == op.String, k == op.Span:
		*(*unsafe.Pointer)(at), *word(1) = w.Pointer, w.Bits
	case !k.IsScalar():
		*(*unsafe.Pointer)(at) = w.Pointer
	case t.Size() == 1:
		*(*uint8)(at) = uint8(w.Bits)
	case t.Size() == 2:
		*(*uint16)(at) = uint16(w.Bits)
	case t.Size() == 4:
		*(*uint32)(at) = uint32(w.Bits)
	default:
		*word(0) = w.Bits
	}
}

// A Leaf is one of the leaves of a type.
type Leaf struct {
	Type   *core.Type
	Offset int64
	Path   []int // the members that lead to it
}

// maxLeaves is the most leaves that a value in a trace may have.
const maxLeaves = 64

// appendLeaves appends the leaves of t, stopping soon after there are more than maxLeaves.
func appendLeaves(leaves []Leaf, t *core.Type, offset int64, path []int) []Leaf {
	if !t.Kind().IsAggregate() {
		return append(leaves, Leaf{t, offset, path})
	}
	for i := 0; i < t.NumFields() && t.Size() > 0 && len(leaves) <= maxLeaves; i++ {
		leaves = appendLeaves(leaves, t.Field(i).Type, offset+t.Offset(i), append(path[:len(path):len(path)], i))
	}
	return leaves
}
