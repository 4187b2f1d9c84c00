package interp

// Go cannot preempt its own copy, clear or comparison, so one of a gigabyte would
// hold up the collector, and with it every goroutine. These work a piece at a time.

import (
	"bytes"
	"context"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
)

const pieceLength = heap.PieceBytes

// preemptible runs f. The check of the stack at its start is where the runtime can stop the goroutine.
//
//go:noinline
func preemptible(f func()) { f() }

// plainBytes copies and clears memory without pointers. It never changes.
var plainBytes = heap.NewAllocator(core.U8)

// The machine looks at its context between instructions, so the next two are not cancelled.

func clearInPieces(a *heap.Allocator, at, n uint64) {
	if n > 0 {
		_ = a.Clear(context.Background(), heap.Pointer(at), int(n))
	}
}

func copyInPieces(a *heap.Allocator, to, from, n uint64) {
	if n > 0 {
		_ = a.Copy(context.Background(), heap.Pointer(to), heap.Pointer(from), int(n))
	}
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
