package eval

// The evaluator holds pointers as plain words, which the collector does not see. So in a managed
// program it keeps in Env.Roots every object that it allocates and every pointer that it gets from Go.

import (
	"context"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
)

func (p pointer) unsafe() unsafe.Pointer { return heap.Pointer(uint64(p.at)) }

// adopt returns the pointer to a new object of some size, whose region is then known by its address.
func (m *machine) adopt(object unsafe.Pointer, size int64) pointer {
	m.env.Roots.Hold(object, uint64(size))
	at := int64(uintptr(object))
	m.objects[at] = region{at, size, ownedByGo}
	return pointer{at, m.objects[at]}
}

func (m *machine) allocator(t int) *heap.Allocator {
	if m.allocators[t] == nil {
		m.allocators[t] = heap.NewAllocator(m.p.Types[t])
	}
	return m.allocators[t]
}

func (m *machine) allocate(t int) pointer { return m.adopt(m.allocator(t).New(), m.p.Types[t].Size()) }

// serve does what a HeapExit asks, and returns the fault that it raises, if any.
func (fr *frame) serve(v machineir.Value, call machineir.ExitCall) (op.Fault, error) {
	words, t := fr.transfer(), fr.p.Types[call.Index]
	iface := func(i int) heap.Interface {
		return heap.Interface{Type: heap.Pointer(words[i]), Data: heap.Pointer(words[i+1])}
	}
	switch call.Service {
	case machineir.MakeService, machineir.GrowService:
		return fr.makeOrGrow(v, call)
	case machineir.CopyService, machineir.ClearService:
		return op.NoFault, fr.copyOrClear(v, call)
	case machineir.AssertService:
		x := iface(0).Assert(fr.env.Bindings.GoType(t), fr.env.Bindings.GoType(fr.p.Types[call.Other]))
		words[0] = uint64(uintptr(x.Type))
		if x.Type == nil {
			fr.giveWord(1, pointer{})
		}
	case machineir.EqualService:
		equal, comparable := iface(0).Equal(iface(2), fr.env.Bindings.GoType(t))
		if !comparable {
			return op.WrongType, nil
		}
		words[0] = truth(equal)
	case machineir.HoldService: // Everything is held.
	default:
		return op.NoFault, fr.atomic(v, call.Service, t.Size())
	}
	return op.NoFault, nil
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// takeWord returns the pointer that the program has put in word i of the transfer area.
func (m *machine) takeWord(i int) pointer { return m.stored[address(m.transfer()[i:])] }

func (m *machine) giveWord(i int, p pointer) {
	m.transfer()[i], m.stored[address(m.transfer()[i:])] = uint64(p.at), p
}

func (fr *frame) makeOrGrow(v machineir.Value, call machineir.ExitCall) (op.Fault, error) {
	words, a, size := fr.transfer(), fr.allocator(call.Index), fr.p.Types[call.Index].Size()
	old, slice, more := pointer{}, heap.Slice{}, int64(words[0])
	if call.Service == machineir.GrowService {
		old, more = fr.takeWord(0), int64(words[3])
		slice = heap.Slice{Data: old.unsafe(), Len: int(words[1]), Cap: int(words[2])}
	}
	if bytes, ok := a.Bytes(int64(slice.Len) + more); more < 0 || !ok || !fr.env.Budget.Spend(bytes) {
		return op.BadSize, nil
	}
	if call.Service == machineir.MakeService {
		fr.giveWord(0, fr.adopt(a.Make(int(more), int(more)).Data, more*size))
		return op.NoFault, nil
	}
	kept := int64(slice.Len) * size
	if err := fr.checkAll(v, kept, old); err != nil {
		return op.NoFault, err
	}
	slice = a.Grow(slice, int(more))
	moved := fr.adopt(slice.Data, int64(slice.Cap)*size)
	fr.movePointers(moved.at, old.at, kept)
	fr.giveWord(0, moved)
	words[1] = uint64(slice.Cap)
	return op.NoFault, nil
}

func (fr *frame) copyOrClear(v machineir.Value, call machineir.ExitCall) error {
	words, a, size := fr.transfer(), fr.allocator(call.Index), fr.p.Types[call.Index].Size()
	to, from, count := fr.takeWord(0), fr.takeWord(0), int64(words[1])
	if call.Service == machineir.CopyService {
		from, count = fr.takeWord(1), int64(words[2])
	}
	if err := fr.checkAll(v, count*size, to, from); err != nil || count*size == 0 {
		return err
	}
	if call.Service == machineir.CopyService {
		fr.movePointers(to.at, from.at, count*size)
		return a.Copy(context.Background(), to.unsafe(), from.unsafe(), int(count))
	}
	fr.forgetPointers(to.at, count*size)
	return a.Clear(context.Background(), to.unsafe(), int(count))
}

// checkAll checks that there are n bytes at each pointer.
func (fr *frame) checkAll(v machineir.Value, n int64, pointers ...pointer) error {
	for _, p := range pointers {
		if err := fr.check(v, p, n); err != nil && n != 0 {
			return err
		}
	}
	return nil
}

// atomic changes an integer of 4 or 8 bytes.
func (fr *frame) atomic(v machineir.Value, service machineir.Service, size int64) error {
	words, p := fr.transfer(), fr.takeWord(0)
	if err := fr.check(v, p, size); err != nil {
		return err
	}
	if size == 4 {
		at := (*atomic.Uint32)(p.unsafe())
		words[0] = change[uint32](at, service, words[1:])
	} else {
		at := (*atomic.Uint64)(p.unsafe())
		words[0] = change[uint64](at, service, words[1:])
	}
	return nil
}

type atomicInteger[T any] interface {
	Add(T) T
	Swap(T) T
	CompareAndSwap(old, new T) bool
}

func change[T uint32 | uint64](at atomicInteger[T], service machineir.Service, operands []uint64) uint64 {
	switch x := T(operands[0]); service {
	case machineir.AddService:
		return uint64(at.Add(x))
	case machineir.CasService:
		return truth(at.CompareAndSwap(x, T(operands[1])))
	default:
		return uint64(at.Swap(x))
	}
}
