package interp

// In a run that uses the heap, each pointer that gets into a register is noted in a set of roots,
// and each that is stored goes through Go's write barrier. Scratch that holds pointers is an object
// in the heap, where the collector sees them. This file carries out the instructions for all that.

import (
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// A heapType is a type that an instruction works on.
type heapType struct {
	*core.Type
	from      *core.Type // the operand of an assertion
	allocator func() *heap.Allocator
}

// words yields all that the run holds, and maybe some stale words.
func (m *machine) words(yield func([]uint64) bool) {
	visit := func(words []uint64) { yield(words) }
	visit(m.stack[:min(len(m.stack), m.base+m.maxReach)])
	m.parked.visit(visit)
}

// sweep must be called between instructions, when every pointer is in a register.
func (m *machine) sweep() {
	if m.roots != nil && m.roots.Full() {
		m.roots.Sweep(m.words)
	}
}

// hold returns the word for a pointer to size bytes, which stay alive for as long as the run has such a word.
func (m *machine) hold(p unsafe.Pointer, size uint64) uint64 {
	m.roots.Hold(p, size)
	return uint64(uintptr(p))
}

// onHeap carries out an instruction of the heap, and returns the bytes that it worked on.
func (m *machine) onHeap(in *instr, r []uint64) (bytes uint64, fault op.Fault) {
	m.sweep()
	switch in.code {
	case loadPointer:
		if r[in.b] == 0 {
			return 0, op.NilRef
		}
		r[in.a] = m.hold(atomic.LoadPointer(cell[unsafe.Pointer](r[in.b]+uint64(in.e))), r[in.c]*uint64(in.d))
	case holdPointer:
		r[in.a] = m.hold(heap.Pointer(r[in.b]), uint64(in.d))
	case atomicOp:
		if r[in.b] == 0 {
			return 0, op.NilRef
		}
		r[in.a] = atomically(in.op, in.kind, r[in.b], r[in.c], r[in.d])
	case concatenate:
		return m.concatenate(r[in.b:][:2*in.c], r[in.a:])
	case assert, equalAny:
		return 0, m.onInterfaces(in, r)
	default:
		return m.onElements(in, r)
	}
	return 0, op.NoFault
}

// onElements carries out the instructions that allocate, copy and clear.
func (m *machine) onElements(in *instr, r []uint64) (bytes uint64, fault op.Fault) {
	t := &m.types[in.e]
	a, size := t.allocator(), uint64(t.Size())
	afford := func(n uint64) bool {
		total, ok := a.Bytes(int64(n))
		return ok && m.env.Budget.Spend(total)
	}
	set := func(s heap.Slice) {
		r[in.a], r[in.a+1], r[in.a+2] = m.hold(s.Data, uint64(s.Cap)*size), uint64(s.Len), uint64(s.Cap)
	}
	switch in.code {
	case newObject, newScratch:
		if in.code == newObject && !afford(1) {
			return 0, op.BadSize
		}
		r[in.a] = m.hold(a.New(), size)
		return size, op.NoFault
	case newSlice:
		if r[in.b] > r[in.c] || !afford(r[in.c]) {
			return 0, op.BadSize
		}
		set(a.Make(int(r[in.b]), int(r[in.c])))
		return r[in.c] * size, op.NoFault
	case growSlice:
		s, more := heap.Slice{Data: heap.Pointer(r[in.b]), Len: int(r[in.b+1]), Cap: int(r[in.b+2])}, r[in.c]
		if more <= uint64(s.Cap-s.Len) {
			r[in.a], r[in.a+1], r[in.a+2] = r[in.b], r[in.b+1]+more, r[in.b+2]
			return 0, op.NoFault
		} else if int64(more) < 0 || !afford(uint64(s.Len)+more) {
			return 0, op.BadSize
		}
		set(a.Grow(s, int(more)))
		return r[in.a+1] * size, op.NoFault
	}
	if in.code == clearPointers {
		clearInPieces(a, r[in.b], r[in.c])
	} else {
		copyInPieces(a, r[in.d], r[in.b], r[in.c])
	}
	return r[in.c] * size, op.NoFault
}

// concatenate makes a string of parts, each an address and a length.
func (m *machine) concatenate(parts, result []uint64) (length uint64, fault op.Fault) {
	for i := 1; i < len(parts); i += 2 {
		length += parts[i]
	}
	if !m.env.Budget.Spend(int64(length)) {
		return 0, op.BadSize
	}
	var text []byte
	if length > 0 {
		text = make([]byte, 0, length)
	}
	for i := 0; i < len(parts); i += 2 {
		text = append(text, bytesAt(parts[i], parts[i+1])...)
	}
	result[0], result[1] = m.hold(unsafe.Pointer(unsafe.SliceData(text)), length), length
	return length, op.NoFault
}

func (m *machine) onInterfaces(in *instr, r []uint64) op.Fault {
	t, goType := &m.types[in.e], m.env.Bindings.GoType
	at := func(first register) heap.Interface {
		return heap.Interface{Type: heap.Pointer(r[first]), Data: heap.Pointer(r[first+1])}
	}
	if in.code == assert {
		x := at(in.b).Assert(goType(t.from), goType(t.Type))
		r[in.a], r[in.a+1] = uint64(uintptr(x.Type)), uint64(uintptr(x.Data))
		return op.NoFault
	}
	equal, comparable := at(in.b).Equal(at(in.c), goType(t.Type))
	if !comparable {
		return op.WrongType
	}
	r[in.a] = bit(equal)
	return op.NoFault
}

// atomically carries out an atomic op on an integer of kind k.
func atomically(o op.Op, k op.Kind, address, x, y uint64) uint64 {
	if k.Bits() == 64 {
		return applyAtomic(o, cell[atomic.Uint64](address), x, y)
	}
	return k.Wrap(uint64(applyAtomic(o, cell[atomic.Uint32](address), uint32(x), uint32(y))))
}

type atomicInteger[T any] interface {
	Load() T
	Add(T) T
	Swap(T) T
	CompareAndSwap(old, new T) bool
}

func applyAtomic[T uint32 | uint64](o op.Op, at atomicInteger[T], x, y T) T {
	switch o {
	case op.AtomicLoad:
		return at.Load()
	case op.AtomicAdd:
		return at.Add(x)
	case op.AtomicCas:
		return T(bit(at.CompareAndSwap(x, y)))
	}
	return at.Swap(x) // A store ignores the result.
}
