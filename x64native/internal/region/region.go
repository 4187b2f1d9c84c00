// Package region turns the traces of connected guest positions into one Core function.
//
// It walks the positions in reverse postorder, and evaluates each trace on symbolic values, called terms.
// Three things make the result faster than the traces put end to end:
//
//   - Stores to the VM's own state are deferred, and allocations are virtual, for as long as nothing
//     but this code can see them. A boxed number that goes round a loop becomes a block parameter.
//   - A decision with one recorded case becomes a guard. One that is invariant in a loop moves before it.
//   - A guard that fails goes back to the last checkpoint, which is the start of some iteration
//     since which nothing has been stored for real. Its exit makes the objects and stores that
//     were deferred at that point, and Go goes on from there. So the code itself never panics.
//
// For the guest loop "for i < n { i++ }" of a VM with boxed integers, the function is
//
//	guard that the variables i and n hold integers, and load them
//	loop(i):
//		checkpoint: box i, and store it and the VM's pc
//		guard i < n
//		jump loop(i + 1)
//
// What a loop's header may assume depends on its body, so the walk is repeated until no assumption changes.
//
//	term.go, algebra.go   terms, and how they are simplified
//	schedule.go           where a term is computed; guards and facts
//	memory.go, alias.go   deferred stores, and what may be the same memory
//	speculate.go          loads that are taken for constants
//	host.go, cache.go     maps, and other calls to Go
//	tagged.go             numbers that are kept in pointers
//	virtual.go            virtual objects
//	walk.go               one pass over the traces
//	merge.go, loop.go     where paths meet
//	describe.go           the state as the arguments of an edge
//	emit.go, compute.go   the Core
package region

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/trace"
)

// A Region is a Core program whose one function takes the ref to a loop's variables, when their keys are those of Entry.
// It returns the index of one of Exits, or the negation of the step function's result if the loop has been left.
type Region struct {
	Program *core.Program
	// Bindings and Hosts are what it is to be linked to.
	Bindings heap.Bindings
	Hosts    []any
	Entry    *trace.Node
	Nodes    int // how many positions it covers
	Exits    []Exit
	// Sites describes what each of Counts counts, if the options asked for them.
	Sites  []Site
	Counts []uint64
}

// An Exit is a guard, with where Go goes on when it fails.
type Exit struct {
	// Resume is the position that the loop's variables are left at. With After, they are at some successor of it.
	Resume *trace.Node
	After  bool
	// At is the position whose iteration has the guard, and Pos its place in the VM's source.
	At  *trace.Node
	Pos core.Position

	guess guess
}

// Cause says what the guard expected.
func (e *Exit) Cause() string { return causes[e.guess.kind] }

// A Site is something that a region counts for a report.
type Site struct {
	Kind   SiteKind
	At     *trace.Node
	Pos    core.Position
	Detail string // why an iteration is delegated, the host function's name, or the type that is allocated
}

// A SiteKind is what happens at a Site.
type SiteKind uint8

// The kinds of site.
const (
	Iteration SiteKind = iota
	Delegation
	HostCall
	Allocation
)

// A guess is an assumption that the profile does not state, and that a failing guard refutes.
type guess struct {
	kind    guessKind
	site    site
	offset  int64 // for a merge, which cell
	field   field // in place of a site, for all the loads of one
	hoisted *trace.Node
}

// A site is the part of the profile that is being evaluated. One field is set, or for a loop's header its node and that one's tree.
type site struct {
	op      *trace.Op
	segment *trace.Segment
	node    *trace.Node
}

type guessKind uint8

const (
	recorded     guessKind = iota // no guess: only what the traces saw has been compiled
	oneType                       // an interface keeps the one type that it was seen with
	oneValue                      // a number or string in memory keeps the one value that it was seen with
	oneSlot                       // a map keeps a key where it was seen
	aliased                       // two accesses keep their distance
	unaliased                     // two accesses do not overlap
	carried                       // a deferred store can go through a merge
	unboxed                       // a value keeps its type through a merge
	smallInteger                  // a number of the VM's is far from overflow
	roomy                         // a slice has room for what is appended
	rareCall                      // an iteration is delegated so rarely that it may as well exit
)

var causes = [...]string{
	recorded:     "a path that was not recorded",
	oneType:      "a value of another type",
	oneValue:     "a value that seemed constant",
	oneSlot:      "a map of another shape",
	aliased:      "two addresses at another distance",
	unaliased:    "memory that overlaps",
	carried:      "memory that overlaps where paths meet",
	unboxed:      "a variable that changes its type",
	smallInteger: "a number near overflow",
	roomy:        "a slice that outgrows its capacity",
	rareCall:     "a call to Go that seemed rare",
}

// Hints is what has been learnt from the failures of earlier regions of one profile. The zero Hints know nothing.
type Hints struct {
	// Version rises with all that is learnt.
	Version int

	refuted map[guess]int
	// distrustsMerges says that a store has failed to go through a merge, so that others may only if their guards move out of a loop.
	distrustsMerges bool
	uncarried       map[*trace.Node]int  // how many stores have failed to go through the merge at each position
	hot             map[*trace.Node]bool // the positions at which exits are frequent
}

// Refute learns from a guard that fails often, and reports whether another region would differ. newPaths says
// that recording at the exit has added to the profile, which explains the failure of any guard that is not a guess.
func (h *Hints) Refute(e *Exit, newPaths bool) bool {
	g := e.guess
	if h.hot == nil {
		h.hot, h.uncarried = map[*trace.Node]bool{}, map[*trace.Node]int{}
	}
	if g.kind == carried {
		h.uncarried[g.site.node]++
		h.distrustsMerges = true
	}
	switch {
	case g.kind == oneType && newPaths, g.kind == unboxed && newPaths && g.hoisted != nil:
	case g.kind != recorded:
		g.hoisted = nil
		h.refute(g)
	case newPaths:
	case g.hoisted != nil:
		h.refute(g)
		h.refute(guess{hoisted: g.hoisted})
	case h.hot[e.Resume]:
		return false
	default:
		h.hot[e.Resume] = true
	}
	h.Version++
	return true
}

func (h *Hints) refute(g guess) {
	if h.refuted == nil {
		h.refuted = map[guess]int{}
	}
	h.refuted[g]++
}

// Options adjusts a region.
type Options struct {
	// Step carries out one iteration in Go.
	Step func(state unsafe.Pointer) int
	// Count fills in the region's Sites, and has it count them.
	Count bool
	// Fuse, if it is not nil, is counted down by each guard, and makes the one fail that brings it to zero.
	Fuse *int64
}

// maxPasses is the number of passes after which the loops are given up on, and keep nothing from one iteration to the next.
const maxPasses = 40

// Build makes the region of all that the profile has seen follow entry. It must have the recorder's source to itself.
func Build(r *trace.Recorder, entry *trace.Node, hints *Hints, o Options) *Region {
	w := newWalker(r, newFlow(entry), hints, o.Count)
	for passes := 1; !w.pass(); passes++ {
		if passes == maxPasses {
			w.flow.giveUpLoops()
		}
	}
	w.finishCheckpoints()
	region := emit(r, w.schedule, o)
	region.Entry, region.Nodes = entry, len(w.flow.Order())-1
	return region
}
