package tier

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/recompile"
	"github.com/residua/residua/x64native/internal/region"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/trace"
)

// An Entry is a guest position at which Go can enter a region.
type Entry struct {
	key     trace.Key
	code    atomic.Pointer[code] // nil while the first is compiled, and if the region does not pay
	age     age
	counted uint64 // the iterations of its region at the last collection
	isStart bool   // whether runs of the loop begin here

	family     *family
	node       *trace.Node
	job        recompile.Job
	opened     atomic.Bool // by a recording that began at a sample
	superseded atomic.Bool // by a region for an outer loop
	latest     atomic.Pointer[code]
}

// native returns the code of an entry, or nil if it is nil or has none.
func (e *Entry) native() *code {
	if e == nil {
		return nil
	}
	return e.code.Load()
}

// size estimates the memory that the entry holds, with its share of its family's. Code keeps its Core for the exits.
func (e *Entry) size() int {
	size := e.family.profile.Size() / int(e.family.entries.Load())
	if c := e.latest.Load(); c != nil {
		size += 32 * c.native.Bytes
	}
	return size
}

// code is a compiled region.
type code struct {
	*region.Region
	native  runner.Built
	leaf    *machine.Entry // the same, if Go may call it with the state on its stack
	version int            // of the profile that it was made of
	hinted  int            // the version of the hints
	took    time.Duration
	exits   []exitCount
	// fuse is what the guards count down when they are made to fail, and fuses the number of runs so far.
	fuse   *int64
	fuses  atomic.Int64
	runs   atomic.Uint64 // counted for the log
	logged atomic.Uint64 // the iterations at the last report
}

type exitCount struct {
	total      atomic.Int64
	run        recompile.Counter // of failures
	recordings atomic.Int32
	answered   atomic.Bool // whether it has led to a request for a compilation
	search     search      // for a region, from where the exit leads
}

// run runs the region. It reports false, having done nothing, if it cannot be started, as when no stack can be mapped.
// A region never traps, so a trap is a fault of the compiler's.
func (c *code) run(state unsafe.Pointer) (result int, ran bool) {
	if c.fuse != nil {
		// The fuse burns for 1, 2, 1, 2, 3, 1, 2, 3, 4 guards and so on, so that each guard on a path gets its turn.
		n := c.fuses.Add(1)
		row := int64(math.Sqrt(float64(2 * n)))
		*c.fuse = 1 + n%(row+1)
	}
	s := runner.State{Context: context.Background()}
	args, results := [1]uint64{uint64(uintptr(state))}, [runner.ResultWords]uint64{}
	err := c.native.Call(&s, args[:], results[:])
	s.Scope.Close() // After a panic it is merely garbage.
	if err == nil {
		return int(int64(results[0])), true
	}
	if _, isTrap := errors.AsType[*core.Trap](err); isTrap {
		panic(internalError(err))
	}
	return 0, false
}

// RunLeaf runs the region that Find has found, if that never calls Go or yields, so that the state may be on the stack. It
// returns the step function's result if the loop has been left. Otherwise it returns 0, and Run must follow.
func (v *Visit) RunLeaf(state unsafe.Pointer) (left int) {
	c := v.entry.native()
	if c == nil || c.leaf == nil {
		return 0
	}
	args := [1]unsafe.Pointer{state}
	result, _, err := c.leaf.RunLeaf(context.Background(), unsafe.Pointer(&args))
	if err != nil {
		panic(internalError(err))
	}
	if int(result) < 0 {
		return -int(result)
	}
	v.ran, v.exit = c, int(result)
	return 0
}

func internalError(trap error) error {
	return fmt.Errorf("residua: internal error in compiled code: %w", trap)
}

// enter runs an entry's code, and then Go for at least one iteration, unless the loop has been left. It also returns the exit that was taken, if any.
func (l *Loop) enter(e *Entry, c *code, state unsafe.Pointer) (left int, exit *exitCount) {
	result, ran := c.run(state)
	if !ran {
		e.code.CompareAndSwap(c, nil)
		return l.step(state), nil
	}
	if l.Settings.Log != nil {
		l.logSpots(c)
	}
	if result < 0 {
		return -result, nil
	}
	return l.exited(e, c, result, state), &c.exits[result]
}

// exited counts a failed guard, and carries out at least one iteration. It returns the last one's result.
func (l *Loop) exited(e *Entry, c *code, index int, state unsafe.Pointer) (left int) {
	if c.fuse != nil && *c.fuse == 0 {
		return l.step(state)
	}
	count := &c.exits[index]
	if total := count.total.Add(1); total >= 1<<14 && total&(total-1) == 0 {
		l.logExit(c, index)
	}
	// The failures are judged in runs, each twice as long as the last that led to a recording.
	length := l.policy.exits << (count.recordings.Load() + l.policy.patience*int32(e.family.queue.Versions()))
	superseded := e.superseded.Load()
	if superseded {
		length *= supersededPatience
	}
	interval, due := count.run.Add(length)
	exit := &c.Exits[index]
	switch {
	case due:
	case l.Settings.Check && count.total.Load() == 1: // Only a recording finds a broken promise.
		return l.newSession(e.family, state).record(exit.Resume, exit.After)
	default:
		return l.step(state)
	}
	if interval > l.policy.harmlessExits {
		return l.step(state)
	}
	costly := length > 1 && interval < l.policy.costlyExits
	if e.family.queue.Active() || l.Package.building.Load() || e.latest.Load() != c {
		if costly && e.job.Pending() { // Its successor is on the way.
			e.code.CompareAndSwap(c, nil)
		}
		return l.step(state)
	}
	if count.answered.Load() && e.job.Pending() {
		return l.step(state)
	}
	recordings := count.recordings.Add(1)
	l.logExit(c, index)
	s := l.newSession(e.family, state)
	left = s.record(exit.Resume, exit.After)
	learnt := false
	s.locked(func(*trace.Recorder) {
		f := e.family
		learnt = !f.queue.Exhausted(maxCompilations) && e.latest.Load() == c && f.hints.Refute(exit, f.profile.Version != c.version)
	})
	if costly && !learnt && recordings >= hopelessRecordings {
		e.code.CompareAndSwap(c, nil)
	}
	if !learnt {
		return left
	}
	count.answered.Store(true)
	// If the recording has gone round another loop, that gets a region. The old one still serves a run that is in its own.
	next := e
	if header := s.header(); header != nil && !e.isStart && !superseded {
		if other := l.table.add(e.family, header, false); other.node == header {
			next = other
		}
	}
	e.superseded.Store(next != e)
	next.superseded.Store(false)
	l.compile(next)
	return left
}

// supersededPatience is how many times longer a region waits to be compiled again, if there is one for a loop around it.
const supersededPatience = 64

// hopelessRecordings is how many recordings at a costly exit must teach nothing for its region to be given up.
const hopelessRecordings = 5

// open compiles the first region for a position.
func (l *Loop) open(f *family, n *trace.Node, isStart bool) {
	if e := l.table.add(f, n, isStart); e.family == f && e.latest.Load() == nil && !e.opened.Swap(true) {
		l.compile(e)
	}
}
