//go:build linux && amd64 && !residua_portable

package machine

// An argument may lie in a mapped file that has been truncated, or that is read-only. Go turns
// such a fault into a panic by making the faulting code call the runtime, which then has to
// unwind through that code, and dies on an address that it has no tables for.
//
// So a handler goes in front of Go's, for SIGBUS and SIGSEGV. It passes on every signal but a
// fault of code in an arena, which it turns into a stop of the run. Back on the goroutine's
// stack, the same access is made again from a function that Go knows, and Go does what it always
// does: it panics under debug.SetPanicOnFault, and otherwise ends the process with a traceback.

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/residua/residua/x64native/internal/wx"
)

//lint:file-ignore U1000 The assembler reads these constants, through go_asm.h.

// What the handler needs to know of the kernel's siginfo and ucontext.
const (
	infoCode, infoAddress   = 8, 16
	savedR15, savedPC       = 40 + 8*7, 40 + 8*16
	savedFaultCode          = 40 + 8*19
	faultWrites             = 1 << 1 // in the fault code
	lastAddressCode         = 0x7f   // Codes from 1 to this come with the address of an access.
	codeZone, codeZoneShift = wx.CodeZone, wx.CodeZoneShift
)

// nextHandlers holds, by signal, the handler that onFault passes it on to. It is written once.
var nextHandlers [unix.SIGSEGV + 1]uintptr

// sigaction is the kernel's structure of that name.
type sigaction struct {
	handler, flags, restorer, mask uintptr
}

func swapAction(signal unix.Signal, next, previous *sigaction) bool {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)), 8, 0, 0)
	return errno == 0
}

// catchFaults installs the handler, with the flags and the mask of Go's. Where it cannot, a fault stays fatal.
var catchFaults = sync.OnceFunc(func() {
	const ignore, withInfo = 1, 4 // SIG_IGN, which follows SIG_DFL, and SA_SIGINFO
	for _, signal := range []unix.Signal{unix.SIGBUS, unix.SIGSEGV} {
		var action sigaction
		if swapAction(signal, nil, &action) && action.handler > ignore && action.flags&withInfo != 0 {
			nextHandlers[signal], action.handler = action.handler, faultHandler()
			swapAction(signal, &action, nil)
		}
	}
})

// faultHandler returns the address of onFault.
func faultHandler() uintptr

// touch reads a byte, or writes it without changing it.
func touch(address uintptr, write bool)

// faulted repeats the access of a run that has faulted. The handler has left its address and fault code in the result words.
func faulted(ctx unsafe.Pointer) {
	fault := *(*[2]uintptr)(ctx)
	touch(fault[0], fault[1]&faultWrites != 0)
	panic(faultError(fault[0])) // The memory has come back since, but the run cannot go on.
}

// A faultError has the methods of the runtime's own error for a fault.
type faultError uintptr

func (e faultError) Error() string {
	return fmt.Sprintf("runtime error: fault at address %#x", uintptr(e))
}

func (faultError) RuntimeError() {}

func (e faultError) Addr() uintptr { return uintptr(e) }
