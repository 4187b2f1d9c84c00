package tier

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/internal/recompile"
	"github.com/residua/residua/x64native/internal/region"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/pipeline"
)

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
	case errors.Is(err, errUpToDate):
		c, err = e.latest.Load(), nil
	case errors.Is(err, errDoesNotPay):
		l.noteInGo("%s stays in Go: %v", describe(e.node), err)
		if l.policy.declines {
			l.table.decline(e.family, l.putOff)
		}
	case err != nil && l.Settings.Check && !reject.IsUnproved(err):
		panic(err)
	case err != nil:
		l.totals.failures.Add(1)
		l.noteInGo("%s stays in Go: %v", describe(e.node), err)
	default:
		l.totals.compilations.Add(1)
		l.logf("compiled %s: %d positions, %d guards, %d bytes in %v", describe(e.node), c.Nodes, len(c.Exits), c.native.Bytes, c.took.Round(10*time.Microsecond))
		if c.native.Unproved != nil {
			l.totals.fallbacks.Add(1)
			l.logf("%s keeps its checks, as its optimized code was not proved safe: %v", describe(e.node), c.native.Unproved)
		}
		e.family.compiled.Store(!e.isStart)
		l.totals.retire(e.latest.Swap(c))
	}
	e.code.Store(c)
	return err
}

var (
	errDoesNotPay = errors.New("compiled code would not be faster")
	errTooShort   = fmt.Errorf("%w: it is too short", errDoesNotPay)
	errUpToDate   = errors.New("nothing has been learnt since the last compilation")
)

func (l *Loop) build(e *Entry) (*code, error) {
	start, c := time.Now(), new(code)
	links, isShort, err := l.makeRegion(e, c)
	if err != nil {
		return nil, err
	}
	c.native, err = runner.Build(c.Program, 0, links, runner.Options{Target: pipeline.HostTarget(), Hurried: true})
	if err != nil {
		return nil, err
	}
	isLeaf := c.native.Machine.IsLeaf() && c.native.Machine.NeverStops()
	if isShort && !isLeaf {
		return nil, errTooShort
	}
	if isLeaf && l.policy.callsLeaves && c.fuse == nil {
		c.leaf = c.native.Machine
	}
	c.exits, c.took = make([]exitCount, len(c.Exits)), time.Since(start)
	return c, nil
}

// makeRegion is the part of a compilation that needs the package's lock. It also reports whether the region is so short that it pays only as a leaf.
func (l *Loop) makeRegion(e *Entry, c *code) (links runner.Links, isShort bool, err error) {
	l.Package.mu.Lock()
	defer l.Package.mu.Unlock()
	l.Package.building.Store(true)
	defer l.Package.building.Store(false)
	f := e.family
	if last := e.latest.Load(); last != nil && last.version == f.profile.Version && last.hinted == f.hints.Version {
		return links, false, errUpToDate
	}
	isShort, err = l.weigh(e)
	if err != nil {
		return links, false, err
	}
	if l.Settings.Fail {
		c.fuse = new(int64)
	}
	f.queue.CountVersion()
	c.Region = region.Build(f.recorder, e.node, &f.hints, region.Options{Step: l.Step, Count: l.Settings.Log != nil, Fuse: c.fuse})
	c.version, c.hinted = f.profile.Version, f.hints.Version
	return runner.Links{Bindings: c.Bindings, Funcs: c.Hosts, Budget: heap.Limit(math.MaxInt64)}, isShort, nil
}

// delegationCost is how many iterations in a region gain what one that it delegates loses.
const delegationCost = 8

// weigh returns an error if an entry's region would not pay.
func (l *Loop) weigh(e *Entry) (isShort bool, err error) {
	if e.node.Tree == nil {
		return false, fmt.Errorf("%w: its first iteration panics", errDoesNotPay)
	}
	iterations, delegated, reason := region.Weigh(e.node)
	runs := e.node.Tree.Count
	isShort = e.isStart && iterations-delegationCost*delegated < l.policy.minIterations*runs
	switch {
	case l.isTooLarge(e.family):
		return false, fmt.Errorf("%w: it is too large", errDoesNotPay)
	case 100*delegated > l.policy.maxDelegatedPercent*iterations:
		return false, fmt.Errorf("%w: %d%% of its iterations call Go, most since %s", errDoesNotPay, 100*delegated/iterations, reason)
	case isShort && (delegated > 0 || iterations < l.policy.minLeafIterations*runs):
		return false, errTooShort
	}
	return isShort, nil
}
