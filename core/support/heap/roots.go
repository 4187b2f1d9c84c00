package heap

// The collector does not see a pointer that is held as a plain word, so an engine notes each one in
// a set of roots when it gets it: by a load, an allocation or a call to Go. What it derives from that
// pointer stays within the same range of addresses. So that an endless run needs no endless memory,
// a full set is swept against the words that the run holds. They are only compared, never followed,
// so a number that looks like an address costs at most one object's memory.

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

const (
	sweepCount = 256     // the fewest roots that are worth a sweep
	sweepBytes = 1 << 20 // or the fewest bytes
)

// Roots keeps objects alive for one run. The zero Roots is empty.
type Roots struct {
	held   []root
	bytes  uint64
	recent [32]struct{ start, size uint64 } // some of held, by a hash of the address

	// What the last sweep found, which the next one waits to see doubled.
	sweptCount int
	sweptBytes uint64
	words      []uint64 // a buffer
}

type root struct {
	at   unsafe.Pointer
	size uint64
}

func (r root) start() uint64 { return uint64(uintptr(r.at)) }

func recentIndex(address uint64) uint64 { return address * 0x9e3779b97f4a7c15 >> 59 }

// Holds reports, quickly, whether size bytes at an address are known to be held.
func (r *Roots) Holds(address, size uint64) bool {
	known := &r.recent[recentIndex(address)]
	return known.start == address && known.size >= size
}

// Hold keeps alive the object that has size bytes at p, unless p is nil.
func (r *Roots) Hold(p unsafe.Pointer, size uint64) {
	if address := uint64(uintptr(p)); p != nil && !r.Holds(address, size) {
		known := &r.recent[recentIndex(address)]
		known.start, known.size = address, size
		r.held, r.bytes = append(r.held, root{p, size}), r.bytes+size
	}
}

// Pointer returns the pointer that a word holds. Something else must keep its object alive.
func Pointer(word uint64) unsafe.Pointer {
	address := uintptr(word)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// HoldValue is Hold for each pointer among the words of a value of type t. They must be alive,
// and none may point past its object, as an empty view may in a program that does not use the heap.
func (r *Roots) HoldValue(t *core.Type, words []uint64) {
	switch k := t.Kind(); {
	case !t.HasPointers():
	case k == op.Interface:
		r.Hold(Pointer(words[1]), 0)
	case k == op.Opaque:
		r.Hold(Pointer(words[0]), 0)
	case k == op.Ref:
		r.Hold(Pointer(words[0]), uint64(t.Elem().Size()))
	case k.IsView():
		r.Hold(Pointer(words[0]), words[t.NumWords()-1]*uint64(t.Elem().Size()))
	default:
		for i := range t.NumFields() {
			r.HoldValue(t.Field(i).Type, words[t.FirstWord(i):])
		}
	}
}

// Full reports whether it is time for a Sweep.
func (r *Roots) Full() bool {
	return len(r.held) > sweepCount+2*r.sweptCount || r.bytes > sweepBytes+2*r.sweptBytes
}

// Sweep lets go of what no word points into or just past. The words must be all that the run holds.
func (r *Roots) Sweep(words iter.Seq[[]uint64]) {
	low, high := ^uint64(0), uint64(0)
	for _, held := range r.held {
		low, high = min(low, held.start()), max(high, held.start()+held.size)
	}
	scanned := 0
	r.words = r.words[:0]
	for run := range words {
		scanned += len(run)
		for _, word := range run {
			if low <= word && word <= high {
				r.words = append(r.words, word)
			}
		}
	}
	slices.Sort(r.words)
	r.held = slices.DeleteFunc(r.held, func(held root) bool {
		i, _ := slices.BinarySearch(r.words, held.start())
		return i == len(r.words) || r.words[i] > held.start()+held.size
	})
	r.merge()
	clear(r.recent[:])
	r.sweptCount, r.sweptBytes = len(r.held)+scanned/16, r.bytes+8*uint64(scanned)
}

// merge joins the roots that overlap, which are of one object.
func (r *Roots) merge() {
	slices.SortFunc(r.held, func(a, b root) int { return cmp.Compare(a.start(), b.start()) })
	merged := r.held[:0]
	for _, next := range r.held {
		if n := len(merged) - 1; n >= 0 && next.start() < merged[n].start()+max(merged[n].size, 1) {
			merged[n].size = max(merged[n].size, next.start()+next.size-merged[n].start())
		} else {
			merged = append(merged, next)
		}
	}
	clear(r.held[len(merged):])
	r.held, r.bytes = merged, 0
	for _, held := range merged {
		r.bytes += held.size
	}
}

// Len returns the number of roots.
func (r *Roots) Len() int { return len(r.held) }

// Reset lets go of everything.
func (r *Roots) Reset() {
	if len(r.held) > 0 || r.sweptCount > 0 {
		clear(r.held)
		*r = Roots{held: r.held[:0], words: r.words[:0]}
	}
}
