package jit

import (
	"context"
	"errors"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/pipeline"
)

// Context makes [Compile], or [Translate] and [Compiled.Validate], stop when ctx is done, with an error that
// wraps its own. It has no bearing on the unit's calls, nor on background compilations, which [Unit.Close] stops.
func Context(ctx context.Context) Option { return option(func(c *config) { c.limits.Context = ctx }) }

// MaxSize limits the program to a number of instructions at every stage, in place of [core.DefaultSize].
// A compilation that goes past it gives an error that wraps a [*core.LimitError].
func MaxSize(instructions int) Option {
	return option(func(c *config) { c.limits.Size = instructions })
}

// A validation checks an artifact once for all who share it. One that is cancelled is left for the next to do.
type validation struct {
	turn     chan struct{} // holds a token while someone looks at the rest
	artifact *pipeline.Artifact
	stages   *pipeline.Stages
	image    *x64image.Verified
	err      error
}

func newValidation(a pipeline.Artifact, stages *pipeline.Stages) *validation {
	return &validation{turn: make(chan struct{}, 1), artifact: &a, stages: stages}
}

// result returns the verdict, or the error of ctx, which may be nil.
func (v *validation) result(ctx context.Context) (*x64image.Verified, error) {
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-doneOf(ctx):
		return nil, ctx.Err()
	}
	if v.artifact != nil {
		limits := core.Limits{Context: ctx, Size: math.MaxInt} // The back end has admitted its size.
		image, err := v.artifact.VerifyWithin(limits, v.stages)
		if err != nil && errors.Is(err, limits.Err()) {
			return nil, err
		}
		v.artifact, v.stages, v.image, v.err = nil, nil, image, err
	}
	return v.image, v.err
}

// doneOf returns the Done channel of a context that may be nil.
func doneOf(ctx context.Context) <-chan struct{} {
	if ctx == nil {
		return nil
	}
	return ctx.Done()
}
