// Package tier decides when a VM's keyed loop runs in Go, is recorded, and runs as native code.
//
//	cold       Go runs the loop, and shows its keys about once in a thousand iterations
//	hot        a stretch of iterations is recorded, and a goroutine compiles the loop that they went round
//	compiled   Go enters the region when it comes to that position, and goes on from wherever it exits
//
// An exit that is taken often is recorded from in turn, and its region is compiled again. A region that
// does not pay is given up. Regions belong to the guest's code, so all VMs and goroutines share them.
package tier

import (
	"cmp"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/x64native/internal/trace"
)

// Settings is what the environment variable RESIDUA chooses.
type Settings struct {
	Eager bool      // compile whatever runs twice, at once, and leave no iteration to Go's copy of the loop
	Check bool      // test the promises that compiled code relies on
	Fail  bool      // make each guard fail in turn, to test the exits
	Log   io.Writer // if it is not nil, regions count what they do, and it gets a report
}

// A Package is the library that the loops of one generated package share.
type Package struct {
	open   func() (*trace.Source, error)
	opened sync.Once
	mu     sync.Mutex // guards the source, and every profile
	source *trace.Source
	err    error
	// building says that a compilation holds the lock, so that a recording would have to wait.
	building atomic.Bool
}

// NewPackage returns a package whose library open reads, when a loop first grows hot. If that fails, its loops stay in Go.
func NewPackage(open func() (*trace.Source, error)) *Package { return &Package{open: open} }

// Config describes a keyed loop. A state is the address of the struct of its variables, on the heap.
type Config struct {
	Name     string
	Package  *Package
	Settings Settings
	// StepName and KeysName are those of its functions in the library. KeyNames has the keys as the user wrote them.
	StepName, KeysName string
	KeyNames           []string
	// Step carries out one iteration, and returns 0 unless that leaves the loop.
	Step func(state unsafe.Pointer) int
	// Keys reads the keys, and reports false if a nil pointer is in the way.
	Keys func(state unsafe.Pointer, key *trace.Key) bool
}

// A Loop is the tiering state of one keyed loop. It is safe for concurrent use.
type Loop struct {
	Config
	limits thresholds
	table  table
	// watchesStarts says that some guest code runs too briefly to be entered anywhere but at its start.
	watchesStarts atomic.Bool

	preparing atomic.Bool
	recorder  atomic.Pointer[trace.Recorder]
	failed    atomic.Bool
	totals    totals

	counters [31]struct {
		_ [60]byte // Each has a cache line.
		n uint32
	}
}

// thresholds holds how much must happen before each step of tiering.
type thresholds struct {
	prepare, record int32 // samples of one guest function before the library is read, and before it is recorded
	again           int32 // further samples before it is recorded at another place
	exits           int64 // failures of a guard before the recording goes on from it
	maxBytes        int   // of the profiles and regions that are kept
	quiet, longest  int   // iterations without a new path that end a recording, and those that end any
}

// samplePeriod is the mean number of iterations between two samples, in First too. One costs about as much as three iterations.
const samplePeriod = 1024

var (
	// A recording takes a millisecond or two, so it waits until the guest function has run for
	// several. A path that it misses costs another compilation, which takes ten times as long.
	usual = thresholds{prepare: 384, record: 512, again: 48, exits: 8, quiet: 5000, longest: 40000, maxBytes: 256 << 20}
	eager = thresholds{again: 16, exits: 2, quiet: 4, longest: 250, maxBytes: 4 << 20}
)

// NewLoop returns a loop that is cold.
func NewLoop(c Config) *Loop {
	l := &Loop{Config: c, limits: usual}
	if c.Settings.Eager {
		l.limits = eager
		l.watchesStarts.Store(true)
	}
	l.table.maxBytes = l.limits.maxBytes
	return l
}

// First returns how many iterations of a new run Go may carry out before it calls Find. A run may take only
// nanoseconds, which is too little to ask for a random number. Goroutines pick counters by where their stacks
// are, so they seldom share one, and then any value will do.
//
//go:norace
func (l *Loop) First(stack uintptr) int {
	if l.watchesStarts.Load() {
		return 0
	}
	counter := &l.counters[stack>>13%uintptr(len(l.counters))].n
	*counter += 0x9e3779b9
	return 1 + int(*counter>>21)
}

// countdown varies, so that the samples do not keep step with a guest's loop.
func (l *Loop) countdown() int { return 1 + int(rand.Uint32()%(2*samplePeriod)) }

// Find looks at a guest position, which is the first of its run if first is set. It returns
// how many iterations Go may carry out before it calls Find again, or else 0 and what to pass to Run.
func (l *Loop) Find(key *trace.Key, first bool) (countdown int, e *Entry) {
	e, compiled := l.table.find(key)
	switch {
	case e != nil && e.code.Load() != nil, l.Settings.Eager:
		return 0, e
	case first:
		if e == nil && l.table.isBrief(&key.Code) {
			return 0, nil
		}
		l.missedStart()
	case e != nil, l.failed.Load():
	default:
		h := l.table.heatOf(&key.Code)
		samples := h.samples.Add(1)
		if samples >= l.limits.prepare && !l.preparing.Load() && !l.preparing.Swap(true) {
			go l.prepare()
		}
		if compiled && h.search.isDue() || samples >= l.limits.record && l.recorder.Load() != nil {
			return 0, nil
		}
	}
	return l.countdown(), nil
}

