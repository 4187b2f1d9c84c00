package machine

// A goroutine that runs an entry owns a reserve of mutators for it, which it finds by its own identity. That takes
// no atomic write, as a sync.Pool does at any depth but the first, and it is how a run finds the one that it nests in.
// Like a pool, an entry lets go of a reserve that has not been used between two collections.

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const reserveBits = 5

// reserves holds those of one entry.
type reserves struct {
	owned  [1 << reserveBits]atomic.Pointer[reserve] // by a hash of the owner
	spares sync.Pool                                 // for a goroutine whose place is another's
}

// A reserve is a chain of mutators. Apart from owner and idle, only one goroutine at a time looks at it.
type reserve struct {
	owner         uintptr     // 0 for a spare; once it is set, it never changes
	idle          atomic.Bool // whether it has had no run since the last collection
	first, active *mutator    // The second is that of the innermost run, or nil.
}

func (all *reserves) place(g uintptr) *atomic.Pointer[reserve] {
	return &all.owned[uint64(g)*0x9e3779b97f4a7c15>>(64-reserveBits)]
}

// own returns the reserve of a goroutine, or nil if it has to be found.
func (all *reserves) own(g uintptr) *reserve {
	if r := all.place(g).Load(); r != nil && r.owner == g && !r.idle.Load() {
		return r
	}
	return nil
}

// find returns a reserve for a goroutine, which is to give it back if it is a spare.
func (all *reserves) find(g uintptr) *reserve {
	place := all.place(g)
	r := place.Load()
	switch {
	case r == nil:
		r = &reserve{owner: g}
		if place.CompareAndSwap(nil, r) {
			watch(place)
		}
	case r.owner == g:
		r.idle.Store(false)
		r.trim()
	default:
		spare, ok := all.spares.Get().(*reserve)
		if !ok {
			return new(reserve)
		}
		return spare
	}
	return r
}

func (all *reserves) give(r *reserve) {
	if r.owner == 0 {
		all.spares.Put(r)
	} else {
		r.idle.Store(false) // The race detector does not know that a goroutine has ended before another gets its descriptor.
	}
}

// watch has a reserve aged after the next collection.
func watch(place *atomic.Pointer[reserve]) { runtime.AddCleanup(new(*byte), age, place) }

// age drops a reserve that is still idle. Its owner may be in a long run, and then keeps it until that is over.
func age(place *atomic.Pointer[reserve]) {
	if place.Load().idle.Swap(true) {
		place.Store(nil)
	} else {
		watch(place)
	}
}

// trim drops the mutators that no run has been deep enough to need since the last trim.
func (r *reserve) trim() {
	m := r.active
	if m == nil {
		m = r.first
	}
	for ; m != nil && m.inner != nil; m = m.inner {
		if !m.inner.used {
			m.inner = nil
			return
		}
		m.inner.used = false
	}
}
