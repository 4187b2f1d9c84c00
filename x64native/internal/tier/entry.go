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
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/recompile"
	"github.com/residua/residua/x64native/internal/region"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/trace"
	"github.com/residua/residua/x64native/pipeline"
)

// An Entry is a guest position at which Go can enter a region.
type Entry struct {
	key     trace.Key
	code    atomic.Pointer[code] // nil while the first is compiled, and if the region does not pay
	age     age
	isStart bool // whether runs of the loop begin here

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
		size += 32 * c.bytes
	}
	return size
}

// code is a compiled region.
type code struct {
	*region.Region
	native  runner.Entry
	version int // of the profile that it was made of
	bytes   int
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
	defer s.Scope.Close()
	args, results := [1]uint64{uint64(uintptr(state))}, [runner.ResultWords]uint64{}
	err := c.native.Call(&s, args[:], results[:])
	if _, isTrap := errors.AsType[*core.Trap](err); isTrap {
		panic(fmt.Errorf("residua: internal error in compiled code: %w", err))
	}
	return int(int64(results[0])), err == nil
}

// enter runs an entry's code, and then Go for at least one iteration, unless the loop has been left. It also returns the exit that was taken, if any.
func (l *Loop) enter(e *Entry, c *code, state unsafe.Pointer) (left int, exit *exitCount) {
	result, ran := c.run(state)
	if !ran {
		e.code.CompareAndSwap(c, nil)
		return l.step(state), nil
	}
	l.logSpots(c)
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
	l.locked(func(*trace.Recorder) {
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

// maxCompilations is how many regions are made of one profile. Real programs have settled long before.
const maxCompilations = 48

// compile has a region made of the entry's profile as it is now, in the background unless the settings are eager.
func (l *Loop) compile(e *Entry) {
	recompile.Work[*code]{
		Compile:      func(context.Context) (*code, error) { return l.build(e) },
		Install:      func(c *code, err error) error { return l.install(e, c, err) },
		InBackground: l.policy.inBackground,
	}.Request(&e.family.queue, &e.job)
}

// install gives an entry its new code, or leaves it in Go after an error.
func (l *Loop) install(e *Entry, c *code, err error) error {
	switch {
	case errors.Is(err, errDoesNotPay):
		l.logf("%s stays in Go: %v", describe(e.node), err)
	case err != nil && l.Settings.Check:
		panic(err)
	case err != nil:
		l.totals.failures.Add(1)
		l.logf("%s stays in Go: %v", describe(e.node), err)
	default:
		l.totals.compilations.Add(1)
		l.logf("compiled %s: %d positions, %d guards, %d bytes in %v", describe(e.node), c.Nodes, len(c.Exits), c.bytes, c.took.Round(10*time.Microsecond))
		e.family.compiled.Store(!e.isStart)
		l.totals.retire(e.latest.Swap(c))
	}
	e.code.Store(c)
	return err
}

var errDoesNotPay = errors.New("compiled code would not be faster")

func (l *Loop) build(e *Entry) (*code, error) {
	start, c := time.Now(), new(code)
	links, err := l.makeRegion(e, c)
	if err != nil {
		return nil, err
	}
	c.native, c.bytes, err = runner.Build(c.Program, 0, links, runner.Options{Target: pipeline.HostTarget()})
	if err != nil {
		return nil, err
	}
	c.exits, c.took = make([]exitCount, len(c.Exits)), time.Since(start)
	return c, nil
}

// makeRegion is the part of a compilation that needs the package's lock.
func (l *Loop) makeRegion(e *Entry, c *code) (runner.Links, error) {
	l.Package.mu.Lock()
	defer l.Package.mu.Unlock()
	l.Package.building.Store(true)
	defer l.Package.building.Store(false)
	r, f := l.recorder.Load(), e.family
	if e.node.Tree == nil {
		return runner.Links{}, fmt.Errorf("%w: its first iteration panics", errDoesNotPay)
	}
	iterations, delegated, reason := region.Weigh(e.node)
	switch {
	case f.profile.Size() > l.policy.maxBytes/4: // Compiling takes several times as much.
		return runner.Links{}, fmt.Errorf("%w: it is too large", errDoesNotPay)
	case 100*delegated > l.policy.maxDelegatedPercent*iterations:
		return runner.Links{}, fmt.Errorf("%w: %d%% of its iterations call Go, most since %s", errDoesNotPay, 100*delegated/iterations, reason)
	case e.isStart && iterations-8*delegated < l.policy.minIterations*e.node.Tree.Count:
		return runner.Links{}, fmt.Errorf("%w: it is too short", errDoesNotPay)
	}
	if l.Settings.Fail {
		c.fuse = new(int64)
	}
	f.queue.CountVersion()
	c.Region, c.version = region.Build(r, e.node, &f.hints, region.Options{Count: l.Settings.Log != nil, Fuse: c.fuse}), f.profile.Version
	links := runner.Links{Bindings: heap.Bindings{Types: r.Source.Bindings.Types, Externs: c.Externs}, Budget: heap.Limit(math.MaxInt64)}
	for _, host := range c.Hosts {
		switch host {
		case region.Step:
			links.Funcs = append(links.Funcs, l.Step)
		case region.Slots:
			links.Funcs = append(links.Funcs, trace.SlotsOf)
		case region.Element:
			links.Funcs = append(links.Funcs, trace.ElementOf)
		case region.Address:
			links.Funcs = append(links.Funcs, region.AddressOf)
		case region.Tagged:
			links.Funcs = append(links.Funcs, region.PointerTo)
		default:
			links.Funcs = append(links.Funcs, r.Source.Hosts[host])
		}
	}
	return links, nil
}
