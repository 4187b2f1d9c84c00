//go:build linux && amd64 && !residua_portable

package machine

import (
	"context"
	"unsafe"
)

// The assembly calls these.
var _ = [...]any{serve, trapped, yielded, afterFault, failed, cancelled}

//go:noescape
func enterInline(e *Entry, s *State, args, results unsafe.Pointer)

// enterPooled runs in the state's block. It leaves the log of managed code empty.
//
//go:noescape
func enterPooled(e *Entry, s *State, args, results unsafe.Pointer, r *roots, ctx unsafe.Pointer)

// goroutine returns the address of the calling goroutine's descriptor, which no other has until this one ends.
func goroutine() uintptr

//go:noescape
func leaf(e *Entry, args unsafe.Pointer, ctx context.Context) (first, second uint64, err error)

//go:noescape
func packed(e *Entry, in, out unsafe.Pointer) (err error)

//go:noescape
func probe(code, stack uintptr, words *[5]uint64, count int, context *uint64, mxcsr uint32, outcome *Outcome)

// afterFault is never called: a signal handler makes code go on there.
func afterFault()

// routines returns the addresses that native code calls to exit and to yield.
func routines() (exit, exitWide, yield, yieldManaged uintptr)

// callInRegisters calls a Go function whose parameters and results all lie in registers.
//
//go:noescape
func callInRegisters(closure unsafe.Pointer, r *registers)
