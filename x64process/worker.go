// Package x64process, for programs that make evidence, collects a suite's evidence with each case
// in a fresh child process, so that a crash or an endless loop costs one child.
//
// A child is told only its case's ordinal. It builds the suite, compiles,
// validates and runs once, and writes one message. The parent believes none of it:
// it compiles for itself, and evaluates the Machine IR for itself.
//
// This is containment, not a sandbox, and the worker's executable is trusted:
// nothing here shows which program wrote a message.
package x64process

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64process/contain"
)

// Worker says how to start a child. The case's ordinal is added as the last argument.
type Worker struct {
	Path    string
	Args    []string
	Env     []string      // KEY=value settings on top of this process's environment
	Timeout time.Duration // for each case; zero means contain.DefaultTimeout
	// Stdin, if not nil, gives what a case's child reads: the source of a suite that is not built into the worker.
	Stdin func(ordinal uint32) ([]byte, error)
	// Done, if not nil, is told after each child how many of all the cases have run.
	Done func(done, all int)
}

// Run starts the child for one of all cases and returns its output, which may be up to limit bytes long.
func (w Worker) Run(ctx context.Context, ordinal, all uint32, limit int) (output []byte, err error) {
	var input []byte
	if w.Stdin != nil {
		input, err = w.Stdin(ordinal)
		if err != nil {
			return nil, err
		}
	}
	output, err = contain.Run(ctx, contain.Command{
		Path: w.Path, Args: append(slices.Clip(w.Args), strconv.FormatUint(uint64(ordinal), 10)),
		Env: w.Env, Stdin: input, Timeout: w.Timeout, MaxOutput: limit,
	})
	if err != nil {
		return nil, asFailure(err)
	}
	if w.Done != nil {
		w.Done(int(ordinal)+1, int(all))
	}
	return output, nil
}

// asFailure gives an error of containment the kind that it has as a failure of evidence, if any.
func asFailure(err error) error {
	switch {
	case errors.Is(err, contain.ErrTimeout):
		return failure.NativeTimeout.With("%w", err)
	case errors.Is(err, contain.ErrSignal), errors.Is(err, contain.ErrExit):
		return failure.NativeFault.With("%w", err)
	case errors.Is(err, contain.ErrOutputLimit), errors.Is(err, contain.ErrDiagnosticBytes), errors.Is(err, contain.ErrDiagnosticLines):
		return failure.LimitExceeded.With("%w", err)
	case errors.Is(err, contain.ErrUnsupported):
		return failure.UnsupportedHost.With("%w", err)
	}
	return err
}

// Ordinal reads a child's arguments, which must be one decimal number with no sign or leading zero.
func Ordinal(args []string) (uint32, error) {
	if len(args) != 1 {
		return 0, failure.InputArityMismatch.With("a worker takes one ordinal, not %q", args)
	}
	n, err := strconv.ParseUint(args[0], 10, 32)
	if err != nil || strconv.FormatUint(n, 10) != args[0] {
		return 0, failure.NonCanonicalInput.With("%q is not an ordinal", args[0])
	}
	return uint32(n), nil
}
