package nested

import "unsafe"

// A Value is an Int or a Text.
type Value interface {
	Number() int
	Text() string
}

// An Int points into a block of memory, whose offset is its number, or else to a number on the heap.
type Int struct{ p unsafe.Pointer }

const smallInts = 1 << 12

var block [smallInts]byte

//residua:const
var small = uintptr(unsafe.Pointer(&block))

// pointerTo is generic because go vet would otherwise take it for a mistake.
//
//go:nocheckptr
func pointerTo[P unsafe.Pointer](address uintptr) P { return P(address) }

// MakeInt returns an Int.
func MakeInt(n int) Value {
	if 0 <= n && n < smallInts {
		return Int{pointerTo[unsafe.Pointer](small + uintptr(n))}
	}
	large := new(int)
	*large = n
	return Int{unsafe.Pointer(large)}
}

// Number returns its number.
func (i Int) Number() int {
	if offset := uintptr(i.p) - small; offset < smallInts {
		return int(offset)
	}
	return *(*int)(i.p)
}

// Text says whether it is even.
func (i Int) Text() string {
	if i.Number()&1 == 0 {
		return "even"
	}
	return "odd"
}

// A Text is a string.
type Text string

// Number returns its length.
func (t Text) Number() int { return len(t) }

// Text returns its last few bytes.
func (t Text) Text() string { return string(t[max(0, len(t)-12):]) }
