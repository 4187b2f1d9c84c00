package gosrc

import (
	"errors"
	"fmt"
	"go/token"

	"github.com/residua/residua/core"
)

// UnsupportedError is the cause of a *core.CompileError for valid Go that is outside the subset.
type UnsupportedError struct {
	Construct string // such as "append"
	Hint      string // what to write instead
}

func (e *UnsupportedError) Error() string { return e.Construct + " is not supported: " + e.Hint }

// ErrInternal is the cause of a *core.CompileError that is a fault of this package, not of the source.
var ErrInternal = errors.New("internal error")

// Hints that several refusals share.
const (
	hintBuffer    = "it needs a heap; use an array of constant size, or a slice that the caller passes in"
	hintString    = "a new string needs a heap; write the bytes into a slice that the caller passes in"
	hintInterface = "use a concrete type, a type parameter, or a struct with a tag to switch on"
	hintMap       = "maps need a heap; use an array, a sorted slice or a switch"
	hintHost      = "call it from a function marked //residua:host"
	hintThreads   = "compiled code runs on one goroutine; start goroutines in the caller"
	hintClosure   = "call it directly, pass it as an argument, or keep it in a variable that is assigned once"
)

// A bailout unwinds the translation to the nearest attempt. Without an error it
// abandons a statement that uses a variable whose declaration was refused already.
type bailout struct{ err *core.CompileError }

// attempt runs work and returns the refusal that stopped it, if any.
func attempt(work func()) (refusal *core.CompileError) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			refusal = r.err
		default:
			refusal = &core.CompileError{Msg: fmt.Sprintf("%v: %v", ErrInternal, r), Err: ErrInternal}
		}
	}()
	work()
	return nil
}

func fail(pos core.Position, cause error) {
	panic(bailout{&core.CompileError{Pos: pos, Msg: cause.Error(), Err: cause}})
}

func failf(pos core.Position, format string, args ...any) { fail(pos, fmt.Errorf(format, args...)) }

func unsupported(construct, hint string) error { return &UnsupportedError{construct, hint} }

func overLimit(what string, limit int64) error { return &core.LimitError{What: what, Limit: limit} }

// refuse rejects a construct of the function being translated.
func (c *frame) refuse(pos token.Pos, construct, hint string) {
	fail(c.blame(pos), unsupported(construct, hint))
}

// blame returns the place to report for pos: inside the library, the user's call.
func (c *frame) blame(pos token.Pos) core.Position {
	if c.fn.src.Library {
		return c.calledAt
	}
	return c.position(pos)
}

// try runs work. While refusals are being listed, it notes one and carries on.
func (p *program) try(work func()) {
	if p.refusals == nil {
		work()
	} else if refusal := attempt(work); refusal != nil {
		*p.refusals = append(*p.refusals, refusal)
	}
}
