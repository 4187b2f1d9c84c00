package validate

import "github.com/residua/residua/core"

// Facts is what the validator has established about running an image.
type Facts struct {
	Stack  Stack
	Yields bool
	Exits  bool
	Slots  bool
	Sites  []ReturnSite // in order of Offset
}

// Stack says how much native stack an image needs, counted down from RSP at the
// entry's first instruction. The return addresses of exits and traps are included.
type Stack struct {
	// Bounded is whether no function can reach itself but by tail calls.
	Bounded bool
	// Bytes is the most that any run uses, if the stack is Bounded. If not, it is the most that
	// is used before the first stack check, and the most that is used below the stack limit.
	Bytes int64
}

// ReturnSite describes an address that a call instruction of the image pushes.
type ReturnSite struct {
	Offset int32    // of the byte after the call
	Func   int32    // the index of the function that holds it
	Frame  int32    // the bytes between this return address, once pushed, and the function's own
	Pos    core.Pos // of the call, exit, poll or trap
	Trap   int32    // the index in Program.Traps if it calls the trap terminal, or else -1
}
