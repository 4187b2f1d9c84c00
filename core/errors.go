package core

import "fmt"

// CompileError is the refusal of a program by the parser, the checker, the builder or a front end.
type CompileError struct {
	Pos Position // whose Func may be known even when the place is not
	Msg string
	Err error // the typed cause, such as a *LimitError, or nil
}

func (e *CompileError) Error() string {
	switch {
	case e.Pos.File != "" || e.Pos.Line != 0:
		return e.Pos.String() + ": " + e.Msg
	case e.Pos.Func != "":
		return "in " + e.Pos.Func + ": " + e.Msg
	}
	return e.Msg
}

// Unwrap returns the cause.
func (e *CompileError) Unwrap() error { return e.Err }

// errorAt gives an error its position.
func errorAt(pos Position, cause error) *CompileError {
	return &CompileError{Pos: pos, Msg: cause.Error(), Err: cause}
}

// The limits on a program. Going past one gives a *CompileError that wraps a *LimitError.
const (
	MaxSourceSize = 64 << 20  // bytes of Core text
	MaxNesting    = 100       // levels of types within a type, and of constants within a constant
	MaxLanes      = 4096      // 64-bit words in a value, and in all the parameters or results of a function
	MaxFrameSize  = 16 << 20  // bytes of scratch in one function
	MaxDataSize   = 256 << 20 // bytes of constant data in a program
	MaxTypeSize   = 1 << 30   // bytes that a type takes in memory
	MaxFuncLanes  = 1 << 24   // words in all the operands and results of one function's instructions

	maxTypeTerms = 1 << 16
)

// LimitError reports that a program is past a stated limit.
type LimitError struct {
	What  string // what was counted, such as "bytes of scratch in one function"
	Limit int64
}

func (e *LimitError) Error() string { return fmt.Sprintf("more than %d %s", e.Limit, e.What) }
