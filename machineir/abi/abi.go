// Package abi, for tools that drive one stage of the compiler, lays out the context: the block of memory that a
// caller hands to compiled code, and through which the two exchange everything that does not fit in the entry
// registers.
package abi

// Major is the version of this layout and of the calling convention.
const Major = 1

// Byte offsets of the context's words.
const (
	Result0     = 8 * iota // the first two result words; zero after a trap
	Result1                //
	Poll                   // the work that may be done before the first yield
	StackLimit             // a stack check traps when the stack pointer is below it
	EntryStack             // the stack pointer that a trap returns with
	TrapPC                 // the address that follows the call to the trap exit
	TrapStack              // the stack pointer of the function that trapped
	CallerFloat            // the caller's floating-point control word
	YieldExit              // the routine that leaves for Go and keeps every register
	CallExit               // the routine that leaves for Go to serve an exit instruction
	DataBase               // the address of the loaded constant data
	Fuel                   // the fuel that is left, as a signed number
	Selector               // which entry to run, when an image has several
	// Transfer begins an area that holds words in passing: entry parameters after
	// EntryWords, results after the first two, the operands and results of an exit,
	// a trap's message operands, and what a call has beyond its registers.
	Transfer
)

// How many words travel in registers.
const (
	EntryWords  = 5
	ResultWords = 2
	CallInts    = 8 // integer parameters of a function, and integer results
	CallFloats  = 8
)

// The tags that compiled code returns.
const (
	TagReturn = 0
	TagTrap   = 1
)

// Word returns the offset of word i of the transfer area.
func Word(i int) int64 { return Transfer + 8*int64(i) }

// Result returns the offset of result word i.
func Result(i int) int64 {
	if i < ResultWords {
		return 8 * int64(i)
	}
	return Word(i - ResultWords)
}
