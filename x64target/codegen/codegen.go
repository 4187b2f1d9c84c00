// Package codegen, for tools that drive one stage of the compiler, turns legal Machine IR into
// sealed capsules of x86-64 code.
//
// For each function it orders the blocks, selects instructions and allocates
// registers. That is the plan, which it then encodes. The same program and options
// always give the same bytes. Nothing that it makes can run until it is validated.
package codegen

import (
	"errors"
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/spare"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/emit"
	"github.com/residua/residua/x64target/internal/isel"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
	"github.com/residua/residua/x64target/internal/regalloc"
)

// ErrUnsupported is wrapped by the error for a program that the target has no
// code for: one that was not legalized for it, or whose frame is too large.
var ErrUnsupported = errors.New("cannot generate code")

// Options says what to generate code for.
type Options struct {
	Target x64target.Target
	// Evidence asks for the envelope of the evidence profile, which keeps the
	// registers of a System V caller and sets the floating-point mode.
	Evidence bool
	// Unsealed leaves out the seals; see [capsule.Set.Sealed].
	Unsealed bool
	Limits   core.Limits
}

// A generator has the buffers of every step.
type generator struct {
	layout    layout.Layout
	selector  isel.Selector
	selected  lir.Func
	allocator regalloc.Allocator
	emitter   emit.Emitter
}

var generators spare.Pool[generator]

// Compile generates the code of a well-formed program that has been legalized for the target. It does not change p.
func Compile(p *machineir.Program, o Options) (*capsule.Set, error) {
	if !o.Target.Valid() {
		return nil, fmt.Errorf("%w for %v", ErrUnsupported, o.Target)
	}
	size := p.Size()
	if err := o.Limits.Admit(size); err != nil {
		return nil, err
	}
	g := generators.Get(size)
	set, err := g.compile(p, o)
	g.selector.Emitter.Program, g.selected.IR = nil, nil
	g.allocator.Context = nil
	generators.Put(g, size)
	return set, err
}

func (g *generator) compile(p *machineir.Program, o Options) (*capsule.Set, error) {
	set := &capsule.Set{Target: o.Target, Policy: x64target.Policy(), Envelope: envelopeOf(p, o.Evidence)}
	set.Certificate.Funcs = make([]capsule.Frame, len(p.Funcs))
	avx := o.Target >= x64target.AVX2
	g.selector.Emitter.Program, g.selector.Emitter.Target, g.selector.Emitter.Polls = p, o.Target, set.Envelope.Polls
	g.selector.Emitter.Pool.Reset()
	g.allocator.AVX, g.allocator.Polls = avx, set.Envelope.Polls
	g.allocator.Context = o.Limits.Context
	g.emitter.Begin(len(p.Funcs), avx)
	for i, f := range p.Funcs {
		g.layout.Plan(f)
		if err := g.selector.Func(f, &g.layout, &g.selected); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
		}
		code := g.allocator.Func(&g.selected, &g.layout)
		if code == nil {
			return nil, o.Limits.Err()
		}
		set.Certificate.Funcs[i] = code.Frame
		g.emitter.Func(i, f, &g.layout, code)
	}
	g.emitter.Finish(set, &g.selector.Emitter.Pool)
	if !o.Unsealed {
		set.Reseal()
	}
	return set, nil
}
