package machine

// This file is the runner's side of docs/heap.md: what a run of managed code needs besides a block.

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// ErrRelease is the refusal of managed code under a release of Go that it has not been tested with.
var ErrRelease = errors.New("native code uses the heap only under Go 1.26")

const (
	// A batch starts with one object, and doubles at each refill up to these sizes.
	maxBatchObjects, maxBatchBytes = 128, 16 << 10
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

// A mutator serves a run, and those that nest in it (managed.go). It keeps its block, so the words of the context last from one run to the next.
type mutator struct {
	*Heap
	block     *block
	ctx       unsafe.Pointer
	supplies  []supply // by batch
	singles   bool     // whether any of them is
	tidies    bool     // whether a run may leave something in a single object, the root stack or a grown block
	rootStack []unsafe.Pointer
	fresh     unsafe.Pointer // keeps the object of the last refill alive until the code has it
	events    uint8
	exclusive bool                   // whether no run may nest in the innermost one at present
	inner     *mutator               // for the runs that cannot nest here, or nil
	used      bool                   // whether it has had a run since its reserve was last trimmed
	unseen    [abi.RootWords]uintptr // stands in for the roots when they are omitted
}

// A supply is the objects of a batch.
type supply struct {
	list    []unsafe.Pointer // ends in nil, unless it is a single object
	settled int              // how many have been taken, charged for and forgotten
}

// word returns a word of the context.
func (m *mutator) word(offset int64) *uintptr { return (*uintptr)(unsafe.Add(m.ctx, offset)) }

func (e *Entry) newMutator(b *block) *mutator {
	m := &mutator{Heap: e.heap, block: b, ctx: b.at(e.above), supplies: make([]supply, len(e.heap.batches))}
	b.mutator, m.tidies = m, m.rootSlack > 0 || e.slack >= 0
	e.setLimit(b)
	clear(unsafe.Slice((*byte)(unsafe.Add(m.ctx, logStart)), -logStart))
	*m.word(abi.LogCursor) = uintptr(unsafe.Add(m.ctx, logStart))
	for i, batch := range m.batches {
		m.supplies[i].list = make([]unsafe.Pointer, 1)
		*m.word(abi.Batch(i)) = uintptr(unsafe.Pointer(&m.supplies[i].list[0]))
		if batch.Single {
			m.supplies[i].list[0], m.singles, m.tidies = m.types[i].New(), true, true
			*m.word(abi.Batch(i)) = uintptr(m.supplies[i].list[0])
		}
	}
	if m.rootSlack > 0 {
		m.resizeRoots(0, keptRoots)
	}
	return m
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
			m.types[i].Zero(m.supplies[i].list[0], 1)
		}
	}
	switch {
	case len(m.rootStack) > keptRoots+m.rootSlack:
		m.resizeRoots(0, keptRoots)
	case m.rootSlack > 0:
		clear(m.rootStack)
		m.setRootDepth(0) // A trap pops nothing.
	}
}

// rootDepth returns the number of words in use on the root stack.
func (m *mutator) rootDepth() int {
	return int(*m.word(abi.RootTop)-uintptr(unsafe.Pointer(unsafe.SliceData(m.rootStack)))) / 8
}

func (m *mutator) setRootDepth(words int) {
	*m.word(abi.RootTop) = uintptr(unsafe.Pointer(unsafe.SliceData(m.rootStack))) + 8*uintptr(words)
}

// rootsFull reports whether the root stack has passed its limit.
func (m *mutator) rootsFull() bool { return *m.word(abi.RootTop) > *m.word(abi.RootLimit) }

// resizeRoots moves the words in use to a new root stack.
func (m *mutator) resizeRoots(used, limit int) {
	stack := make([]unsafe.Pointer, limit+m.rootSlack)
	copy(stack, m.rootStack[:used])
	m.rootStack = stack
	*m.word(abi.RootTop), *m.word(abi.RootLimit) = uintptr(unsafe.Pointer(&stack[used])), uintptr(unsafe.Pointer(&stack[limit]))
}

// isDue counts a run or a safe point, and reports whether to settle the batches: now and then, or always if there is a limit.
func (m *mutator) isDue(budget *heap.Budget) bool {
	m.events++
	return m.events%settleEvery == 0 || budget.CanRunOut()
}

// settle charges for the objects that have been taken, and drops the lists' references to them.
func (m *mutator) settle(budget *heap.Budget) (ok bool) {
	ok, m.fresh = true, nil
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
	m := at.block.mutator
	request := int(*m.word(abi.Request))
	*m.word(abi.Request), *m.word(abi.Pending) = 0, 0
	if m.rootsFull() {
		m.resizeRoots(m.rootDepth(), 2*m.rootDepth())
	}
	if m.isDue(&at.Budget) && !m.settle(&at.Budget) || request >= abi.Refill && !m.refill(request-abi.Refill, &at.Budget) {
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
