package wx

// Generated code may hold addresses in its own frames, so a stack cannot move to grow.
// Nor does it reserve all that it may need, since RLIMIT_AS counts reservations. It is
// mapped at the top of an empty slot, in a part of the address space that neither Go nor
// the kernel hands out, and grows down into the slot.

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Stacks makes stacks, and keeps them within a limit of mappings and within half of RLIMIT_AS.
type Stacks struct {
	Limit        int
	count, bytes atomic.Int64
}

// A Stack is memory that is never executable, and whose pages cost nothing until they are used.
// It is unmapped once it is unreachable.
type Stack struct{ *stackMapping }

type stackMapping struct {
	owner  *Stacks
	top    unsafe.Pointer
	mapped int  // bytes below the top
	whole  bool // whether all that it may need is mapped, because it has no slot
}

// New returns a stack of the given size, which can grow to most. Both are multiples of the page size.
func (p *Stacks) New(size, most int) (*Stack, error) {
	m := &stackMapping{owner: p}
	if err := insist(func() error { return m.open(size, most) }); err != nil {
		return nil, err
	}
	s := &Stack{m}
	runtime.AddCleanup(s, (*stackMapping).close, m)
	return s, nil
}

// charge adds to the stacks and the bytes in use, unless that would pass a limit.
func (p *Stacks) charge(count, bytes int) error {
	newCount, newBytes := p.count.Add(int64(count)), p.bytes.Add(int64(bytes))
	if count > 0 && newCount > int64(p.Limit) || uint64(newBytes) > maxAddressSpace()/2 {
		p.refund(count, bytes)
		return ErrBudget
	}
	return nil
}

func (p *Stacks) refund(count, bytes int) {
	p.count.Add(-int64(count))
	p.bytes.Add(-int64(bytes))
}

func (m *stackMapping) open(size, most int) error {
	if err := m.owner.charge(1, size); err != nil {
		return err
	}
	if top := reserveInSlot(size, most); top != nil {
		m.top, m.mapped = top, size
		return nil
	}
	m.owner.refund(1, size)
	if err := m.owner.charge(1, most); err != nil {
		return err
	}
	memory, err := Reserve(most)
	if err != nil {
		m.owner.refund(1, most)
		return &Error{Allocate, err}
	}
	m.top, m.mapped, m.whole = unsafe.Add(unsafe.Pointer(&memory[0]), most), most, true
	return nil
}

// close leaves a stack charged if it could not be unmapped.
func (m *stackMapping) close() {
	if Free(m.between(0, m.mapped)) == nil {
		m.owner.refund(1, m.mapped)
	}
}

// between returns the memory from one depth to a greater one.
func (m *stackMapping) between(from, to int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(m.top, -to)), to-from)
}

// Top returns the address that follows the stack.
func (s *Stack) Top() unsafe.Pointer { return s.top }

// Grow makes size bytes usable, up to the most that the stack was made for.
func (s *Stack) Grow(size int) error {
	if more := size - s.mapped; more > 0 {
		if err := insist(func() error { return s.owner.charge(0, more) }); err != nil {
			return err
		}
		if err := reserveAt(unsafe.Add(s.top, -size), more); err != nil {
			s.owner.refund(0, more)
			return &Error{Allocate, err}
		}
		s.mapped = size
	}
	return nil
}

// Shrink gives back the memory beyond a size. If that fails, the memory is only kept for longer.
func (s *Stack) Shrink(size int) {
	if excess := s.between(size, s.mapped); s.whole {
		_ = discard(excess)
	} else if Free(excess) == nil {
		s.owner.refund(0, len(excess))
		s.mapped = size
	}
}
