package marshal

import (
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
)

// The collector sees nothing that running code holds as words. Arguments are kept alive by the caller. A scope
// keeps the rest: the pointers of the interpreter, those on their way between Go and native code, and numbered errors.

// sweepCount is the fewest errors that are worth a sweep.
const sweepCount = 64

// Scope keeps Go values alive for one run. The zero Scope is empty, and costs nothing.
type Scope struct{ kept *kept }

type kept struct {
	roots      heap.Roots
	errors     []heldError
	plans      []*Plan // of encoded values that had records
	memo       Memo
	lastError  uint32
	sweptCount int // what the last sweep of errors found, which the next one waits to see doubled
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
	k.lastError, k.sweptCount = 0, 0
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
			s.Hold(t.Field(i).Type, words[t.FirstWord(i):])
		}
	case !t.Kind().IsView() || viewOf(t, words).size(t) > 0:
		s.Roots().HoldValue(t, words)
	}
}

// Trim may let go of all the roots. It is for the time between two steps of a run that roots its own pointers, or needs none.
func (s *Scope) Trim() {
	if s.kept != nil && s.kept.roots.Full() {
		s.kept.roots.Reset()
	}
}

// ErrorsFull reports whether it is time to sweep the errors, so that an endless run needs no endless memory.
func (s *Scope) ErrorsFull() bool {
	return s.kept != nil && len(s.kept.errors) > sweepCount+2*s.kept.sweptCount
}

// SweepErrors lets go of the errors whose numbers are not among the words, which must be all that the run holds.
func (s *Scope) SweepErrors(words ...[]uint64) {
	k := s.kept
	scanned := 0
	for _, run := range words {
		scanned += len(run)
		for i := 0; i < len(run); i++ {
			k.markErrors(run[i])
		}
	}
	k.errors = slices.DeleteFunc(k.errors, func(e heldError) bool { return !e.used })
	for i := range k.errors {
		k.errors[i].used = false
	}
	k.sweptCount = len(k.errors) + scanned/16
}

// markErrors notes the errors that either half of a word names.
func (k *kept) markErrors(word uint64) {
	for _, half := range [...]uint32{uint32(word), uint32(word >> 32)} {
		for i := 0; half >= foreign && i < len(k.errors); i++ {
			k.errors[i].used = k.errors[i].used || k.errors[i].number == half
		}
	}
}
