package machine

// This file is the runner's side of docs/heap.md: what a run of managed code needs besides a block.

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// ErrRelease is the refusal of managed code under a release of Go that it has not been tested with.
var ErrRelease = errors.New("native code uses the heap only under Go 1.26")

const (
	// A batch starts with one object, and doubles at each refill up to these sizes.
	maxBatchObjects, maxBatchBytes = 128, 8 << 10
	// settleEvery is how many runs and safe points a batch may go on pointing to an object that has been taken.
	settleEvery = 16
	// keptRoots is the size of the largest root stack, beyond its slack, that is kept between runs.
	keptRoots = 32
)

// Heap describes what a managed program allocates.
type Heap struct {
	batches   []machineir.Batch
	types     []*heap.Allocator // by batch
	rootSlack int
	omit      machineir.Omission
}

// NewHeap returns nil for a program that is not managed. With an omission, which is for tests, the collector is not shown the log or the root words.
func NewHeap(h *machineir.Heap, omit machineir.Omission) *Heap {
	if !h.Managed {
		return nil
	}
	described := &Heap{batches: h.Batches, rootSlack: h.RootSlack, omit: omit}
	for _, b := range h.Batches {
		described.types = append(described.types, heap.NewAllocator(h.Types[b.Type]))
	}
	return described
}

// roots lies on the goroutine's stack, where a store needs no barrier.
type roots [abi.RootWords]unsafe.Pointer

// A mutator serves one run at a time. It keeps its block, so the words of the context last from one run to the next.
type mutator struct {
	*Heap
	block     *block
	ctx       unsafe.Pointer
	supplies  []supply // by batch
	singles   bool     // whether any of them is
	rootStack []unsafe.Pointer
	fresh     unsafe.Pointer // keeps the object of the last refill alive until the code has it
	events    uint8
	unseen    [abi.RootWords]uintptr // stands in for the roots when they are omitted
}

// A supply is the objects of a batch.
type supply struct {
	list    []unsafe.Pointer // ends in nil, unless it is a single object
	settled int              // how many have been taken, charged for and forgotten
}

// word returns a word of the context.
func (m *mutator) word(offset int64) *uintptr { return (*uintptr)(unsafe.Add(m.ctx, offset)) }

func (e *Entry) newMutator() (*mutator, error) {
	b, err := e.takeBlock()
	if err != nil {
		return nil, err
	}
	m := &mutator{Heap: e.heap, block: b, ctx: b.at(e.above), supplies: make([]supply, len(e.heap.batches))}
	clear(unsafe.Slice((*byte)(unsafe.Add(m.ctx, logStart)), -logStart))
	*m.word(abi.LogCursor) = uintptr(unsafe.Add(m.ctx, logStart))
	for i, batch := range m.batches {
		m.supplies[i].list = make([]unsafe.Pointer, 1)
		*m.word(abi.Batch(i)) = uintptr(unsafe.Pointer(&m.supplies[i].list[0]))
		if batch.Single {
			m.supplies[i].list[0], m.singles = m.types[i].New(), true
			*m.word(abi.Batch(i)) = uintptr(m.supplies[i].list[0])
		}
	}
	if m.rootSlack > 0 {
		m.resizeRoots(0, keptRoots)
	}
	return m, nil
}

// runManaged is Run for managed code. After a panic the mutator is dropped.
func (e *Entry) runManaged(s *State, args, results unsafe.Pointer) (err error) {
	m, _ := e.mutators.Get().(*mutator)
	if m == nil {
		m, err = e.newMutator()
		if err != nil {
			return err
		}
	}
	limited := s.Budget != heap.Budget{}
	if limited {
		m.settle(new(heap.Budget)) // What is left over is an earlier run's.
	}
	s.mutator = m
	e.bind(s, m.block)
	var r roots
	if m.omit == machineir.OmitRoots {
		enterManaged(e, s, args, results, (*roots)(unsafe.Pointer(&m.unseen)))
	} else {
		enterManaged(e, s, args, results, &r)
	}
	e.unbind(s)
	s.mutator = nil
	if !m.tick(&s.Budget) && s.err == nil {
		s.err = &core.Trap{Code: op.BadSize}
	}
	if m.singles || m.rootSlack > 0 {
		m.forget()
	}
	e.mutators.Put(m)
	return s.err
}

// enterManaged has no safe point between the code's return and the replay. Nor does the runtime interrupt a nosplit function.
//
//go:nosplit
//go:norace
//go:noinline
func enterManaged(e *Entry, s *State, args, results unsafe.Pointer, r *roots) {
	enter(e, s, args, results, r)
	e.replay(s.ctx)
}

