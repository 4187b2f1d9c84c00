package heap

import (
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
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
	case a.zero.IsValid():
		return wordsOf(a.zero.Interface()).Data // An interface gets its own copy of a variable.
	}
	return reflect.New(a.elem).UnsafePointer()
}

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
	default:
		for i := range list {
			list[i] = a.New()
		}
	}
}

func (a *Allocator) carve(list []unsafe.Pointer) {
	var slab unsafe.Pointer
	var left int64
	for i := range list {
		if left < a.size {
			slab, left = unsafe.Pointer(new([slabWords]uint64)), 8*slabWords/a.size*a.size
		}
		left -= a.size
		list[i] = unsafe.Add(slab, left)
	}
}

// Bytes returns the size of n elements, unless n is negative or they are more than Go can allocate.
func (a *Allocator) Bytes(n int64) (size int64, ok bool) {
	const maxBytes = 1 << 47
	return n * a.size, n >= 0 && (a.size == 0 || n <= maxBytes/a.size)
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

// Copy copies n elements, with the barriers that the collector needs.
func (a *Allocator) Copy(to, from unsafe.Pointer, n int) {
	if a.small != nil {
		a.small.copy(to, from, n)
		return
	}
	reflect.Copy(a.value(&Slice{to, n, n}), a.value(&Slice{from, n, n}))
}

// Clear zeroes n elements, with the barriers that the collector needs.
func (a *Allocator) Clear(at unsafe.Pointer, n int) {
	if a.small != nil {
		a.small.clear(at, n)
		return
	}
	a.value(&Slice{at, n, n}).Clear()
}

// value returns *s as a slice of the allocator's type. Unlike reflect.NewAt, it looks up no type and lets s stay on the stack.
func (a *Allocator) value(s *Slice) reflect.Value {
	pointer := Interface{Type: a.toSlice, Data: unsafe.Pointer(s)}
	return reflect.ValueOf(*(*any)(unsafe.Pointer(&pointer))).Elem()
}
