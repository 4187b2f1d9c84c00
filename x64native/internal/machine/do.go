package machine

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64native/internal/wx"
)

// registers holds the arguments of a call, and then its results. It must lie on the goroutine's stack, where stores need no barrier.
type registers struct {
	ints   [intRegisters]uint64
	floats [floatRegisters]uint64
	// pointers gets a copy of each integer result that has its bit in mask, before the collector can run.
	pointers [intRegisters]unsafe.Pointer
	mask     uint64
}

var errPruned = fmt.Errorf("%w: the linker has left the method out, since no Go code calls it", errors.ErrUnsupported)

// wordAt returns the index in the transfer area of an offset in the context.
func wordAt(offset int32) int { return int(int64(offset)-abi.Word(0)) / 8 }

// FromGo returns a function that makes the call from Go, on words, for the interpreter. It holds the pointers in the results
// in the state's scope, and returns any trailing error as it is. It is nil unless c is made in registers alone. c may be nil.
func (c *Call) FromGo(results []*core.Type) func(s *State, args, results []uint64) error {
	if c == nil || !wx.Supported || c.pass == passState || len(c.args.stack)+len(c.results.stack) > 0 {
		return nil
	}
	all := core.TupleOf(results...)
	words := all.AppendWords(nil)
	var mask uint64
	for i, offset := range c.results.ints[:c.results.numInts] {
		if offset == abi.Result1 || offset != abi.Result0 && offset != ctxUnused && words[wordAt(offset)].Kind == op.Ref {
			mask |= 1 << i
		}
	}
	return func(s *State, args, results []uint64) error {
		r := registers{mask: mask}
		closure := c.closure(args)
		if *(*uintptr)(closure) == c.pruned {
			return errPruned
		}
		c.load(&r, s, args)
		callInRegisters(closure, &r)
		if last := int(c.results.numInts) - 1; c.fails && r.ints[last-1] != 0 {
			return *(*error)(unsafe.Pointer(&heap.Interface{Type: heap.Pointer(r.ints[last-1]), Data: r.pointers[last]}))
		}
		c.store(&r, words, results)
		if mask != 0 {
			s.Scope.Roots().HoldValue(all, results)
		}
		runtime.KeepAlive(&r)
		return nil
	}
}

func (c *Call) closure(args []uint64) unsafe.Pointer {
	if c.via == viaFunction {
		return c.function
	}
	return unsafe.Add(heap.Pointer(args[0]), c.method)
}

func (c *Call) load(r *registers, s *State, args []uint64) {
	ctx := (*[2]uint64)(unsafe.Pointer(&s.Context))
	for i, offset := range c.args.ints[:c.args.numInts] {
		if c.pass == passContext && i < len(ctx) {
			r.ints[i] = ctx[i]
		} else {
			r.ints[i] = args[wordAt(offset)]
		}
	}
	for i, offset := range c.args.floats[:c.args.numFloats] {
		r.floats[i] = args[wordAt(offset)]
	}
}

// store gives the results their canonical bits, as Go leaves the upper bits of a register undefined.
func (c *Call) store(r *registers, words []core.Word, results []uint64) {
	set := func(offset int32, bits uint64) {
		if offset == abi.Result0 || offset == abi.Result1 || offset == ctxUnused {
			return
		}
		switch i := wordAt(offset); words[i].Kind {
		case op.Ref:
			results[i] = bits
		case op.Bool:
			results[i] = bits & 1
		default:
			results[i] = words[i].Kind.Wrap(bits)
		}
	}
	for i, offset := range c.results.ints[:c.results.numInts] {
		set(offset, r.ints[i])
	}
	for i, offset := range c.results.floats[:c.results.numFloats] {
		set(offset, r.floats[i])
	}
}