// dropLog empties the log behind the collector's back.
//
//go:nosplit
//go:norace
func dropLog(ctx unsafe.Pointer) {
	*(*uintptr)(unsafe.Add(ctx, abi.LogCursor)) = uintptr(unsafe.Add(ctx, logStart))
}

// replay shows the collector each pointer in the log, and empties it. Overwriting a pointer runs Go's
// deletion barrier, wherever the word is. It must not be a clear, which goes by the memory's own type.
//
//go:nosplit
//go:norace
func replay(ctx unsafe.Pointer) {
	cursor, start := (*uintptr)(unsafe.Add(ctx, abi.LogCursor)), unsafe.Add(ctx, logStart)
	for at := start; uintptr(at) < *cursor; at = unsafe.Add(at, 32) {
		words := (*[4]unsafe.Pointer)(at)
		words[0], words[1], words[2], words[3] = nil, nil, nil, nil
	}
	*cursor = uintptr(start)
}

// forget lets go of what a run has left in its slots and on its root stack.
func (m *mutator) forget() {
	for i, batch := range m.batches {
		if batch.Single {
			m.types[i].Clear(m.supplies[i].list[0], 1)
		}
	}
	switch {
	case len(m.rootStack) > keptRoots+m.rootSlack:
		m.resizeRoots(0, keptRoots)
	case m.rootSlack > 0:
		clear(m.rootStack)
		*m.word(abi.RootTop) = uintptr(unsafe.Pointer(&m.rootStack[0])) // A trap pops nothing.
	}
}

// resizeRoots moves the words in use to a new root stack.
func (m *mutator) resizeRoots(used, limit int) {
	stack := make([]unsafe.Pointer, limit+m.rootSlack)
	copy(stack, m.rootStack[:used])
	m.rootStack = stack
	*m.word(abi.RootTop), *m.word(abi.RootLimit) = uintptr(unsafe.Pointer(&stack[used])), uintptr(unsafe.Pointer(&stack[limit]))
}

// tick settles the batches now and then, or always if there is a limit. It reports whether the run is within that.
func (m *mutator) tick(budget *heap.Budget) bool {
	m.events++
	m.fresh = nil
	return m.events%settleEvery != 0 && *budget == heap.Budget{} || m.settle(budget)
}

// settle charges for the objects that have been taken, and drops the lists' references to them.
func (m *mutator) settle(budget *heap.Budget) (ok bool) {
	ok = true
	for i := range m.supplies {
		s := &m.supplies[i]
		if m.batches[i].Single {
			continue
		}
		taken := min(int(*m.word(abi.Batch(i))-uintptr(unsafe.Pointer(&s.list[0])))/8, len(s.list)-1)
		if taken > s.settled {
			ok = budget.Spend(int64(taken-s.settled)*m.types[i].Size()) && ok
			clear(s.list[s.settled:taken])
			s.settled = taken
		}
	}
	return ok
}

// serveRequest serves a safe point that managed code has asked for.
func (at Stop) serveRequest() error {
	m := at.mutator
	request := int(*m.word(abi.Request))
	*m.word(abi.Request), *m.word(abi.Pending) = 0, 0
	if top, limit := *m.word(abi.RootTop), *m.word(abi.RootLimit); top > limit {
		used := int(top-uintptr(unsafe.Pointer(&m.rootStack[0]))) / 8
		m.resizeRoots(used, 2*used)
	}
	if !m.tick(&at.Budget) || request >= abi.Refill && !m.refill(request-abi.Refill, &at.Budget) {
		return at.entry.handler.Fail(at, NoExit, op.BadSize)
	}
	if at.entry.slack >= 0 {
		if err := at.growStack(); err != nil {
			return err
		}
	}
	return at.Context.Err()
}

// refill fills a batch that has run out, and hands over one more object. It reports whether the budget allows that one.
func (m *mutator) refill(batch int, budget *heap.Budget) bool {
	s, t := &m.supplies[batch], m.types[batch]
	if n := 2 * len(s.list); n <= maxBatchObjects && int64(n)*t.Size() <= maxBatchBytes {
		s.list = slices.Grow(s.list[:0], n)[:n]
	}
	last := len(s.list) - 1
	if !budget.Spend(t.Size()) {
		s.list[last], s.settled = nil, last
		*m.word(abi.Batch(batch)) = uintptr(unsafe.Pointer(&s.list[last]))
		return false
	}
	t.Fill(s.list)
	m.fresh, s.list[last], s.settled = s.list[last], nil, 0
	*m.word(abi.Batch(batch)), *m.word(abi.Fresh) = uintptr(unsafe.Pointer(&s.list[0])), uintptr(m.fresh)
	return true
}
