package interp

import "unsafe"

// cell returns the memory at an address, which must lie inside a live object.
// The address is reinterpreted, not converted, since no Go pointer stands behind it.
func cell[T any](address uint64) *T {
	word := uintptr(address)
	return *(**T)(unsafe.Pointer(&word))
}

// bytesAt returns the n bytes at an address, which means nothing if n is 0.
func bytesAt(address, n uint64) []byte {
	if n == 0 {
		return nil
	}
	return unsafe.Slice(cell[byte](address), n)
}

func addressOf(word *uint64) uint64 { return uint64(uintptr(unsafe.Pointer(word))) }

// An arena holds the scratch of all frames, in chunks that never move. Chunk i
// has firstChunk<<i words, and is made when a frame first needs it.
type arena struct {
	chunks [maxChunks][]uint64
	chunk  int // the one in use
	used   int // the words taken from it
}

const (
	firstChunk = 1 << 9
	maxChunks  = 21 // The last has 4 GiB.
)

// mark returns the state that release goes back to.
func (a *arena) mark() uint64 { return uint64(a.chunk)<<32 | uint64(a.used) }

func (a *arena) release(mark uint64) { a.chunk, a.used = int(mark>>32), int(uint32(mark)) }

// bytes returns the size of all that lies before the next allocation.
func (a *arena) bytes() int64 { return 8 * (firstChunk*(int64(1)<<a.chunk-1) + int64(a.used)) }

// allocate returns the address of the given number of words, unless the arena would then be past the limit in bytes.
func (a *arena) allocate(words int, limit int64) (address uint64, ok bool) {
	for a.used+words > firstChunk<<a.chunk {
		if a.chunk == maxChunks-1 {
			return 0, false
		}
		a.chunk, a.used = a.chunk+1, 0
	}
	if a.bytes()+8*int64(words) > limit {
		return 0, false
	}
	if a.chunks[a.chunk] == nil {
		a.chunks[a.chunk] = make([]uint64, firstChunk<<a.chunk)
	}
	a.used += words
	return addressOf(&a.chunks[a.chunk][a.used-words]), true
}

func (a *arena) words(visit func([]uint64)) {
	for _, chunk := range a.chunks[:a.chunk] {
		visit(chunk)
	}
	visit(a.chunks[a.chunk][:a.used])
}
