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
	"io"
	"math/rand/v2"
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

// Config describes a keyed loop. A state is the address of the struct of its variables, on the heap.
type Config struct {
	Name     string
	Package  *Package
	Settings Settings
	StepName string   // in the library
	KeyNames []string // as the user wrote them
	// Step carries out one iteration, and returns 0 unless that leaves the loop.
	Step func(state unsafe.Pointer) int
	// Keys reads the keys, and reports false if a nil pointer is in the way.
	Keys func(state unsafe.Pointer, key *trace.Key) bool
}

// A Loop is the tiering state of one keyed loop. It is safe for concurrent use.
type Loop struct {
	Config
	policy policy
	table  table
	// watchesStarts says that some guest code runs too briefly to be entered anywhere but at its start.
	watchesStarts atomic.Bool

	preparing atomic.Bool
	recorder  atomic.Pointer[trace.Recorder]
	failed    atomic.Bool
	totals    totals

	counters [32]struct {
		_ [60]byte // Each has a cache line.
		n uint32
	}
}

// samplePeriod is the mean number of iterations between two samples, in Begin too. One costs about as much as three iterations.
const samplePeriod = 1024

// NewLoop returns a loop that is cold.
func NewLoop(c Config) *Loop {
	l := &Loop{Config: c, policy: policyOf(c.Settings)}
	l.watchesStarts.Store(c.Settings.Eager)
	l.table.maxBytes, l.table.warmSamples = l.policy.maxBytes, l.policy.prepare
	if !c.Settings.Eager {
		l.table.idle = l.release
	}
	if c.Settings.Log != nil {
		l.table.dropped = l.totals.keep
	}
	return l
}

// Begin returns how many iterations of a new run Go may carry out before it calls Find.
func (l *Loop) Begin(v *Visit) int {
	if l.watchesStarts.Load() {
		return 0
	}
	v.later = true
	return 1 + int(l.draw(v)>>21)
}

// draw returns a number that will do for a random one. A run may take only nanoseconds, which is too little to ask for
// a real one. Goroutines pick counters by where their stacks are, so they seldom share one, and then any value will do.
//
//go:norace
func (l *Loop) draw(v *Visit) uint32 {
	counter := &l.counters[uint32(uintptr(unsafe.Pointer(v))>>11)*0x9e3779b9>>27].n
	*counter += 0x9e3779b9
	return *counter
}

// Declines reports whether a new run had better be left to the original, which does not count. One in 32 is not, to see if it is still brief.
func (l *Loop) Declines(v *Visit, code trace.View) bool {
	return l.table.declinedAt(code).Load() == uintptr(code.Data) && code.Data != nil && l.draw(v)>>8&31 != 0
}

// countdown varies, so that the samples do not keep step with a guest's loop.
func countdown() int { return 1 + int(rand.Uint32()%(2*samplePeriod)) }

// MayEnter reports false for most positions at which no region begins.
func (l *Loop) MayEnter(code trace.View, pc int64) bool { return l.table.filter(code, pc).Load() != 0 }

// Find looks at a guest position. It returns the count for Go to go on with, or else 0 if Go is to call Run.
func (l *Loop) Find(v *Visit, key *trace.Key, count int) int {
	v.entry = l.table.find(key)
	found := v.entry.native() != nil
	if s := v.search; s != nil {
		switch {
		case found:
			s.succeed()
		case !v.IsDue(count):
			return count
		default:
			s.fail()
		}
		v.search, v.until = nil, 0
	}
	switch {
	case found, l.Settings.Eager:
		return 0
	case !v.later:
		if v.entry == nil && l.table.isBrief(&key.Code) {
			return 0
		}
		v.later = true
		l.missedStart()
	case v.entry == nil && !l.failed.Load():
		return l.sample(v, &key.Code)
	}
	return countdown()
}

// missedStart notes a run whose start has no region. Now and then it stops the watching of starts, if none has one.
func (l *Loop) missedStart() {
	if rand.Uint32()%4096 == 0 && !l.table.expectsStarts() {
		l.watchesStarts.Store(false)
	}
}

// prepare reads the library.
func (l *Loop) prepare() {
	err := l.Package.Use(func(source *trace.Source) error {
		r, err := trace.NewRecorder(source, l.StepName, l.KeyNames, l.Settings.Check)
		l.recorder.CompareAndSwap(nil, r)
		return err
	})
	if err != nil && !l.failed.Swap(true) {
		l.noteInGo("stays in Go: %v", err)
	}
}

// release lets go of the library until a guest function is warm again.
func (l *Loop) release() {
	if l.recorder.Swap(nil) != nil {
		l.preparing.Store(false)
	}
}

// Run carries out at least one iteration: in the region that Find has found, or to record it. It returns the step
// function's result if the loop has been left, and otherwise 0 and a count as Find does. key is room to read the keys into.
func (l *Loop) Run(v *Visit, state unsafe.Pointer, key *trace.Key) (left, count int) {
	first, e, ran := !v.later, v.entry, v.ran
	v.later, v.ran = true, nil
	switch c := e.native(); {
	case ran != nil:
		return l.exited(e, ran, v.exit, state), countdown()
	case l.Settings.Eager:
		return l.runEagerly(state, key, first), 0
	case c != nil:
		left, exit := l.enter(e, c, state)
		if left != 0 || exit == nil {
			return left, samplePeriod
		}
		count, _ = v.searchWith(&exit.search)
		return 0, count
	case e != nil || !l.Keys(state, key):
		return l.step(state), countdown()
	case first:
		return l.recordStart(state, key), countdown()
	}
	return l.recordLoop(state, key), countdown()
}

// Skip is Run for a caller that cannot enter native code now.
func (v *Visit) Skip() (left, count int) {
	v.later, v.ran = true, nil
	return 0, 4 * samplePeriod
}

// step carries out an iteration outside any region.
func (l *Loop) step(state unsafe.Pointer) int {
	if l.Settings.Log != nil {
		l.totals.stepped.Add(1)
	}
	return l.Step(state)
}
