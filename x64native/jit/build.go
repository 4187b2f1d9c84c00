package jit

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target/capsule"
)

// A build is one native compilation of a residual. It is validated once and mapped once, and units may share it.
type build struct {
	program     *runnable // what a failed safe point resumes in
	miss        string    // the message of the trap for a broken assumption, if there are any
	speculative bool      // whether it rests on assumptions or a profile

	traps     []machineir.Trap
	exits     []machineir.ExitCall
	positions core.Positions
	transfer  int
	symbols   []symbol
	unary     []func(float64) float64 // by exit
	trapViews bool

	validation *validation
	mu         sync.Mutex
	code       *machine.Code
}

type symbol struct {
	name         string
	offset, size int32
}

// newBuild compiles p, which is the residual's program or a profiled form of it.
func newBuild(res *residual, p *core.Program, g guards, c *config, limits core.Limits, stages *pipeline.Stages) (*build, error) {
	b, entries := &build{program: res.generic}, slices.Clone(res.entries)
	for i := range g {
		if len(g[i].bounds) == 0 {
			continue
		}
		if b.miss == "" {
			b.miss = "broken assumption of " + p.Hash().String() // No program holds its own hash.
		}
		p, entries[i] = rewrite.Assume(p, entries[i], g[i].bounds, b.miss)
	}
	if p != res.checked.Program {
		checked, err := core.CheckWithin(limits, p)
		if err != nil {
			return nil, err
		}
		b.program, b.speculative = newRunnable(checked, entries, c), true
	}
	a, err := pipeline.Generate(b.program.checked, entries, pipeline.Options{Target: c.target, Evidence: c.attested != nil, Deoptimize: c.attested == nil, Limits: limits, Stages: stages})
	if err != nil {
		return nil, err
	}
	b.describe(a)
	if c.rewrite != nil {
		changed := pipeline.Artifact{Final: ownTables(a.Final.Clone()), Set: a.Set, Image: a.Image}
		if err := c.rewrite(&changed); err != nil {
			return nil, err
		}
		a.Set, a.Image = changed.Set, changed.Image
	}
	b.validation = newValidation(a, stages)
	return b, nil
}

// verify returns the verdict on the code, however long that takes.
func (b *build) verify() (*x64image.Verified, error) {
	return b.validation.result(context.Background())
}

// describe keeps what is needed of an artifact at run time.
func (b *build) describe(a pipeline.Artifact) {
	b.traps, b.exits, b.positions, b.transfer = a.Final.Traps, a.Final.Exits, a.Final.Positions, a.Final.Transfer
	b.symbols, b.unary = symbolsOf(a), make([]func(float64) float64, len(b.exits))
	for i, exit := range b.exits {
		if exit.Kind == machineir.MathExit {
			b.unary[i] = op.Math(exit.Index).Unary()
		}
	}
	for _, t := range b.traps {
		b.trapViews = b.trapViews || slices.ContainsFunc(t.Args, (*core.Type).HasViews)
	}
}

// load maps the code, unless that has been done. A failure may pass, so it is not remembered.
func (b *build) load(arena *wx.Arena) (*machine.Code, error) {
	image, err := b.verify()
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.code == nil {
		b.code, err = machine.Load(image, arena)
	}
	return b.code, err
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

func (b *build) writePerfMap(w io.Writer, base uintptr) error {
	var lines []byte
	for _, s := range b.symbols {
		quoted := fmt.Sprintf("%q", s.name) // A name cannot start a line of its own.
		lines = fmt.Appendf(lines, "%x %x residua:%s\n", base+uintptr(s.offset), s.size, quoted[1:len(quoted)-1])
	}
	if _, err := w.Write(lines); err != nil {
		return fmt.Errorf("jit: writing the perf map: %w", err)
	}
	return nil
}
