package jit

import (
	"slices"

	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/pipeline"
)

// Stages records a compilation: the specializer's report, then the pipeline from the residual program on.
type Stages struct {
	Specialization *specialize.Report // nil if the program was not specialized
	pipeline.Stages
}

// Trace fills in s with each stage's output and time, up to any error. The compilation uses no cache, and
// [Translate] validates the code before it hands anything over, so that no change to s can affect the unit.
func Trace(s *Stages) Option { return option(func(c *config) { c.traceTo = s }) }

// TraceKeys is [Trace], and also has each position of a specialized program say, in its Keys, which guest position it belongs to.
func TraceKeys(s *Stages) Option { return option(func(c *config) { c.traceTo, c.labelKeys = s, true }) }

// stages returns where the pipeline is to record its work, or nil.
func (c *config) stages() *pipeline.Stages {
	if c.trace == nil {
		return nil
	}
	return &c.trace.Stages
}

// handOverTrace gives the caller what has been recorded. b is the build, if there is one.
// Once that has been validated, only its tables are still of use to the unit.
func (c *config) handOverTrace(b *runner.Code) {
	if c.traceTo == nil {
		return
	}
	if b != nil {
		_, _ = b.Validate(c.limits.Context) // Validate reports the outcome.
	}
	s := *c.trace
	s.Core = s.Core.Clone()
	for _, p := range [...]*machineir.Program{s.Lowered, s.Optimized, s.Artifact.Final} {
		if p != nil {
			ownTables(p)
		}
	}
	if s.Verified != nil {
		s.Verified = new(*s.Verified)
	}
	*c.traceTo, *c.trace, c.trace = s, Stages{}, c.traceTo
}

// ownTables replaces by copies the parts of a program that Clone leaves shared.
func ownTables(p *machineir.Program) *machineir.Program {
	p.Traps, p.Exits, p.Positions = slices.Clone(p.Traps), slices.Clone(p.Exits), slices.Clone(p.Positions)
	for i := range p.Traps {
		p.Traps[i].Args = slices.Clone(p.Traps[i].Args)
	}
	p.Source = p.Source.Clone()
	p.Entries = slices.Clone(p.Entries)
	for i, entry := range p.Entries {
		p.Entries[i] = machineir.Signature{Params: slices.Clone(entry.Params), Results: slices.Clone(entry.Results)}
	}
	p.Data.Bytes, p.Data.Offsets, p.Data.Addresses = slices.Clone(p.Data.Bytes), slices.Clone(p.Data.Offsets), slices.Clone(p.Data.Addresses)
	return p
}
