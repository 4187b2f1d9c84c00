package jit

import (
	"context"
)

// Context makes [Compile], or [Translate] and [Compiled.Validate], stop when ctx is done, with an error that
// wraps its own. It has no bearing on the unit's calls, nor on background compilations, which [Unit.Close] stops.
func Context(ctx context.Context) Option { return option(func(c *config) { c.limits.Context = ctx }) }

// MaxSize limits the program to a number of instructions at every stage, in place of [core.DefaultSize].
// A compilation that goes past it gives an error that wraps a [*core.LimitError].
func MaxSize(instructions int) Option {
	return option(func(c *config) { c.limits.Size = instructions })
}

// doneOf returns the Done channel of a context that may be nil.
func doneOf(ctx context.Context) <-chan struct{} {
	if ctx == nil {
		return nil
	}
	return ctx.Done()
}
