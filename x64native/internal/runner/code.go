package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/capsule"
)

// Options adjusts a native compilation.
type Options struct {
	// ReportBounds makes a bounds check that fails in native code fill in core.Trap.Bounds.
	ReportBounds bool
	Target       x64target.Target
	Evidence     bool // as in pipeline.Options; such code cannot deoptimize
	Hurried      bool // as in pipeline.Options
	Limits       core.Limits
	Stages       *pipeline.Stages
	// Miss, if set, is the message of the trap that stands for [ErrMissed].
	Miss string
	// Rewrite, if set, may change the capsules and the image before they are validated.
	Rewrite func(*pipeline.Artifact) error
	// Omit has the runner neglect a part of its duty to the collector, for a test that shows that the part matters.
	Omit machineir.Omission
	// Arena is where the code is mapped, or nil for the process's own.
	Arena *wx.Arena
}

// Code is one native compilation of a program. It is validated once and mapped once, however often it is linked.
type Code struct {
	omit    machineir.Omission
	program *Program // what a failed safe point resumes in
	miss    string

	traps     []machineir.Trap
	exits     []machineir.ExitCall
	positions core.Positions
	transfer  int
	symbols   []symbol
	types     []*core.Type
	heap      *machine.Heap
	trapViews bool
	unproved  error

	turn     chan struct{}      // holds a token while someone looks at the next four
	artifact *pipeline.Artifact // nil once there is a verdict
	stages   *pipeline.Stages
	image    *x64image.Verified
	verdict  error

	mu     sync.Mutex
	arena  *wx.Arena
	mapped *machine.Code
}

type symbol struct {
	name         string
	offset, size int32
}

// RunsNatively reports whether native code can do all that the program needs, on a machine that runs any.
func (p *Program) RunsNatively() bool { return !p.managed || machine.KnowsRuntime }

// Compile generates code for a program that [Program.RunsNatively].
func (p *Program) Compile(o Options) (*Code, error) {
	if !p.RunsNatively() {
		return nil, fmt.Errorf("%w: native code cannot use the Go heap here", errors.ErrUnsupported)
	}
	a, err := pipeline.Generate(p.checked, p.entries, pipeline.Options{
		Target: o.Target, Evidence: o.Evidence, Hurried: o.Hurried, Deoptimize: !o.Evidence, Managed: p.managed, ReportBounds: o.ReportBounds, Limits: o.Limits, Stages: o.Stages,
		Math: pipeline.HostMath(o.Target), Unsealed: !o.Evidence && o.Stages == nil && o.Rewrite == nil, Unchanged: o.Rewrite == nil,
	})
	if err != nil {
		return nil, err
	}
	c := &Code{omit: o.Omit, program: p, miss: o.Miss, turn: make(chan struct{}, 1), artifact: &a, stages: o.Stages, arena: cmp.Or(o.Arena, wx.ProcessArena())}
	c.describe(a)
	if o.Rewrite != nil {
		changed := a
		if err := o.Rewrite(&changed); err != nil {
			return nil, err
		}
		a.Set, a.Image = changed.Set, changed.Image
	}
	return c, nil
}

// describe keeps what is needed of an artifact at run time.
func (c *Code) describe(a pipeline.Artifact) {
	c.traps, c.exits, c.positions, c.transfer = a.Final.Traps, a.Final.Exits, a.Final.Positions, a.Final.Transfer
	c.unproved = a.Unproved
	c.symbols, c.types, c.heap = symbolsOf(a), a.Final.Types, machine.NewHeap(&a.Final.Heap, c.omit)
	for _, t := range c.traps {
		c.trapViews = c.trapViews || slices.ContainsFunc(t.Args, (*core.Type).HasViews)
	}
}

// Unproved is [pipeline.Artifact.Unproved]: nil, unless the code is a fallback that keeps its checks.
func (c *Code) Unproved() error { return c.unproved }

// Validate returns the verdict on the code, or the error of ctx, which may be nil. A validation that is cancelled is left for the next caller.
func (c *Code) Validate(ctx context.Context) (*x64image.Verified, error) {
	ctx = cmp.Or(ctx, context.Background())
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.artifact != nil {
		limits := core.Limits{Context: ctx, Size: math.MaxInt} // The back end has admitted its size.
		image, err := c.artifact.VerifyWithin(limits, c.stages)
		if err != nil && errors.Is(err, limits.Err()) {
			return nil, err
		}
		c.artifact, c.stages, c.image, c.verdict = nil, nil, image, err
	}
	return c.image, c.verdict
}

// load maps the code, unless that has been done. A failure may pass, so it is not remembered.
func (c *Code) load() (*machine.Code, error) {
	image, err := c.Validate(context.Background())
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.mapped == nil {
		c.mapped, err = machine.Load(image, c.arena)
	}
	return c.mapped, err
}

// symbolsOf gives each function the bytes from its prologue to the next. The first also has the entry's.
func symbolsOf(a pipeline.Artifact) []symbol {
	symbols := append(make([]symbol, 0, len(a.Final.Funcs)), symbol{name: a.Final.Funcs[0].Name})
	for i, fragment := range a.Set.Body.Fragments {
		r := a.Image.Ranges[i]
		if fragment.Kind == capsule.Prologue && fragment.Func > 0 {
			symbols = append(symbols, symbol{name: a.Final.Funcs[fragment.Func].Name, offset: r.Offset})
		}
		last := &symbols[len(symbols)-1]
		last.size = r.Offset + r.Size - last.offset
	}
	return symbols
}

// WritePerfMap maps the code, and writes the address, size and name of each of its functions in one Write.
func (c *Code) WritePerfMap(w io.Writer) error {
	mapped, err := c.load()
	if err != nil {
		return err
	}
	var lines []byte
	for _, s := range c.symbols {
		quoted := fmt.Sprintf("%q", s.name) // A name cannot start a line of its own.
		lines = fmt.Appendf(lines, "%x %x residua:%s\n", mapped.Address()+uintptr(s.offset), s.size, quoted[1:len(quoted)-1])
	}
	_, err = w.Write(lines)
	return err
}
