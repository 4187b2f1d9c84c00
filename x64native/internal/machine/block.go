package machine

import (
	"errors"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64native/internal/wx"
)

const (
	// maxHeapBlock is the size of the largest block in the Go heap. A larger one is
	// mapped, so that only the part that is used costs memory.
	maxHeapBlock = 64 << 10
	// firstStack is the size at which a mapped block starts, if recursion can make it grow.
	firstStack = 32 << 10
	// keptStack is the most memory that recursion leaves in use in an idle block.
	keptStack = 8 << 20
)

// blocks holds idle blocks, by the logarithm of the size that they can grow to.
var blocks [bits.UintSize]sync.Pool

// untouched is what a block's mark holds until a frame is written over it.
var untouched = [16]uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

// A block is the memory of a run that is not in the trampoline's frame. Its size is a power of two.
type block struct {
	last    unsafe.Pointer // its last byte
	size    int
	stack   *wx.Stack               // nil in the heap
	mark    *[len(untouched)]uint64 // just beyond the depth of keptStack, if the block is larger
	mutator *mutator                // that keeps the block, or nil
}

// newBlock returns a block that can grow to the given size.
func newBlock(size int) (*block, error) {
	if size <= maxHeapBlock {
		return &block{last: unsafe.Pointer(&make([]byte, size)[size-1]), size: size}, nil
	}
	stack, err := wx.ProcessStacks().New(firstStack, size)
	if err != nil {
		return nil, err
	}
	return &block{last: unsafe.Add(stack.Top(), -1), size: firstStack, stack: stack}, nil
}

// at returns the address at a depth below the block's end.
func (b *block) at(depth int) unsafe.Pointer { return unsafe.Add(b.last, 1-depth) }

// grow makes the block larger, so that it has at least the given size.
func (b *block) grow(size int) error {
	size = 1 << bits.Len(uint(size-1))
	if err := b.stack.Grow(size); err != nil {
		return err
	}
	b.size = size
	if size > keptStack && b.mark == nil {
		b.mark = (*[len(untouched)]uint64)(b.at(keptStack + 8*len(untouched)))
		*b.mark = untouched
	}
	return nil
}

// trim gives back what lies beyond keptStack if recursion has reached it. The
// collector does not count that memory, so it would be in no hurry to drop the block.
func (b *block) trim(err error) {
	if b.mark != nil && (err != nil && errors.Is(err, op.StackOverflow) || *b.mark != untouched) {
		b.stack.Shrink(keptStack)
		b.size, b.mark = keptStack, nil
	}
}

// class returns the index of the pool of the entry's blocks.
func (e *Entry) class() int { return bits.Len(uint(e.below + e.above - 1)) }

// takeBlock returns a block that is large enough for a run to start in.
func (e *Entry) takeBlock() (b *block, err error) {
	b, _ = blocks[e.class()].Get().(*block)
	if b == nil {
		b, err = newBlock(1 << e.class())
		if err != nil {
			return nil, err
		}
	}
	if need := e.above + e.belowAtFirst; need > b.size {
		err = b.grow(need)
	}
	return b, err
}

// runPooled is Run in a block from the pool.
func (e *Entry) runPooled(s *State, args, results unsafe.Pointer) error {
	b, err := e.takeBlock()
	if err != nil {
		return err
	}
	defer func() { // A host may panic.
		b.trim(s.err)
		s.block = nil
		blocks[e.class()].Put(b)
	}()
	s.block, s.top = b, e.top
	e.setLimit(b)
	enterPooled(e, s, args, results, nil, b.at(e.above))
	return s.err
}

// setLimit sets the stack limit for a block at its present size.
func (e *Entry) setLimit(b *block) {
	var limit uintptr
	if e.slack >= 0 {
		limit = uintptr(b.at(min(b.size, e.above+e.below))) + uintptr(e.slack)
	}
	*(*uintptr)(b.at(e.above - abi.StackLimit)) = limit
}

// growStack serves a yield. It lowers the limit so that a stack check there
// would pass, or else traps if the run has used all the stack that it may.
func (at Stop) growStack() error {
	e, b := at.entry, at.block
	below := e.slack - (at.stackOffset() + 8) // The check came before the call of the yield routine.
	if below > e.below {
		return e.handler.Fail(at, NoExit, op.StackOverflow)
	}
	if e.above+below <= b.size {
		return nil
	}
	if err := b.grow(e.above + below); err != nil {
		return err
	}
	e.setLimit(b)
	return nil
}
