package marshal

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/heap"
)

// The collector sees nothing that running code holds. Arguments are kept alive
// by the caller; a scope keeps the rest: what hosts return, and nested views
// that a host might drop from an argument after the code has loaded them.
//
// A full scope is swept against the words that the run holds, as heap.Roots describes.

// sweepCount is the fewest errors that are worth a sweep.
const sweepCount = 64

// Scope keeps Go values alive for one run. The zero Scope is empty, and costs nothing.
type Scope struct{ kept *kept }

type kept struct {
	roots       heap.Roots
	errors      []heldError
	plans       []*Plan // of encoded values that had records
	loans       []loan
	memo        Memo
	scratch     [][2]uint64 // its ranges of addresses, during a host call that may be lent some of it
	lastError   uint32
	mergedCount int // the roots that the last merge left
	sweptCount  int // what the last sweep of errors found, which the next one waits to see doubled
}

var scopes = sync.Pool{New: func() any { return new(kept) }}

func (s *Scope) open() *kept {
	if s.kept == nil {
		s.kept = scopes.Get().(*kept)
	}
	return s.kept
}

// A Memo is what a caller notes at the start of a run, for the host calls during it.
type Memo struct {
	Entry int
	Words []uint64
}

// Memo returns the memo of the run, which starts without words.
func (s *Scope) Memo() *Memo { return &s.open().memo }

// Close lets go of everything. The scope may be used again.
func (s *Scope) Close() {
	if s.kept != nil {
		s.release()
	}
}

func (s *Scope) release() {
	k := s.kept
	k.roots.Reset()
	clear(k.errors)
	clear(k.plans)
	k.errors, k.plans, k.memo.Words = k.errors[:0], k.plans[:0], k.memo.Words[:0]
	k.lastError, k.mergedCount, k.sweptCount = 0, 0, 0
	scopes.Put(k)
	s.kept = nil
}

// Roots returns the set that keeps objects alive until the scope is closed.
func (s *Scope) Roots() *heap.Roots { return &s.open().roots }

// Hold keeps alive what the pointers among words of type t point to, apart from empty views. It must be alive now.
func (s *Scope) Hold(t *core.Type, words []uint64) {
	switch {
	case !t.HasPointers():
	case !t.Kind().IsNilable():
		for i := range t.NumFields() {
			s.Hold(t.Field(i).Type, words[t.FirstLane(i):])
		}
	case !t.Kind().IsView() || viewOf(t, words).size(t) > 0:
		k := s.open()
		k.roots.HoldValue(t, words)
		// No sweep comes without a host call, but neither does any new object.
		if k.roots.Len() > 2*(sweepCount+k.mergedCount) {
			k.mergedCount = k.roots.Merge()
		}
	}
}

// Full reports whether it is time for a Sweep.
func (s *Scope) Full() bool {
	k := s.kept
	return k != nil && (k.roots.Full() || len(k.errors) > sweepCount+2*k.sweptCount)
}

// Sweep lets go of what no argument or word refers to. Together they must be all that the run holds.
func (s *Scope) Sweep(args []uint64, words [][]uint64) {
	k := s.kept
	words = append(slices.Clip(words), slices.Clone(args))
	k.roots.Sweep(slices.Values(words))
	scanned := 0
	for _, run := range words {
		scanned += len(run)
		for i := 0; i < len(run) && len(k.errors) > 0; i++ {
			k.markErrors(run[i])
		}
	}
	k.errors = slices.DeleteFunc(k.errors, func(e heldError) bool { return !e.used })
	for i := range k.errors {
		k.errors[i].used = false
	}
	k.mergedCount, k.sweptCount = k.roots.Len(), len(k.errors)+scanned/16
}

// markErrors notes the errors that either half of a word names.
func (k *kept) markErrors(word uint64) {
	for _, half := range [...]uint32{uint32(word), uint32(word >> 32)} {
		for i := 0; half >= foreign && i < len(k.errors); i++ {
			k.errors[i].used = k.errors[i].used || k.errors[i].number == half
		}
	}
}

// HoldElements is Hold for each element of a view.
func (s *Scope) HoldElements(t *core.Type, words []uint64) {
	if v := viewOf(t, words); v.size(t) > 0 {
		eachView(t.Elem(), nil, 0, int(v.length), func(t *core.Type, _ reflect.Type, offset uintptr) {
			s.Hold(t, unsafe.Slice((*uint64)(unsafe.Add(v.pointer(), offset)), t.NumLanes()))
		})
	}
}
