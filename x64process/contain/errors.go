package contain

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// A Kind is one way for a run to fail. Test for it with errors.Is.
type Kind string

// The ways for a run to fail.
const (
	ErrUnsupported     Kind = "contained children need Linux"
	ErrInputLimit      Kind = "input for the child is too large"
	ErrStart           Kind = "child could not start"
	ErrPipe            Kind = "pipe to the child failed"
	ErrTimeout         Kind = "child timed out"
	ErrCanceled        Kind = "child was canceled"
	ErrSignal          Kind = "child was killed by a signal"
	ErrExit            Kind = "child failed"
	ErrOutputLimit     Kind = "child wrote too much output"
	ErrDiagnosticBytes Kind = "child wrote too many diagnostic bytes"
	ErrDiagnosticLines Kind = "child wrote too many diagnostic lines"
	ErrDiagnostics     Kind = "child reported success but wrote diagnostics"
	ErrDescendant      Kind = "a descendant of the child kept its pipes open"
	ErrReap            Kind = "child could not be killed and reaped"
)

// Error returns the description of the kind.
func (k Kind) Error() string { return string(k) }

// An Error reports a failed run. It matches its Kind and its Err under errors.Is.
type Error struct {
	Kind        Kind
	Err         error     // the cause or detail, if any
	Status      int       // the exit status, for ErrExit
	Signal      os.Signal // the signal, for ErrSignal
	Diagnostics string    // standard error, up to 16 KiB
}

// Error gives the kind, the cause and the first line of the diagnostics.
func (e *Error) Error() string {
	text := string(e.Kind)
	if e.Err != nil {
		text += ": " + e.Err.Error()
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(e.Diagnostics), "\n"); first != "" {
		text += fmt.Sprintf(": %.300q", first)
	}
	return text
}

// Is reports whether target is the error's Kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func overLimit(kind Kind, limit int, unit string) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf("the limit is %d %s", limit, unit)}
}

func canceled(ctx context.Context) *Error {
	return &Error{Kind: ErrCanceled, Err: ctx.Err()}
}
