package interp

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

const (
	workPerPoll = 1 << 12 // loop iterations and calls between looks at the context
	maxStack    = 1 << 20 // words of registers, past which frames are parked
	keptChunks  = 8       // An Env keeps this many chunks of scratch between runs,
	keptStack   = 1 << 17 // and this many words of registers.
)

// machine is the state of a run.
type machine struct {
	*code
	env     *Env
	data    uint64
	filled  []uint64 // the segment, if it was made for this run
	stack   []uint64
	base    int // of the innermost frame
	top     int // the end of the words in use, during a host call
	scratch arena
	parked  parked
	roots   *heap.Roots // nil unless the run uses the heap
	room    int64       // the bytes that scratch and parked frames may take
	work    int
	results int // how many words the first function returns
}

func (m *machine) run(pc int32) (err error) {
	for err == nil {
		pc = m.sprint(pc)
		if pc == haltPC {
			return nil
		}
		pc, err = m.step(pc)
	}
	return err
}

// shrink lets go of what a deep run needed.
func (m *machine) shrink() {
	m.top = 0
	if len(m.stack) > keptStack {
		m.stack = nil
	}
	m.parked = parked{}
	m.scratch.release(0)
	for i := keptChunks; i < maxChunks; i++ {
		if m.scratch.chunks[i] != nil {
			m.scratch.chunks[i] = nil
		}
	}
}

// enter sets up the frame of f at base, and reports whether there was room.
func (m *machine) enter(f *function) bool {
	if m.base > 0 && m.base+f.reach > max(len(m.stack), maxStack) {
		if m.scratch.bytes()+m.parked.bytes() > m.room {
			return false
		}
		m.park(f)
	}
	if need := m.base + f.reach; need > len(m.stack) {
		grown := make([]uint64, max(need, min(4*need, maxStack), 256))
		_ = plainBytes.Copy(context.Background(), unsafe.Pointer(&grown[0]), unsafe.Pointer(unsafe.SliceData(m.stack)), 8*len(m.stack))
		m.stack = grown
	}
	r, ok := m.stack[m.base:], true
	copy(r[f.firstConstant:], f.constants)
	if f.scratch > 0 {
		r[f.scratchAt+1] = m.scratch.mark()
		r[f.scratchAt], ok = m.scratch.allocate(f.scratch, m.room-m.parked.bytes())
	}
	return ok
}

// spend counts work, and looks at the context when there has been enough.
func (m *machine) spend(work uint64) error {
	m.work -= int(min(work, workPerPoll+1))
	if m.work >= 0 {
		return nil
	}
	m.work = workPerPoll
	if m.env.Ctx == nil {
		return nil
	}
	return m.env.Ctx.Err()
}

// step carries out an instruction that sprint left, and returns the address of the next.
func (m *machine) step(pc int32) (int32, error) {
	in, r := &m.instrs[pc], m.stack[m.base:]
	var work uint64
	switch in.code {
	case loop:
		return in.e, m.spend(0)
	case enter:
		if !m.enter(&m.funcs[in.d]) {
			return 0, m.trap(pc, op.StackOverflow, "")
		}
	case release:
		m.scratch.release(r[in.b])
	case reserve:
		m.scratch.allocate(m.funcs[in.d].scratch, math.MaxInt64) // It gets the same memory as before.
	case unpark:
		return m.unpark(), m.spend(1)
	case search:
		t := &m.tables[in.e]
		if i, found := slices.BinarySearch(t.cases, r[in.b]); found {
			return t.targets[i], nil
		}
		return t.otherwise, nil
	case count:
		m.env.Profile.counts[in.e].Add(1)
	case zeroMemory, copyMemory, compareBytes, loadBytes, storeBytes:
		work = onMemory(in, r) / 64
	case loadPointer, holdPointer, atomicOp, concatenate, assert, equalAny, newObject, newScratch, newSlice, growSlice, clearPointers, copyPointers:
		bytes, fault := m.onHeap(in, r)
		if fault != op.NoFault {
			return 0, m.trap(pc, fault, "")
		}
		work = bytes / 64
	case compareExtents:
		x, y, m, n := r[in.b], r[in.c], extent(in.kind, r[in.b:], in.d), extent(in.other, r[in.c:], in.e)
		r[in.a] = bit(m == 0 || n == 0 || x+m <= y || y+n <= x)
	case evaluateWide:
		result, fault := op.EvalWide(in.op, r[in.b], r[in.c], r[in.d])
		if fault != op.NoFault {
			return 0, m.trap(pc, fault, "")
		}
		r[in.a] = result
	case callMath:
		if !m.weigh(mathSteps(op.Math(in.e), r[in.b])) {
			return 0, m.trap(pc, op.OutOfFuel, "")
		}
		x := op.Math(in.e).Eval(math.Float64frombits(r[in.b]), math.Float64frombits(r[in.c]), math.Float64frombits(r[in.d]))
		r[in.a] = math.Float64bits(x)
	case callHost:
		if err := m.callHost(in); err != nil {
			return 0, err
		}
		return pc + 1, m.spend(workPerPoll + 1)
	case raise:
		site := m.raises[in.e]
		return 0, m.trap(pc, site.end.Fault, Message(m.src, site.end.Format, site.types, r[in.b:]))
	default:
		fault := faults[in.code]
		if fault == op.NoFault {
			r[in.a], fault = op.Eval(in.op, in.kind, in.other, r[in.b], r[in.c])
		}
		if fault != op.NoFault {
			return 0, m.trap(pc, fault, "")
		}
	}
	if !m.weigh(fuelPerWork * work) {
		return 0, m.trap(pc, op.OutOfFuel, "")
	}
	return pc + 1, m.spend(work)
}

