// Starlark runs Starlark files, which may use math, cancel, steps and attempt. The limit is on steps.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/residua/residua/gates/vms/internal/driver"
)

func main() { driver.Main(compile) }

func compile(source string) (driver.Program, error) {
	predeclared := starlark.StringDict{
		"math":    math.Module,
		"cancel":  starlark.NewBuiltin("cancel", cancel),
		"steps":   starlark.NewBuiltin("steps", steps),
		"attempt": starlark.NewBuiltin("attempt", attempt),
	}
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
	_, program, err := starlark.SourceProgramOptions(options, "guest", source, predeclared.Has)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, limit int, out io.Writer) error {
		thread := &starlark.Thread{Print: func(_ *starlark.Thread, text string) { fmt.Fprintln(out, text) }}
		thread.SetMaxExecutionSteps(uint64(limit))
		defer context.AfterFunc(ctx, func() { thread.Cancel("out of time") })()
		_, err := program.Init(thread, predeclared)
		return withBacktrace(err)
	}, nil
}

func withBacktrace(err error) error {
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		return errors.New(failure.Backtrace())
	}
	return err
}

func cancel(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	thread.Cancel("the guest asked")
	return starlark.None, nil
}

func steps(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return starlark.MakeUint64(thread.ExecutionSteps()), nil
}

// attempt(f, args...) returns f's result or the text of its error, since the language has no way to catch one.
func attempt(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if len(args) == 0 {
		return nil, errors.New("attempt needs a function")
	}
	result, err := starlark.Call(thread, args[0], args[1:], nil)
	if err != nil {
		return starlark.String(withBacktrace(err).Error()), nil
	}
	return result, nil
}
