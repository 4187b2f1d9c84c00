package heap

// Reflection doubles the cost of allocating, and is slower still at copying. But all that the runtime needs
// of a type is its size and which of its words are pointers, so a type of a few words can borrow the compiled
// code of a generic type of that layout. For {*T, int, *T} it is words[words[words[struct{}, P], uintptr], P],
// where P is unsafe.Pointer. Each of the functions choose1 to choose5 adds one word; Go cannot write them as one that recurs.

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

const maxSmallWords = 5

// operations is what an Allocator does, for one layout.
type operations interface {
	make(n int) unsafe.Pointer
	fill(list []unsafe.Pointer)
	grow(s Slice, n int) Slice
	copy(to, from unsafe.Pointer, n int)
}

// operationsFor returns nil unless t is a few whole words, or the size of a narrower integer.
func operationsFor(t *core.Type) operations {
	const wordSize = int64(unsafe.Sizeof(uintptr(0)))
	switch size := t.Size(); {
	case t.HasPointers():
	case size == 1:
		return layout[uint8]{}
	case size == 2:
		return layout[uint16]{}
	case size == 4:
		return layout[uint32]{}
	}
	if t.Size() == 0 || t.Size()%wordSize != 0 || t.Size() > maxSmallWords*wordSize {
		return nil
	}
	pointers := make([]bool, t.Size()/wordSize)
	for _, word := range t.AppendWords(nil) {
		pointers[word.Offset/wordSize] = word.Kind == op.Ref
	}
	return choose1[struct{}](pointers)
}

type words[Before, Last any] struct {
	Before Before
	Last   Last
}

// A chooser returns the operations of a type that has more words after those that it knows.
type chooser func(pointers []bool) operations

// next passes the rest of the words to one of two choosers, by the first. If there is none, the type is T.
func next[T any](pointers []bool, withPointer, withInteger chooser) operations {
	switch {
	case len(pointers) == 0:
		return layout[T]{}
	case pointers[0]:
		return withPointer(pointers[1:])
	}
	return withInteger(pointers[1:])
}

func choose1[T any](p []bool) operations {
	return next[T](p, choose2[words[T, unsafe.Pointer]], choose2[words[T, uintptr]])
}

func choose2[T any](p []bool) operations {
	return next[T](p, choose3[words[T, unsafe.Pointer]], choose3[words[T, uintptr]])
}

func choose3[T any](p []bool) operations {
	return next[T](p, choose4[words[T, unsafe.Pointer]], choose4[words[T, uintptr]])
}

func choose4[T any](p []bool) operations {
	return next[T](p, choose5[words[T, unsafe.Pointer]], choose5[words[T, uintptr]])
}

func choose5[T any](p []bool) operations {
	return next[T](p, last[words[T, unsafe.Pointer]], last[words[T, uintptr]])
}

func last[T any]([]bool) operations { return layout[T]{} }

type layout[T any] struct{}

func (layout[T]) make(n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]T, n))) }

func (layout[T]) fill(list []unsafe.Pointer) {
	for i := range list {
		list[i] = unsafe.Pointer(new(T))
	}
}

func (layout[T]) grow(s Slice, n int) Slice {
	grown := unsafe.Slice((*T)(s.Data), s.Cap)[:s.Len]
	if n > s.Cap-s.Len {
		grown = append(grown, make([]T, n)...)
	}
	return Slice{unsafe.Pointer(unsafe.SliceData(grown)), s.Len + n, cap(grown)}
}

func (layout[T]) copy(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*T)(to), n), unsafe.Slice((*T)(from), n))
}
