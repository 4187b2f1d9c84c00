package marshal

import (
	"sync"
	"unsafe"
)

// Realm is what conversions know about one program. The zero Realm suits a
// program without constant data or errors. It is safe for concurrent use.
type Realm struct {
	// Errors are the program's own error values, from number 1.
	Errors []error
	// Constants is the loaded constant data, which Go gets only copies of, strings apart.
	Constants []uint64
	// MutableStrings is whether the program makes strings of bytes that may change, so that Go must get copies.
	MutableStrings bool
	// Types has the Go types of the program's names. It may be nil if the values are only to be copied.
	Types *Types

	plans sync.Map // typePair to *Plan
}

// within reports whether an address lies in words.
func within(words []uint64, address uint64) bool {
	return address-uint64(uintptr(unsafe.Pointer(unsafe.SliceData(words)))) < 8*uint64(len(words))
}
