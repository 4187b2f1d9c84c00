// Package refusal is how the translation gives up. Any part of it may refuse the
// source by calling Fail, which unwinds to the nearest Attempt or List.Try.
package refusal

import (
	"errors"
	"fmt"
	"go/ast"

	"github.com/residua/residua/core"
)

// UnsupportedError is the cause of a *core.CompileError for valid Go that is outside the subset.
type UnsupportedError struct {
	Construct string // such as "append"
	Hint      string // what to write instead
}

func (e *UnsupportedError) Error() string { return e.Construct + " is not supported: " + e.Hint }

// ErrInternal is the cause of a *core.CompileError that is a fault of the translation, not of the source.
var ErrInternal = errors.New("internal error")

// Hints that several refusals share.
const (
	HintString    = "use +, fmt.Sprintf, or a function marked //residua:host"
	HintInterface = "use a concrete type, a type parameter, or a struct with a tag to switch on"
	HintMap       = "use an array, a sorted slice or a switch, or residua generate"
	HintHost      = "call it from a function marked //residua:host"
	HintThreads   = "compiled code runs on one goroutine; start goroutines in the caller"
	HintError     = "use a package-level errors.New, and return details as other results"
	HintUnsafe    = "compiled code has no raw pointers; use a slice or a typed pointer"
)

type bailout struct{ err *core.CompileError }

// Raise unwinds with a refusal. With nil it abandons a statement whose fault has been listed already.
func Raise(err *core.CompileError) { panic(bailout{err}) }

// Attempt runs work and returns the refusal that stopped it, if any.
func Attempt(work func()) (refusal *core.CompileError) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			refusal = r.err
		case stop:
			panic(r)
		default:
			refusal = &core.CompileError{Msg: fmt.Sprintf("%v: %v", ErrInternal, r), Err: ErrInternal}
		}
	}()
	work()
	return nil
}

type stop bailout

// Stop ends the whole translation, which has been cancelled or has grown too large. Only Run catches it.
func Stop(err *core.CompileError) { panic(stop{err}) }

// Run is the outermost Attempt. It gives no result that a cancellation may have had a part in.
func Run(limits core.Limits, work func()) (refusal *core.CompileError) {
	defer func() {
		if r := recover(); r != nil {
			refusal = r.(stop).err
		}
		if cause := limits.Err(); cause != nil {
			refusal = &core.CompileError{Msg: cause.Error(), Err: cause}
		}
	}()
	return Attempt(work)
}

// Fail refuses the source at a position.
func Fail(pos core.Position, cause error) {
	Raise(&core.CompileError{Pos: pos, Msg: cause.Error(), Err: cause})
}

// Failf is Fail with a formatted cause.
func Failf(pos core.Position, format string, args ...any) { Fail(pos, fmt.Errorf(format, args...)) }

// Unsupported returns the cause for a construct outside the subset.
func Unsupported(construct, hint string) error { return &UnsupportedError{construct, hint} }

// Reason words a refusal without its hint, for code that is left to Go and so needs no rewriting.
func Reason(err *core.CompileError) string {
	if unsupported, ok := errors.AsType[*UnsupportedError](err); ok {
		return unsupported.Construct + " is left to Go"
	}
	return err.Msg
}

// OverLimit returns the cause for going past a limit.
func OverLimit(what string, limit int64) error { return &core.LimitError{What: what, Limit: limit} }

// A List collects refusals. A nil List collects none, so the first one ends the translation.
type List struct {
	Found []*core.CompileError
	Stmts []ast.Stmt // for each that Try has added, the innermost statement that it was in

	within ast.Stmt
}

// TryStmt is Try for the translation of a statement.
func (l *List) TryStmt(s ast.Stmt, work func()) {
	if l != nil {
		outer := l.within
		l.within = s
		defer func() { l.within = outer }()
	}
	l.Try(work)
}

// Try runs work. If it is refused, a list that is not nil notes why and returns.
func (l *List) Try(work func()) {
	if l == nil {
		work()
	} else if err := Attempt(work); err != nil {
		l.Found, l.Stmts = append(l.Found, err), append(l.Stmts, l.within)
	}
}

// Any reports whether a refusal has been noted.
func (l *List) Any() bool { return l != nil && len(l.Found) > 0 }