// extent returns the bytes of all that a view of kind k can reach.
func extent(k op.Kind, view []uint64, elemSize int32) uint64 {
	switch k {
	case op.Ref:
		return uint64(elemSize)
	case op.Slice:
		return view[2] * uint64(elemSize)
	}
	return view[1] * uint64(elemSize)
}

// onMemory carries out an instruction on a run of bytes, and returns how many there were.
func onMemory(in *instr, r []uint64) (n uint64) {
	switch in.code {
	case zeroMemory:
		n = r[in.c] * uint64(in.e)
		clearInPieces(plainBytes, r[in.b], n)
	case copyMemory:
		n = r[in.c] * uint64(in.e)
		copyInPieces(plainBytes, r[in.d], r[in.b], n)
	case compareBytes:
		x, y := bytesAt(r[in.b], r[in.b+1]), bytesAt(r[in.c], r[in.c+1])
		n = uint64(min(len(x), len(y)))
		if in.op == op.Equal {
			r[in.a] = bit(len(x) == len(y) && bytes.Equal(skipEqualPieces(x, y)))
		} else {
			r[in.a] = uint64(bytes.Compare(skipEqualPieces(x, y)))
		}
	case loadBytes:
		var word uint64
		for _, b := range slices.Backward(bytesAt(r[in.b], uint64(in.kind.Bits()/8))) {
			word = word<<8 | uint64(b)
		}
		r[in.a] = in.kind.Wrap(in.ordered(word))
	case storeBytes:
		word, to := in.ordered(r[in.a]), bytesAt(r[in.b], uint64(in.kind.Bits()/8))
		for i := range to {
			to[i] = byte(word >> (8 * i))
		}
	}
	return n
}

// ordered turns an integer between little-endian and the instruction's byte order.
func (in *instr) ordered(word uint64) uint64 {
	if in.op == op.LoadBE || in.op == op.StoreBE {
		return bits.ReverseBytes64(word) >> (64 - in.kind.Bits())
	}
	return word
}

func (m *machine) callHost(in *instr) error {
	if m.env.Host == nil {
		return fmt.Errorf("%w: the program calls %s, and Env.Host is nil", ErrMisuse, m.src.Hosts[in.e].Name)
	}
	args := m.base + int(in.b)
	results := args + int(in.d)
	m.top = results + int(in.c)
	clear(m.stack[results:m.top])
	m.sweep()
	return m.env.Host(int(in.e), m.stack[args:results:results], m.stack[results:m.top:m.top])
}

func (m *machine) trap(pc int32, fault op.Fault, message string) error {
	t := &core.Trap{Code: fault, Message: message}
	for len(t.Stack) < core.MaxTrapStack {
		t.Stack = m.src.Positions.AppendChain(t.Stack, m.positions[pc])
		next := int32(m.stack[m.base+int(returnWord)])
		if next == haltPC {
			break
		} else if next == unparkPC {
			next = m.unpark()
		} else {
			m.base -= int(m.instrs[next-1].d)
		}
		pc = next - 1 // the call
	}
	t.Stack = t.Stack[:min(len(t.Stack), core.MaxTrapStack)]
	if len(t.Stack) > 0 {
		t.Pos = t.Stack[0]
	}
	return t
}
