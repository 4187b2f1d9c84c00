package jit

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/pipeline"
)

// newBuild compiles p, which is the residual's program or a profiled form of it. Units may share the result.
func newBuild(res *residual, p *core.Program, g guards, c *config, limits core.Limits, stages *pipeline.Stages) (*runner.Code, error) {
	program, entries := res.generic, slices.Clone(res.entries)
	o := runner.Options{Target: c.target, Evidence: c.attested != nil, Limits: limits, Stages: stages, Arena: c.arena}
	for i := range g {
		if len(g[i].bounds) == 0 {
			continue
		}
		if o.Miss == "" {
			o.Miss = "broken assumption of " + p.Hash().String() // No program holds its own hash.
		}
		p, entries[i] = rewrite.Assume(p, entries[i], g[i].bounds, o.Miss)
	}
	if p != res.checked.Program {
		checked, err := core.CheckWithin(limits, p)
		if err != nil {
			return nil, err
		}
		program = runner.New(checked, entries)
	}
	if c.rewrite != nil {
		o.Rewrite = func(a *pipeline.Artifact) error {
			a.Final = ownTables(a.Final.Clone())
			return c.rewrite(a)
		}
	}
	return program.Compile(o)
}
