package tier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/region"
	"github.com/residua/residua/x64native/internal/trace"
)

// totals counts what a loop has done, apart from what its present regions count for themselves.
type totals struct {
	compilations, failures, fallbacks atomic.Int64
	stepped, compiled, delegated      atomic.Uint64

	mu      sync.Mutex
	inGo    []string
	dropped []RegionReport // the busiest of the regions that have left the table
}

// maxInGo is how many reasons for staying in Go a loop keeps.
const maxInGo = 16

// noteInGo logs why a guest position or the loop stays in Go, and keeps that for the report.
func (l *Loop) noteInGo(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.logf("%s", text)
	t := &l.totals
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.inGo, text) {
		t.inGo = append(t.inGo[max(0, len(t.inGo)+1-maxInGo):], text)
	}
}

// retire keeps the counts of a region that has been replaced. c may be nil.
func (t *totals) retire(c *code) {
	if c != nil {
		t.compiled.Add(c.sum(region.Iteration))
		t.delegated.Add(c.sum(region.Delegation))
	}
}

// maxDropped is how many dropped regions a loop goes on reporting.
const maxDropped = 16

// keep keeps the counts and the report of an entry that is being dropped.
func (t *totals) keep(e *Entry) {
	c := e.latest.Load()
	if c == nil {
		return
	}
	t.retire(c)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropped = append(t.dropped, c.report())
	slices.SortStableFunc(t.dropped, busiestFirst)
	t.dropped = t.dropped[:min(len(t.dropped), maxDropped)]
}

func busiestFirst(a, b RegionReport) int { return cmp.Compare(b.Iterations, a.Iterations) }

// hasCountedMore reports whether the entry's region has counted iterations since the last call.
func (e *Entry) hasCountedMore() bool {
	before := e.counted
	if c := e.latest.Load(); c != nil {
		e.counted = c.sum(region.Iteration)
	}
	return e.counted != before
}

func (c *code) sum(kind region.SiteKind) (sum uint64) {
	for i, site := range c.Sites {
		if site.Kind == kind {
			sum += c.Counts[i]
		}
	}
	return sum
}

// A Report says what has become of one keyed loop. Iterations, calls and allocations are counted only if there is a log.
type Report struct {
	Loop                   string
	Compilations, Failures int
	Fallbacks              int // the compilations whose optimized code was not proved safe, and that so kept their checks
	// Compiled counts the iterations that began in a region, and Delegated those of them that it had the step function carry out.
	// Stepped counts those that ran one at a time, to be recorded or on the way to a region.
	Compiled, Delegated, Stepped uint64
	Regions                      []RegionReport // the busiest first, with a few that have been dropped if they counted
	// InGo says which guest positions have been left to Go and why, or why the whole loop has. It holds the latest few.
	InGo []string
}

// A RegionReport describes the compiled code that starts at one guest position.
type RegionReport struct {
	Guest                    string // that position
	Positions, Guards, Bytes int
	CompileTime              time.Duration
	Iterations               uint64
	// Each list starts with the most frequent.
	Exits, Calls, Allocations []Spot
}

// A Spot is a place where compiled code loses time.
type Spot struct {
	Pos    core.Position // in the VM's source
	Guest  string        // the guest position at which it is most frequent
	Detail string
	Count  uint64
}

// describe names a guest position by its code's address and length, and its numbers.
func describe(n *trace.Node) string {
	if n == nil {
		return "the start"
	}
	numbers := n.Key.Integers[:]
	for len(numbers) > 1 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	text := "pc " + strings.Trim(fmt.Sprint(numbers), "[]")
	if code := n.Key.Code[0]; code.Data != nil {
		text += fmt.Sprintf(" of code %p", code.Data)
	}
	return text
}

