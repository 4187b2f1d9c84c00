package heap

import (
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Slice is the three words of a slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// An Allocator makes and moves the values of one Core type. It is safe for concurrent use.
type Allocator struct {
	size     int64
	pointers bool
	elem     reflect.Type
	toSlice  unsafe.Pointer // the type word of a pointer to a slice of elem
	zero     reflect.Value  // a variable that New copies, if that is the fastest way
	small    operations     // nil unless the type is a few words, or part of one
	elements operations     // of its elements, if it is an array of such values with pointers
	length   int            // of that array
}

// maxCopied is the size up to which copying a value takes less time than reflect.New spends looking up its pointer type.
const maxCopied = 256

// NewAllocator returns the allocator of t, which holds no sum.
func NewAllocator(t *core.Type) *Allocator {
	elem := Bindings{}.GoType(t)
	a := &Allocator{size: t.Size(), pointers: t.HasPointers(), elem: elem, small: operationsFor(t)}
	if a.small != nil {
		return a
	}
	a.toSlice = wordsOf(reflect.Zero(reflect.PointerTo(reflect.SliceOf(elem))).Interface()).Type
	if a.pointers && t.Kind() == op.Array {
		a.elements, a.length = operationsFor(t.Elem()), t.NumFields()
	}
	if a.pointers && a.size <= maxCopied {
		a.zero = reflect.New(elem).Elem()
	}
	return a
}

func wordsOf(x any) Interface { return *(*Interface)(unsafe.Pointer(&x)) }

// New returns the address of a new zeroed value.
func (a *Allocator) New() unsafe.Pointer {
	switch {
	case a.small != nil:
		return a.small.make(1)
	case !a.pointers:
		return unsafe.Pointer(unsafe.SliceData(make([]byte, a.size)))
	case a.elements != nil:
		return a.elements.make(a.length)
	case a.zero.IsValid():
		return copyOf(a.zero)
	}
	return reflect.New(a.elem).UnsafePointer()
}

// copyOf returns the address of a copy of a variable, which is what an interface holds for it.
func copyOf(variable reflect.Value) unsafe.Pointer { return wordsOf(variable.Interface()).Data }

// Size returns the bytes in one value.
func (a *Allocator) Size() int64 { return a.size }

// Small values without pointers are cut from slabs. They are those that Go's own allocator packs
// together, so that nothing can tell: a larger one must begin its allocation to take a finalizer.
const maxCarved, slabWords = 15, 16

// Fill sets each element of a list to the address of a new zeroed value.
func (a *Allocator) Fill(list []unsafe.Pointer) {
	switch {
	case !a.pointers && 0 < a.size && a.size <= maxCarved:
		a.carve(list)
	case a.small != nil:
		a.small.fill(list)
	case a.elements == nil && a.zero.IsValid():
		for i := range list {
			list[i] = copyOf(a.zero)
		}
	default:
		for i := range list {
			list[i] = a.New()
		}
	}
}

func (a *Allocator) carve(list []unsafe.Pointer) {
	var slab unsafe.Pointer
	var left int64
	size := a.size
	whole := 8 * slabWords / size * size
	for i := range list {
		if left == 0 {
			slab, left = unsafe.Pointer(new([slabWords]uint64)), whole
		}
		left -= size
		list[i] = unsafe.Add(slab, left)
	}
}

// Bytes returns the size of n elements, unless n is negative or they are more than Go can allocate.
func (a *Allocator) Bytes(n int64) (size int64, ok bool) {
	const maxBytes = 1 << 47
	high, low := bits.Mul64(uint64(n), uint64(a.size))
	return int64(low), n >= 0 && high == 0 && low <= maxBytes
}

// Make is Go's make, for a capacity that Bytes accepts.
func (a *Allocator) Make(length, capacity int) Slice {
	if !a.pointers || capacity == 0 {
		return Slice{unsafe.Pointer(unsafe.SliceData(make([]byte, int64(capacity)*a.size))), length, capacity}
	}
	if a.small != nil {
		return Slice{a.small.make(capacity), length, capacity}
	}
	return Slice{a.Grow(Slice{}, capacity).Data, length, capacity}
}

// Grow returns s with n more elements, for a new length that Bytes accepts. If it
// lacks the capacity, it moves to memory of the capacity that Go's append would choose.
func (a *Allocator) Grow(s Slice, n int) Slice {
	if a.small != nil {
		return a.small.grow(s, n)
	}
	grown := s
	a.value(&grown).Grow(n)
	grown.Len += n
	return grown
}

// value returns *s as a slice of the allocator's type. Unlike reflect.NewAt, it looks up no type and lets s stay on the stack.
func (a *Allocator) value(s *Slice) reflect.Value {
	pointer := Interface{Type: a.toSlice, Data: unsafe.Pointer(s)}
	return reflect.ValueOf(*(*any)(unsafe.Pointer(&pointer))).Elem()
}
