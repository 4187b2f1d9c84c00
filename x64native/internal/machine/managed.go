package machine

// A VM may enter managed code once for each guest call, from Go that the same code has called, thousands deep.
// Such a run nests: its frames go below those of the run that waits for it, on the same native stack, and it uses
// the same context, log and batches. The log is empty during a call to Go, and the transfer area is not in use, so only
// a few words of the context have to be put back afterwards.
//
//	| free | run 3 | run 2 | run 1 | batches, log | context |
//
// A run that cannot nest, for want of room or because the outer one needs its context, takes the next mutator of a chain.

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// Run calls the entry with the words at args, and leaves its results at results,
// which has room for at least abi.ResultWords. Whatever the words point to must
// be in the heap and stay reachable; the pointers themselves may be to the stack.
//
// It calls the trampoline itself for managed code, as each frame between two nested runs may cost a mispredicted return.
func (e *Entry) Run(s *State, args, results unsafe.Pointer) error {
	switch {
	case e.IsInline():
		return e.RunInline(s, args, results)
	case e.heap == nil:
		return e.runPooled(s, args, results)
	}
	g := goroutine()
	r := e.reserves.own(g)
	if r == nil {
		r = e.reserves.find(g)
	}
	var words roots
	m, outer := r.first, r.active
	if outer != nil && e.canNest(s, outer) {
		var saved suspension
		outer.suspend(&saved)
		s.block, s.top = outer.block, int(saved.native)
		defer func() { // A host may panic, and the Go that made this call may recover.
			outer.resume(&saved)
			s.block = nil
		}()
		enterPooled(e, s, args, results, outer.orUnseen(&words), outer.ctx)
		return s.err
	}
	if m == nil || outer != nil {
		var err error
		m, err = e.nextMutator(r)
		if err != nil {
			return err
		}
	}
	r.active, s.block, s.top, m.exclusive = m, m.block, e.top, s.Budget.CanRunOut()
	if m.exclusive {
		m.settle(new(heap.Budget)) // What is left over is an earlier run's.
	}
	defer func() {
		if m.tidies {
			e.tidy(m, s.err)
		}
		r.active, s.block = outer, nil
		if r.owner == 0 || raceDetector {
			e.reserves.give(r)
		}
	}()
	enterPooled(e, s, args, results, m.orUnseen(&words), m.ctx)
	if m.isDue(&s.Budget) && !m.settle(&s.Budget) && s.err == nil {
		s.err = &core.Trap{Code: op.BadSize}
	}
	return s.err
}

// tidy readies a mutator for the next run, after one that has ended with err.
func (e *Entry) tidy(m *mutator, err error) {
	m.forget()
	m.block.trim(err)
	e.setLimit(m.block)
}

// nextMutator returns the first mutator of a reserve that is not in use.
func (e *Entry) nextMutator(r *reserve) (*mutator, error) {
	next := &r.first
	if r.active != nil {
		next = &r.active.inner
	}
	if *next == nil {
		b, err := e.blockAfter(r.active)
		if err != nil {
			return nil, err
		}
		*next = e.newMutator(b)
	}
	(*next).used = true
	return *next, nil
}

// blockAfter returns the block for the mutator that follows outer in a chain. Runs that have filled one block are likely to go deeper still.
func (e *Entry) blockAfter(outer *mutator) (*block, error) {
	if outer != nil && e.slack < 0 && !outer.singles && !outer.exclusive && e.above+e.below <= maxHeapBlock {
		return newBlock(maxHeapBlock)
	}
	return e.takeBlock()
}

// canNest reports whether a run may share the mutator of one that is calling Go. A run with
// a budget has to tell its own objects from another's, and one that recurs may need the whole stack.
func (e *Entry) canNest(s *State, m *mutator) bool {
	used := e.top - int(*m.word(linkNative))
	return !m.exclusive && !m.singles && !s.Budget.CanRunOut() && e.slack < 0 && e.above+e.below+used <= m.block.size && !m.rootsFull()
}

// A suspension is what a run that is calling Go needs of its context afterwards.
type suspension struct {
	goStack, native, roots, entryStack, poll, fuel uintptr
	rootDepth                                      int
}

func (m *mutator) suspend(s *suspension) {
	s.goStack, s.native, s.roots = *m.word(linkGo), *m.word(linkNative), *m.word(abi.Roots)
	s.entryStack, s.poll, s.fuel, s.rootDepth = *m.word(abi.EntryStack), *m.word(abi.Poll), *m.word(abi.Fuel), m.rootDepth()
}

func (m *mutator) resume(s *suspension) {
	*m.word(linkGo), *m.word(linkNative), *m.word(abi.Roots) = s.goStack, s.native, s.roots
	*m.word(abi.EntryStack), *m.word(abi.Poll), *m.word(abi.Fuel), m.exclusive = s.entryStack, s.poll, s.fuel, false
	m.setRootDepth(s.rootDepth)
}

// orUnseen returns the root words that a run is to use.
func (m *mutator) orUnseen(words *roots) *roots {
	if m.omit == machineir.OmitRoots {
		return (*roots)(unsafe.Pointer(&m.unseen))
	}
	return words
}

// setExclusive says whether other runs must keep out of this one's context, and returns whether they had to before.
func (s *State) setExclusive(exclusive bool) (before bool) {
	if s.block != nil && s.block.mutator != nil {
		before, s.block.mutator.exclusive = s.block.mutator.exclusive, exclusive
	}
	return before
}
