package machine

//lint:file-ignore U1000 The assembler reads these constants, through go_asm.h.

import "github.com/residua/residua/machineir/abi"

// Each time that the code has done pollBudget units of work, the yield routine tests whether the
// runtime wants the goroutine. That is every microsecond or two, or after about 2,000 cache misses.
// It leaves for Go if so, and also once in yieldsPerLeave times, so that a cancellation is seen.
const (
	pollBudget     = 1 << 15
	yieldsPerLeave = 32 // divides 256
)

// stackGuard is the offset in a goroutine's descriptor of the word that every Go function
// compares its stack pointer with. The runtime asks for a preemption by raising it.
const stackGuard = 16

// The layout of a block, in bytes from its context.
const (
	linkGo       = -8               // the trampoline's stack pointer
	linkNative   = -16              // the native stack pointer at an exit, less the context's address
	linkContinue = -24              // where the trampoline goes on
	linkYields   = -32              // a byte that counts yields, from whatever it holds
	linkTop      = -32              // the top of the native stack, unless the code yields
	saveInts     = abi.Fresh - 13*8 // below the words of managed code
	saveVectors  = saveInts - 16*64
	saveMasks    = saveVectors - 8*8
	saveHigh     = saveMasks - 16*64 // ZMM16 to ZMM31

	// The log has room for what the poll counter can pay for, and for the run whose poll has emptied it.
	logEnd   = saveHigh - 32 // A replay goes by four words.
	logStart = logEnd - 8*(pollBudget/abi.LogCost+abi.MaxLogRun)

	// The bottom of the trampoline's frame has the arguments of the functions that it calls, and then four words of its own.
	outgoingBytes = 768
	frameStop     = outgoingBytes  // why the code has stopped
	frameCall     = frameStop + 8  // the Call in progress
	frameExit     = frameStop + 16 // where an exit goes on in the trampoline
	framePaths    = frameStop + 24 // the table of calls that gives their paths in this run
	frameEnd      = frameStop + 32

	inlineWords          = 48   // of the transfer area in the trampoline's frame
	inlineBelow          = 3504 // bytes of that frame for the stack and the saved registers
	inlineContext        = frameEnd + inlineBelow
	leafStack, leafWords = 512, 32 // the same, for a leaf
	leafContext          = 32 + leafStack - saveHigh

	ctxPoll, ctxStackLimit, ctxEntryStack = abi.Poll, abi.StackLimit, abi.EntryStack
	ctxYieldExit, ctxDataBase             = abi.YieldExit, abi.DataBase
	ctxFuel, ctxSelector, ctxTransfer     = abi.Fuel, abi.Selector, abi.Transfer
	ctxTrapStack                          = abi.TrapStack
	ctxLogCursor, ctxRoots                = abi.LogCursor, abi.Roots
	ctxRequest, ctxPending                = abi.Request, abi.Pending
	ctxUnused                             = abi.TrapPC // during an exit
)

// leafLimit is the stack limit of a leaf, which no other run has.
const leafLimit = 1

// Why native code has stopped, beyond its own two tags.
const (
	stopYield = abi.TagTrap + 1 + iota
	stopFault
	stopExit // and up, by the exit's number
)

// The frames of the trampolines, whose sizes the assembler needs as plain numbers, are large enough.
const (
	_ = uint(4800 - (inlineContext + abi.Transfer + 8*inlineWords))
	_ = uint(800 - frameEnd)
	_ = uint(abi.RunnerBytes + logStart)
	_ = uint(3208 - (leafContext + abi.Transfer + 8*leafWords))
)
