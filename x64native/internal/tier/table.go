package tier

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/residua/residua/x64native/internal/trace"
)

// Regions keep the guest's code and constants alive, so that their addresses stay theirs. They cannot
// do so weakly, since a guest's constants lead back to its code. Instead the table drops what has lain idle.
const (
	maxEntries = 512
	idleTime   = 2 * time.Second // and two collections
)

const buckets = 1 << 10

// A table finds the entries and the heat of guest code. Looking takes no lock.
type table struct {
	slots atomic.Pointer[[buckets]slot] // made when the first sample is taken

	// filters counts the entries by a few bits of their first keys.
	filters [512]atomic.Int32
	// recent has, by the same bits, the entry that was added last.
	recent [512]atomic.Pointer[Entry]
	// declined has the first keys of some guest functions whose runs are brief and do not pay. Each collection empties it.
	declined [64]atomic.Uintptr

	maxBytes int // that its entries may hold
	// idle, if it is not nil, is called after each collection that finds no profile, and no guest function with warmSamples.
	idle        func()
	warmSamples int32
	// dropped, if it is not nil, is called with each entry that leaves the table.
	dropped func(*Entry)

	mu      sync.Mutex
	entries []*Entry // from the oldest
	armed   bool     // whether the next collection will age the table
}

type slot struct {
	entries atomic.Pointer[[]*Entry]
	heat    atomic.Pointer[heat]
}

// heat counts the samples that have fallen in one guest function.
type heat struct {
	code       uint64 // a hash, which does not keep it alive: other code that comes to its address merely starts warm
	samples    atomic.Int32
	recordings atomic.Int32
	family     atomic.Pointer[family]   // of its loops
	within     atomic.Pointer[progress] // of the family that has last been recorded passing through it
	starts     atomic.Pointer[family]   // of its runs from their start, if they are brief
	declined   atomic.Bool              // whether those have been found not to pay
	briefRuns  atomic.Int32             // how many more of those are to be recorded
	work       atomic.Int64             // of those recordings
	search     search                   // for a region, from a sample
	age        age
}

// patience returns how long a heat is kept without a sample, which is the longer the more it has cost.
func (h *heat) patience() time.Duration {
	if h.recordings.Load() > 0 {
		return idleTime
	}
	return min(time.Duration(h.samples.Load())*time.Millisecond, idleTime)
}

// An age tells whether something has been idle. Only the table's collections write more than the flag.
type age struct {
	used        atomic.Bool
	collections int
	since       time.Time
}

func (a *age) touch() {
	if !a.used.Load() {
		a.used.Store(true)
	}
}

// advance notes a collection, and reports whether the owner has been idle for two of them and for some time.
func (a *age) advance(now time.Time, limit time.Duration) (idle bool) {
	a.collections++
	if a.used.Swap(false) {
		a.collections, a.since = 0, now
	}
	return a.collections >= 2 && now.Sub(a.since) >= limit
}

func hashOf(code *trace.Code) (sum uint64) {
	for i := range code {
		sum += uint64(uintptr(code[i].Data)) + uint64(code[i].Len)<<48
	}
	return sum * 0x9e3779b97f4a7c15
}

func bucket(code *trace.Code) uint64 { return hashOf(code) >> 54 }

func filterIndex(code trace.View, pc int64) uintptr {
	return (uintptr(code.Data)>>3 + uintptr(pc)) % 512
}

func (t *table) filter(code trace.View, pc int64) *atomic.Int32 {
	return &t.filters[filterIndex(code, pc)]
}

func (t *table) declinedAt(code trace.View) *atomic.Uintptr {
	return &t.declined[uint64(uintptr(code.Data))*0x9e3779b97f4a7c15>>58]
}

// isAt compares word by word, as the key has just been written.
func (e *Entry) isAt(key *trace.Key) bool {
	a, b := &e.key.Integers, &key.Integers
	return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3] &&
		e.key.Code[0] == key.Code[0] && e.key.Code[1] == key.Code[1] && e.key.Code[2] == key.Code[2]
}

// find returns the entry for a position, or nil.
func (t *table) find(key *trace.Key) *Entry {
	i := filterIndex(key.Code[0], key.Integers[0])
	if e := t.recent[i].Load(); e != nil && e.isAt(key) {
		e.age.touch()
		return e
	}
	if t.filters[i].Load() == 0 {
		return nil
	}
	list := t.slots.Load()[bucket(&key.Code)].entries.Load()
	if list == nil {
		return nil
	}
	for _, e := range *list {
		if e.isAt(key) {
			e.age.touch()
			return e
		}
	}
	return nil
}

func (t *table) slot(code *trace.Code) *slot {
	if t.slots.Load() == nil {
		t.slots.CompareAndSwap(nil, new([buckets]slot))
	}
	return &t.slots.Load()[bucket(code)]
}

// heatOf returns the heat of a guest function. If it has none, it gets the place of any other in its bucket.
func (t *table) heatOf(code *trace.Code) *heat {
	s := t.slot(code)
	h := s.heat.Load()
	if h == nil || h.code != hashOf(code) {
		// A hot function wears down a colder one, so that two in one bucket do not keep each other cold.
		if h != nil && h.samples.Add(-1) > 0 {
			return new(heat)
		}
		h = &heat{code: hashOf(code)}
		s.heat.Store(h)
		t.mu.Lock()
		t.arm()
		t.mu.Unlock()
	}
	h.age.touch()
	return h
}

