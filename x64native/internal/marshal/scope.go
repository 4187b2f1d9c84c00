package marshal

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
)

// The collector sees nothing that running code holds. Arguments are kept alive
// by the caller; a scope keeps the rest: what hosts return, and nested views
// that a host might drop from an argument after the code has loaded them.
//
// So that an endless run needs no endless memory, a full scope is swept against
// the words that the run holds. They are only compared, never followed, so a
// number that looks like an address costs at most one object's memory.

const (
	sweepCount = 64      // the fewest views or errors that are worth a sweep
	sweepBytes = 1 << 20 // or the fewest bytes
)

// Scope keeps Go values alive for one run. The zero Scope is empty, and costs nothing.
type Scope struct{ kept *kept }

type kept struct {
	views       []heldView
	errors      []heldError
	plans       []*Plan // of encoded values that had records
	loans       []loan
	memo        Memo
	scratch     [][2]uint64 // its ranges of addresses, during a host call that may be lent some of it
	lastError   uint32
	mergedCount int // the views that the last merge or sweep left
	bytes       uint64
	// What the last sweep found, which the next one waits to see doubled.
	sweptCount int
	sweptBytes uint64
}

type heldView struct {
	at   unsafe.Pointer
	size uint64
	used bool
}

func (v heldView) start() uint64 { return uint64(uintptr(v.at)) }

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
	clear(k.views)
	clear(k.errors)
	clear(k.plans)
	*k = kept{views: k.views[:0], errors: k.errors[:0], plans: k.plans[:0], memo: Memo{Words: k.memo.Words[:0]}}
	scopes.Put(k)
	s.kept = nil
}

// Hold keeps alive what the views among lanes of type t point to. It must be alive now.
func (s *Scope) Hold(t *core.Type, lanes []uint64) {
	switch {
	case !t.HasViews():
	case t.Kind().IsView():
		if v := viewOf(t, lanes); v.size(t) > 0 {
			s.open().hold(heldView{at: v.pointer(), size: v.size(t)})
		}
	default:
		for i := range t.NumFields() {
			s.Hold(t.Field(i).Type, lanes[t.FirstLane(i):])
		}
	}
}

func (k *kept) hold(v heldView) {
	if n := len(k.views); n == 0 || k.views[n-1] != v {
		k.views, k.bytes = append(k.views, v), k.bytes+v.size
	}
	// No sweep comes without a host call, but neither does any new object.
	if len(k.views) > 2*(sweepCount+k.mergedCount) {
		k.mergeViews()
	}
}

// Full reports whether it is time for a Sweep.
func (s *Scope) Full() bool {
	k := s.kept
	return k != nil && (len(k.views)+len(k.errors) > sweepCount+2*k.sweptCount || k.bytes > sweepBytes+2*k.sweptBytes)
}

// Sweep lets go of what no lane or word refers to. Together they must be all that the run holds.
func (s *Scope) Sweep(lanes []uint64, words [][]uint64) {
	k := s.kept
	k.mergeViews()
	scanned := 0
	for _, word := range lanes {
		k.mark(word)
	}
	for _, run := range words {
		scanned += len(run)
		for _, word := range run {
			k.mark(word)
		}
	}
	k.views = slices.DeleteFunc(k.views, func(v heldView) bool { return !v.used })
	k.errors = slices.DeleteFunc(k.errors, func(e heldError) bool { return !e.used })
	k.bytes, k.mergedCount = 0, len(k.views)
	for i := range k.views {
		k.views[i].used, k.bytes = false, k.bytes+k.views[i].size
	}
	for i := range k.errors {
		k.errors[i].used = false
	}
	k.sweptCount, k.sweptBytes = len(k.views)+len(k.errors)+scanned/16, k.bytes+8*uint64(scanned)
}

// mergeViews sorts the views and joins those that overlap, which are of one object.
func (k *kept) mergeViews() {
	slices.SortFunc(k.views, func(a, b heldView) int { return cmp.Compare(a.start(), b.start()) })
	merged := k.views[:0]
	for _, v := range k.views {
		if n := len(merged) - 1; n >= 0 && v.start() < merged[n].start()+merged[n].size {
			merged[n].size = max(merged[n].size, v.start()+v.size-merged[n].start())
		} else {
			merged = append(merged, v)
		}
	}
	clear(k.views[len(merged):])
	k.views, k.mergedCount, k.bytes = merged, len(merged), 0
	for _, v := range merged {
		k.bytes += v.size
	}
}

// mark notes the views that word points into or just past, and the errors that either half of it names.
func (k *kept) mark(word uint64) {
	i, _ := slices.BinarySearchFunc(k.views, word, func(v heldView, word uint64) int { return cmp.Compare(v.start()+v.size, word) })
	for ; i < len(k.views) && k.views[i].start() <= word; i++ {
		k.views[i].used = true
	}
	for _, half := range [...]uint32{uint32(word), uint32(word >> 32)} {
		for i := 0; half >= foreign && i < len(k.errors); i++ {
			k.errors[i].used = k.errors[i].used || k.errors[i].number == half
		}
	}
}

// HoldElements is Hold for each element of a view.
func (s *Scope) HoldElements(t *core.Type, lanes []uint64) {
	if v := viewOf(t, lanes); v.size(t) > 0 {
		eachView(t.Elem(), nil, 0, int(v.length), func(t *core.Type, _ reflect.Type, offset uintptr) {
			s.Hold(t, unsafe.Slice((*uint64)(unsafe.Add(v.pointer(), offset)), t.NumLanes()))
		})
	}
}
