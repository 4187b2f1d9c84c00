package heap

// Go cannot preempt its own copy or clear, so one of a gigabyte would hold up the
// collector, and with it every goroutine. Those here work a piece at a time.

import (
	"context"
	"reflect"
	"unsafe"
)

// PieceBytes is the most that is worked on between two chances of preemption, unless one element is larger.
const PieceBytes = 256 << 10

// Copy copies n elements, with the barriers that the collector needs. A long copy ends early if ctx has.
func (a *Allocator) Copy(ctx context.Context, to, from unsafe.Pointer, n int) error {
	if int64(n)*a.size <= PieceBytes {
		a.copy(to, from, n)
		return nil
	}
	return a.inPieces(ctx, n, uintptr(from) < uintptr(to), func(offset int64, count int) {
		a.copy(unsafe.Add(to, offset), unsafe.Add(from, offset), count)
	})
}

// Clear zeroes n elements, as Copy copies them.
func (a *Allocator) Clear(ctx context.Context, at unsafe.Pointer, n int) error {
	if int64(n)*a.size <= PieceBytes {
		a.Zero(at, n)
		return nil
	}
	return a.inPieces(ctx, n, false, func(offset int64, count int) { a.Zero(unsafe.Add(at, offset), count) })
}

// inPieces divides n elements among calls of do, whose checks of the stack are where the runtime can stop the goroutine.
//
//go:noinline
func (a *Allocator) inPieces(ctx context.Context, n int, lastFirst bool, do func(offset int64, count int)) error {
	most := int(max(PieceBytes/a.size, 1))
	for done := 0; done < n; done += most {
		if err := ctx.Err(); err != nil {
			return err
		}
		start, count := done, min(most, n-done)
		if lastFirst {
			start = n - done - count
		}
		do(int64(start)*a.size, count)
	}
	return nil
}

func (a *Allocator) copy(to, from unsafe.Pointer, n int) {
	if a.small != nil {
		a.small.copy(to, from, n)
		return
	}
	reflect.Copy(a.value(&Slice{to, n, n}), a.value(&Slice{from, n, n}))
}

// Zero is Clear in one piece. The barrier of Go's clear goes by the memory's own type, so any type with pointers will do.
func (a *Allocator) Zero(at unsafe.Pointer, n int) {
	if bytes := int64(n) * a.size; a.pointers {
		clear(unsafe.Slice((*unsafe.Pointer)(at), bytes/int64(unsafe.Sizeof(at))))
	} else {
		clear(unsafe.Slice((*byte)(at), bytes))
	}
}
