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

type block struct{ memory []byte }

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
		b.memory = memory
		return func() error { return wx.Free(memory) }, err
	})
}

// runPooled is Run in a block from the pool. After a panic the block is left to the collector.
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
	enter(e, s, args, results)
	s.block, s.limit = nil, 0
	if s.err == nil || !errors.Is(s.err, op.StackOverflow) { // A full stack is too much memory to keep.
		blocks[class].Put(b)
	}
	return s.err
}