// missedStart notes a run whose start has no region. Now and then it stops the watching of starts, if none has one.
func (l *Loop) missedStart() {
	if rand.Uint32()%4096 == 0 && !l.table.expectsStarts() {
		l.watchesStarts.Store(false)
	}
}

// prepare reads the library.
func (l *Loop) prepare() {
	p := l.Package
	p.opened.Do(func() { p.source, p.err = p.open() })
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.recorder.Load() != nil || l.failed.Load() {
		return
	}
	var r *trace.Recorder
	err := p.err
	if err == nil {
		functions := trace.Loop{Step: p.source.Program.Func(l.StepName), Keys: p.source.Program.Func(l.KeysName)}
		r, err = trace.NewRecorder(p.source, functions, l.KeyNames, l.Settings.Check)
	}
	if err != nil {
		l.failed.Store(true)
		l.logf("stays in Go: %v", err)
		return
	}
	l.recorder.Store(r)
}

// Run goes on with the loop for as long as that is worth while. It returns the step function's result if
// the loop has been left, and otherwise 0 and a countdown as Find does. key is room to read the keys into.
func (l *Loop) Run(state unsafe.Pointer, key *trace.Key, e *Entry, first bool) (left, countdown int) {
	if l.Settings.Eager && l.recorder.Load() == nil {
		l.prepare()
	}
	var from *search      // where the iterations since the last region began
	var h *heat           // of the guest function, if they began at a sample
	steps, length := 0, 0 // that are left of the search, and in all
	if e == nil && !first && l.Keys(state, key) {
		h = l.table.heatOf(&key.Code)
		_, compiled := l.table.find(key)
		switch {
		case l.Settings.Eager:
			from, length = &h.search, searchAfterSample
		case compiled:
			from, length = &h.search, h.search.length()
		}
		steps = length
	}
	for ; ; first = false {
		var c *code
		if e != nil {
			c = e.code.Load()
		}
		switch {
		case c != nil:
			result, ran := c.run(state)
			if !ran {
				e.code.CompareAndSwap(c, nil)
				return l.step(state), l.countdown()
			}
			l.logSpots(c)
			if result < 0 {
				return -result, 0
			}
			left, from, h, length = l.exited(e, c, result, state), &c.exits[result].search, nil, 0
			if from.isDue() {
				length = searchAfterExit
			}
			steps = length
		case e == nil && steps == 0:
			left = l.recordIfHot(state, key, first)
		default:
			left = l.step(state)
		}
		steps--
		if left != 0 || steps < 0 {
			from.fail(length-max(steps, 0), left == 0)
		}
		switch {
		case left != 0:
			if h != nil && h.samples.Load() >= l.limits.record {
				l.markBrief(h)
			}
			return left, 0
		case steps < 0 && !l.Settings.Eager:
			return 0, l.countdown()
		case steps < 0:
			steps = searchAfterSample
		}
		e = nil
		if l.Keys(state, key) {
			e, _ = l.table.find(key)
		}
	}
}

// eagerPatience returns how often a guest function is seen before eager settings record it. That is
// once at first, and grows, so that a test suite with thousands of guests does not spend minutes compiling.
func (l *Loop) eagerPatience() int32 {
	n := int32(min(l.totals.compilations.Load()/32, 1<<10))
	return 1 + n*n
}

// markBrief has the next run of a guest function recorded from its start, unless one has been.
func (l *Loop) markBrief(h *heat) {
	if !l.Settings.Eager && !h.wasBrief.Swap(true) {
		h.brief.Store(true)
		l.watchesStarts.Store(true)
	}
}

// step carries out an iteration outside any region.
func (l *Loop) step(state unsafe.Pointer) int {
	if l.Settings.Log != nil {
		l.totals.stepped.Add(1)
	}
	return l.Step(state)
}

// recordIfHot records from the current position if its guest function has been seen often enough, and else carries out one iteration.
func (l *Loop) recordIfHot(state unsafe.Pointer, key *trace.Key, first bool) (left int) {
	if l.recorder.Load() == nil || !l.Keys(state, key) {
		return l.step(state)
	}
	h := l.table.heatOf(&key.Code)
	samples := h.samples.Load()
	switch {
	case l.Settings.Eager && h.samples.Add(1) <= l.eagerPatience():
		return l.step(state)
	case l.Settings.Eager:
	case l.Package.building.Load(), h.family.Load().isBusy():
		return l.step(state)
	case first && h.brief.Swap(false):
	case first, samples < l.limits.record, !h.samples.CompareAndSwap(samples, l.limits.record-l.limits.again<<min(h.recordings.Add(1), 12)):
		return l.step(state)
	}
	s := l.newSession(new(family), state)
	if !first && !l.Settings.Eager && !h.family.CompareAndSwap(nil, s.family) {
		s.family = cmp.Or(h.family.Load(), s.family)
	}
	var start *trace.Node
	l.locked(func(*trace.Recorder) { start = s.family.profile.Root(*key) })
	left = s.record(start, false)
	if first {
		l.open(s.family, start, true)
		return left
	}
	if left != 0 {
		l.markBrief(h)
	}
	if header := s.header(s.busiest); header != nil {
		l.open(s.family, header, false)
	} else if l.Settings.Eager && left == 0 { // The code may have no loop at all.
		h.samples.Store(-l.limits.again << min(h.recordings.Add(1), 12))
	}
	return left
}
