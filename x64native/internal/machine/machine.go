// Package machine calls mapped code from Go, and serves its exits.
//
// A run takes place in one block of memory:
//
//	| native stack, growing down | saved registers | link words | context | transfer area |
//
// The block lies in the trampoline's own frame when it is small and nothing in it
// holds an address within it. It then costs nothing to get, and moves with the
// goroutine's stack: the trampoline keeps only offsets across a call to Go. Any
// other block comes from a pool, and stays where it is. For recursion it starts
// small, and grows downwards each time that a stack check fails.
//
// Code stops for one of five reasons: it returns, traps, exits to call Go, yields
// (at a poll or a stack check), or faults on an argument's memory.
//
// At any stop but a return the trampoline switches back to its frame and calls Go as an ordinary
// callee: the function of an exit (call.go), or else serve. So Go may grow the stack, collect, block or panic there, and
// every call is matched by a return, which keeps the processor's prediction right.
// The first exit of a run tests what cannot change during it, and the later ones take a short way past those tests.
package machine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64target"
)

// Code is a mapped image. It is unmapped once it is unreachable, which it is not during a run.
type Code = wx.Code

// Load maps an image in an arena.
func Load(image *x64image.Verified, arena *wx.Arena) (*Code, error) {
	code, err := arena.Add(image)
	if err == nil {
		catchFaults()
	}
	return code, err
}

// A Handler serves native code that has stopped. An error ends the run. A Stop
// may point into the goroutine's stack, so it must never be stored in the heap.
type Handler interface {
	Exit(at Stop, index int) error
	Trap(at Stop) error
	// Fail returns the error that ends a run, given that of a direct call, or with NoExit the op.Fault of a yield.
	Fail(at Stop, exit int, err error) error
}

// NoExit stands for the index of an exit where there is none.
const NoExit = -1

// Config describes one entry of an image.
type Config struct {
	Selector      int
	Args, Results int      // words
	Transfer      int      // the words of the transfer area that the code uses
	Data          []uint64 // the loaded constant data
	Stack         int      // the bytes of stack that recursion may use
	TrapViews     bool     // whether the message of a trap may read the code's memory
	Metered       bool     // whether the code counts fuel
	Handler       Handler
	Calls         []*Call // by exit; nil where the handler serves it
	Heap          *Heap   // nil unless the code is managed
}

// Entry is an entry of mapped code, ready to run. It is safe for concurrent use.
type Entry struct {
	// The assembler reads these.
	routines  [2]uintptr // of yields and of exits
	leafStart [2]int64   // the poll counter and the stack limit of a leaf
	address   uintptr
	calls     []*Call // by the reason for a stop
	// The same for a context that may end, with one that takes the general path in place of each that cancels.
	cancellable  []*Call
	data         *uint64
	selector     int
	args         int
	extraResults int
	top          int     // of the native stack, from the context
	managed      uintptr // all ones if the code has a log
	replay       func(ctx unsafe.Pointer)
	background   uintptr // the first word of a context that need not be looked at
	firstShort   uint32  // the least reason for a stop that may take the short way, which does not save the fuel
	masks        bool    // whether it may use the registers that AVX-512 adds
	vectorBytes  uint8   // of each vector register that it may use

	leaf, onlyYields bool
	transfer         int
	above            int // the bytes of a pooled block from its context on
	below            int // the most bytes of a block below its context, or 0 if the block is inline
	belowAtFirst     int // how many of those a run starts with
	slack            int // the bytes that are used below the stack limit, or -1 if there is none
	code             *Code
	handler          Handler
	heap             *Heap // nil unless the code needs a mutator
	reserves         *reserves
}

// noCalls is the start of every Entry.calls.
var noCalls = [stopExit]*Call{&byHandler, &byHandler, &byHandler, &byHandler}

// ErrEntry reports an image that does not take the words that it is to be called with.
var ErrEntry = errors.New("the image does not have the entry's signature")