// Report returns what has become of the loop so far.
func (l *Loop) Report() Report {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	t := &l.totals
	r := Report{
		Loop: l.Name, Compilations: int(t.compilations.Load()), Failures: int(t.failures.Load()), Fallbacks: int(t.fallbacks.Load()),
		Compiled: t.compiled.Load(), Delegated: t.delegated.Load(), Stepped: t.stepped.Load(),
	}
	t.mu.Lock()
	r.InGo, r.Regions = slices.Clone(t.inGo), slices.Clone(t.dropped)
	t.mu.Unlock()
	for _, e := range l.table.entries {
		if c := e.latest.Load(); c != nil {
			r.Regions = append(r.Regions, c.report())
			r.Compiled, r.Delegated = r.Compiled+c.sum(region.Iteration), r.Delegated+c.sum(region.Delegation)
		}
	}
	slices.SortStableFunc(r.Regions, busiestFirst)
	return r
}

func (c *code) report() RegionReport {
	r := RegionReport{
		Guest: describe(c.Entry), Positions: c.Nodes, Guards: len(c.Exits), Bytes: c.native.Bytes, CompileTime: c.took, Iterations: c.sum(region.Iteration),
	}
	for i := range c.Exits {
		exit := &c.Exits[i]
		r.Exits = append(r.Exits, Spot{exit.Pos, describe(exit.At), exit.Cause(), uint64(c.exits[i].total.Load())})
	}
	for i, site := range c.Sites {
		spot := Spot{site.Pos, describe(site.At), site.Detail, c.Counts[i]}
		switch site.Kind {
		case region.Delegation:
			spot.Detail = "Go runs the whole iteration, since " + site.Detail
			r.Calls = append(r.Calls, spot)
		case region.HostCall:
			r.Calls = append(r.Calls, spot)
		case region.Allocation:
			r.Allocations = append(r.Allocations, spot)
		}
	}
	r.Exits, r.Calls, r.Allocations = rank(r.Exits), rank(r.Calls), rank(r.Allocations)
	return r
}

// rank adds up the spots that have one place and detail, drops those that never happened, and sorts the rest.
func rank(spots []Spot) (ranked []Spot) {
	byCount := func(a, b Spot) int { return cmp.Compare(b.Count, a.Count) }
	slices.SortStableFunc(spots, byCount)
	for _, s := range spots {
		if i := slices.IndexFunc(ranked, func(r Spot) bool { return r.Pos == s.Pos && r.Detail == s.Detail }); i >= 0 {
			ranked[i].Count += s.Count
		} else if s.Count > 0 {
			ranked = append(ranked, s)
		}
	}
	slices.SortStableFunc(ranked, byCount)
	return ranked
}

func (l *Loop) logf(format string, args ...any) {
	if log := l.Settings.Log; log != nil {
		fmt.Fprintf(log, "residua: %s: %s\n", l.Name, fmt.Sprintf(format, args...))
	}
}

// The log names so many spots of each kind, once a region has run so many iterations and whenever it has run ten times as many.
const (
	loggedSpots      = 3
	loggedIterations = 100_000
)

// logSpots logs where a region loses time, if it has run for long since it last did.
func (l *Loop) logSpots(c *code) {
	// Adding up the counts takes long, so look only at the runs whose number is a power of two.
	if runs := c.runs.Add(1); runs&(runs-1) != 0 {
		return
	}
	iterations := c.sum(region.Iteration)
	if iterations < max(loggedIterations, 10*c.logged.Load()) {
		return
	}
	c.logged.Store(iterations)
	r := c.report()
	l.logf("%s has run %d iterations", r.Guest, iterations)
	for i, spots := range [...][]Spot{r.Calls, r.Allocations} {
		for _, s := range spots[:min(len(spots), loggedSpots)] {
			l.logf("%v: %d %s, most at %s: %s", s.Pos, s.Count, [...]string{"calls to Go", "allocations"}[i], s.Guest, s.Detail)
		}
	}
}

func (l *Loop) logExit(c *code, index int) {
	exit := &c.Exits[index]
	l.logf("%v: exit taken %d times at %s: %s", exit.Pos, c.exits[index].total.Load(), describe(exit.At), exit.Cause())
}
