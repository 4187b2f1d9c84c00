package interp

// Go cannot preempt its own copy, clear or comparison, so one of a gigabyte would
// hold up the collector, and with it every goroutine. These work a piece at a time.

import (
	"bytes"
	"unsafe"
)

const pieceLength = 1 << 16

// preemptible runs f. The check of the stack at its start is where the runtime can stop the goroutine.
//
//go:noinline
func preemptible(f func()) { f() }

func clearInPieces(b []byte) {
	for ; len(b) > pieceLength; b = b[pieceLength:] {
		preemptible(func() { clear(b[:pieceLength]) })
	}
	clear(b)
}

// copyInPieces copies between slices of one length, which may overlap.
func copyInPieces[T any](to, from []T) {
	for len(to) > pieceLength {
		rest := len(to) - pieceLength
		if uintptr(unsafe.Pointer(&to[0])) < uintptr(unsafe.Pointer(&from[0])) {
			preemptible(func() { copy(to[:pieceLength], from) })
			to, from = to[pieceLength:], from[pieceLength:]
		} else {
			preemptible(func() { copy(to[rest:], from[rest:]) })
			to, from = to[:rest], from[:rest]
		}
	}
	copy(to, from)
}

// skipEqualPieces returns slices that compare as x and y do, of which one at least is short.
func skipEqualPieces(x, y []byte) (_, _ []byte) {
	for min(len(x), len(y)) > pieceLength {
		var equal bool
		preemptible(func() { equal = bytes.Equal(x[:pieceLength], y[:pieceLength]) })
		if !equal {
			return x[:pieceLength], y[:pieceLength]
		}
		x, y = x[pieceLength:], y[pieceLength:]
	}
	return x, y
}
