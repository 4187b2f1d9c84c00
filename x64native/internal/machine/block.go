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

// maxHeapBlock is the size of the largest block in the Go heap. A larger one is
// mapped, so that only the part that is used costs memory.
const maxHeapBlock = 64 << 10

// blocks holds idle blocks, by the logarithm of their size.
var blocks [bits.UintSize]sync.Pool

// keptStack is the most memory that recursion leaves in use in an idle block.
const keptStack = 8 << 20

// untouched is what a block's mark holds until a frame is written over it.
var untouched = [16]uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

type block struct {
	memory []byte
	mark   *[len(untouched)]uint64 // at the depth of keptStack, if the block is larger
}

func takeBlock(class int) (*block, error) {
	if b, ok := blocks[class].Get().(*block); ok {
		return b, nil
	}
	b := new(block)
	if 1<<class <= maxHeapBlock {
		b.memory = make([]byte, 1<<class)
		return b, nil
	}
	return b, wx.Own(wx.Process(), b, func() (func() error, error) {
		memory, err := wx.Stack(1 << class)
		if b.memory = memory; len(memory) > keptStack {
			b.mark = (*[len(untouched)]uint64)(unsafe.Pointer(&memory[len(memory)-keptStack]))
			*b.mark = untouched
		}
		return func() error { return wx.Free(memory) }, err
	})
}

// runPooled is Run in a block from the pool.
func (e *Entry) runPooled(s *State, args, results unsafe.Pointer) error {
	above := (int(abi.Lane(e.transfer)) + 63) &^ 63
	class := bits.Len(uint(e.below + above - 1))
	b, err := takeBlock(class)
	if err != nil {
		return err
	}
	s.block = unsafe.Pointer(&b.memory[len(b.memory)-above])
	if e.slack >= 0 {
		s.limit = uintptr(s.block) - uintptr(e.below-e.slack)
	}
	defer func() { // A host may panic.
		if s.block, s.limit = nil, 0; e.slack >= 0 {
			b.trim(s.err)
		}
		blocks[class].Put(b)
	}()
	enter(e, s, args, results)
	return s.err
}

// trim gives back the pages below keptStack if recursion has reached them. The
// collector does not count them, so it would be in no hurry to drop the block.
func (b *block) trim(err error) {
	if b.mark == nil || *b.mark == untouched && (err == nil || !errors.Is(err, op.StackOverflow)) {
		return
	}
	_ = wx.Discard(b.memory[:len(b.memory)-keptStack]) // If it fails, the memory is only kept for longer.
	*b.mark = untouched
}