// isBrief reports whether the next run of a guest function is to be recorded from its start.
func (t *table) isBrief(code *trace.Code) bool {
	h := t.slot(code).heat.Load()
	return h != nil && h.briefRuns.Load() > 0 && h.code == hashOf(code) && h.starts.Load() != nil
}

// expectsStarts reports whether any start of a run has a region, or will soon.
func (t *table) expectsStarts() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for slots, i := t.slots.Load(), 0; slots != nil && i < buckets; i++ {
		if h := slots[i].heat.Load(); h != nil && h.briefRuns.Load() > 0 && h.starts.Load() != nil {
			return true
		}
	}
	return slices.ContainsFunc(t.entries, func(e *Entry) bool { return e.isStart && (e.code.Load() != nil || e.job.Pending()) })
}

// add returns the entry for a node's position, which it makes if there is none.
func (t *table) add(f *family, node *trace.Node, isStart bool) *Entry {
	key := &node.Key
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.find(key); e != nil {
		return e
	}
	e := &Entry{key: *key, family: f, node: node, isStart: isStart}
	e.age.touch()
	f.entries.Add(1)
	var list []*Entry
	s := t.slot(&key.Code)
	if old := s.entries.Load(); old != nil {
		list = slices.Clip(*old)
	}
	list = append(list, e)
	s.entries.Store(&list)
	t.filter(key.Code[0], key.Integers[0]).Add(1)
	t.recent[filterIndex(key.Code[0], key.Integers[0])].Store(e)
	t.entries = append(t.entries, e)
	t.trim()
	t.arm()
	return e
}

// trim drops entries until the table is within its limits. One that has been used since it was last passed gets another chance.
func (t *table) trim() {
	bytes := 0
	for _, e := range t.entries {
		bytes += e.size()
	}
	for chances := len(t.entries); len(t.entries) > maxEntries || bytes > t.maxBytes && len(t.entries) > 1; chances-- {
		e := t.entries[0]
		t.entries = slices.Delete(t.entries, 0, 1)
		if chances > 0 && e.age.used.Swap(false) {
			t.entries = append(t.entries, e)
		} else {
			bytes -= e.size()
			t.unlink(e)
		}
	}
}

func (t *table) unlink(e *Entry) {
	if t.dropped != nil {
		t.dropped(e)
	}
	s := t.slot(&e.key.Code)
	list := slices.DeleteFunc(slices.Clone(*s.entries.Load()), func(other *Entry) bool { return other == e })
	s.entries.Store(&list)
	t.filter(e.key.Code[0], e.key.Integers[0]).Add(-1)
	t.recent[filterIndex(e.key.Code[0], e.key.Integers[0])].CompareAndSwap(e, nil)
	if h := s.heat.Load(); h != nil {
		h.family.CompareAndSwap(e.family, nil)
		h.within.CompareAndSwap(e.family.progress, nil)
		h.starts.CompareAndSwap(e.family, nil)
	}
}

// decline drops a family of which no region would pay, and puts off the next recordings of its guest functions until later says.
func (t *table) decline(f *family, later func(*heat)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	isOwn := func(e *Entry) bool { return e.family == f }
	if slices.ContainsFunc(t.entries, func(e *Entry) bool { return isOwn(e) && e.latest.Load() != nil }) {
		return
	}
	for slots, i := t.slots.Load(), 0; i < buckets; i++ {
		h := slots[i].heat.Load()
		if h != nil && h.starts.CompareAndSwap(f, nil) {
			h.declined.Store(true)
			later(h)
		} else if h != nil && (h.family.CompareAndSwap(f, nil) || h.within.Load() == f.progress) {
			later(h)
		}
	}
	t.entries = slices.DeleteFunc(t.entries, func(e *Entry) bool {
		if isOwn(e) {
			t.unlink(e)
		}
		return isOwn(e)
	})
}

// arm has the table aged after the next collection.
func (t *table) arm() {
	if !t.armed {
		t.armed = true
		runtime.AddCleanup(new(unsafe.Pointer), (*table).collected, t)
	}
}

func (t *table) collected() {
	t.mu.Lock()
	defer t.mu.Unlock()
	now, warm, inUse := time.Now(), false, false
	t.entries = slices.DeleteFunc(t.entries, func(e *Entry) bool {
		if e.hasCountedMore() { // A long run does not look for its entry.
			e.age.touch()
		}
		idle := e.age.advance(now, idleTime)
		if idle {
			t.unlink(e)
		}
		return idle
	})
	for slots, i := t.slots.Load(), 0; i < buckets; i++ {
		h := slots[i].heat.Load()
		if h != nil && h.age.advance(now, h.patience()) {
			slots[i].heat.CompareAndSwap(h, nil)
		}
		warm = warm || h != nil
		inUse = inUse || h != nil && (h.family.Load() != nil || h.starts.Load() != nil || h.samples.Load() >= t.warmSamples)
	}
	if !inUse && len(t.entries) == 0 && t.idle != nil {
		t.idle()
	}
	for i := range t.declined {
		t.declined[i].Store(0)
	}
	t.armed = false
	if warm || len(t.entries) > 0 {
		t.arm()
	}
}