// NewEntry prepares an entry.
func NewEntry(code *Code, c Config) (*Entry, error) {
	image := code.Image
	if image.ArgWords() != min(c.Args, abi.EntryWords) && image.ArgWords() != abi.EntryWords {
		return nil, ErrEntry
	}
	e := &Entry{
		address: code.Address(), data: unsafe.SliceData(c.Data), selector: c.Selector,
		args: c.Args, extraResults: max(c.Results-abi.ResultWords, 0), top: linkTop,
		masks: image.Target() == x64target.AVX512, vectorBytes: 16,
		slack: -1, code: code, handler: c.Handler, calls: noCalls[:],
		background: backgroundWord(), firstShort: stopExit,
	}
	e.transfer = max(c.Transfer, c.Args-abi.EntryWords, e.extraResults)
	exit, exitWide, yield, yieldManaged := routines()
	e.routines = [2]uintptr{yield, exit}
	if c.Metered {
		e.firstShort = math.MaxUint32
	}
	if image.Envelope().Wide {
		e.vectorBytes = uint8(image.Target().Features().VectorBytes)
	}
	if e.vectorBytes > 16 {
		e.routines[1] = exitWide
	}
	if len(c.Calls) > 0 {
		e.calls, e.transfer = slices.Concat(e.calls, c.Calls), max(e.transfer, commonWords)
		for i, call := range e.calls {
			e.calls[i] = cmp.Or(call, &byHandler)
		}
	}
	e.cancellable = slices.Clone(e.calls)
	for i, call := range e.calls {
		if call.traits&cancels != 0 {
			e.cancellable[i] = &byHandler
		}
	}
	switch {
	case c.Heap != nil && (image.Yields() || image.Exits() || len(c.Heap.batches) > 0):
		if !KnowsRuntime {
			return nil, ErrRelease
		}
		e.heap, e.reserves, e.routines[0] = c.Heap, new(reserves), yieldManaged
		e.managed, e.replay = ^uintptr(0), replay
		if e.heap.omit == machineir.OmitLog {
			e.replay = dropLog
		}
		e.top = int(abi.Batch(len(c.Heap.batches) - 1))
	case image.Yields():
		e.top = saveHigh
	}
	stack := image.Stack()
	below := -e.top + 8 + int(stack.Bytes)
	e.above, e.belowAtFirst = (int(abi.Word(e.transfer))+63)&^63, below
	switch {
	case !stack.Bounded:
		e.slack = int(stack.Bytes)
		e.below, e.belowAtFirst = max(c.Stack, below+e.slack), below+e.slack
		if !image.Yields() { // Its stack checks trap at once.
			e.belowAtFirst = e.below
		}
	case e.heap != nil, below > inlineBelow, e.transfer > inlineWords, image.TakesSlotAddresses() && (image.Yields() || image.Exits() || c.TrapViews):
		e.below = below
	default:
		e.onlyYields = !image.Exits() && !c.Metered
		e.leaf = e.onlyYields && e.extraResults == 0 && 8+stack.Bytes <= leafStack && e.transfer <= leafWords
	}
	if e.leaf {
		e.top, e.leafStart = saveHigh, [2]int64{pollBudget, leafLimit}
	}
	return e, nil
}

// State is the state of one run.
type State struct {
	Context     context.Context
	Fuel        int64
	Budget      heap.Budget
	Scope       marshal.Scope
	Deoptimized int // for the handler to count in

	err   error
	block *block // nil if the block is inline
	top   int    // of the run's stack in that block, from the context
}

// IsInline reports whether the block of a run lies in the trampoline's frame.
func (e *Entry) IsInline() bool { return e.below == 0 }

// RunInline is Run for such an entry, without a frame of its own.
func (e *Entry) RunInline(s *State, args, results unsafe.Pointer) error {
	enterInline(e, s, args, results)
	return s.err
}

// OnlyYields reports whether the entry leaves for Go only to yield, if at all.
func (e *Entry) OnlyYields() bool { return e.onlyYields }

// NeverStops reports whether the entry always runs to its return or trap without leaving for Go.
func (e *Entry) NeverStops() bool { return e.onlyYields && !e.code.Image.Yields() }

// IsLeaf reports whether the entry needs no State: it only yields, its frames are small, and its results fit in two words.
func (e *Entry) IsLeaf() bool { return e.leaf }

// RunLeaf is Run for a leaf, at half the cost. If the entry never stops, the context may be nil and the arguments may point to the stack.
func (e *Entry) RunLeaf(ctx context.Context, args unsafe.Pointer) (first, second uint64, err error) {
	return leaf(e, args, ctx)
}

// ErrLong reports a packed run that was abandoned at its first yield.
var ErrLong = errors.New("the run is too long for a packed entry")

// RunPacked is RunLeaf for one whose arguments are two pointers, and which has no results.
// They may be to the stack, which a yield could move, so the run ends with ErrLong instead of yielding.
func (e *Entry) RunPacked(in, out unsafe.Pointer) error { return packed(e, in, out) }

// yielded is what the trampoline of a leaf calls at a yield. Its own stack check is where the scheduler and the collector get their turn.
func yielded(ctx context.Context) error { return ctx.Err() }

// trapped is what the trampoline of a leaf calls after a trap.
func trapped(e *Entry, ctx unsafe.Pointer) error { return e.handler.Trap(Stop{nil, e, ctx}) }

// serve is what the trampoline calls when the code has stopped without
// returning. It reports whether the code is to go on. Its own stack check is
// where the scheduler and the collector get their turn.
func serve(e *Entry, s *State, ctx unsafe.Pointer, stop int) bool {
	var err error
	before := s.setExclusive(true) // The transfer area and the saved registers are in use.
	switch {
	case stop >= stopExit:
		err = e.handler.Exit(Stop{s, e, ctx}, stop-stopExit)
	case stop == stopFault:
		faulted(ctx)
	case stop == stopYield && e.heap != nil:
		err = Stop{s, e, ctx}.serveRequest()
	case stop == stopYield && (Stop{s, e, ctx}).failedStackCheck():
		err = Stop{s, e, ctx}.growStack()
	case stop == stopYield:
		err = s.Context.Err()
	default:
		s.err = e.handler.Trap(Stop{s, e, ctx})
		return false
	}
	s.setExclusive(before)
	if err != nil {
		s.err = err
	}
	return err == nil
}
