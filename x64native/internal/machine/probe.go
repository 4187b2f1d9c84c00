package machine

import (
	"unsafe"

	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64native/internal/wx"
)

// probeStack is the stack that recursion may use in a Probe.
const probeStack = 64 << 20

// Outcome is what a Probe saw.
type Outcome struct {
	Tag           uint32 // EAX
	Before, After uint32 // MXCSR, just before the call and just after it
}

// Probe calls an image of the evidence profile once, and judges nothing. The caller
// owns the context, abi.Word(transfer)/8 words of it, in which Probe sets only the stack limit. A mxcsr
// other than 0 is installed for the call; the thread always gets its own value back.
// Whatever the words point to must be in the heap, and be kept alive by the caller.
func Probe(m *wx.Mapping, words, context []uint64, mxcsr uint32) (Outcome, error) {
	if m.Address() == 0 {
		return Outcome{}, wx.ErrUnmapped
	}
	if !m.Image.Evidence() || len(words) != m.Image.ArgWords() || len(context) < abi.Transfer/8 {
		return Outcome{}, ErrEntry
	}
	slack := int(m.Image.Stack().Bytes+63) &^ 63
	stack, err := wx.Reserve(probeStack + 2*slack)
	if err != nil {
		return Outcome{}, err
	}
	bottom := uintptr(unsafe.Pointer(&stack[0]))
	context[abi.StackLimit/8] = uint64(bottom) + uint64(slack)
	var registers [abi.EntryWords]uint64
	var outcome Outcome
	copy(registers[:], words)
	probe(m.Address(), bottom+uintptr(len(stack)), &registers, len(words), &context[0], mxcsr, &outcome)
	return outcome, wx.Free(stack)
}
