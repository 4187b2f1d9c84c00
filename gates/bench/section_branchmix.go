package main

import (
	"fmt"

	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/corevm0/definitional"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
)

// branchMixSection compares branch_mix as written by hand in Go with what
// specializing CoreVM0's two interpreters to it gives.
func branchMixSection() section {
	names := []string{"go", "residua", "residua-definitional"}
	return section{"branchmix", names, func(c *config) error {
		array, reps := corevm0.LargeInput()
		if c.size == kernels.Small {
			reps = 1
		}
		program := corevm0.BranchMix()
		run := guests.Run{
			Static: []guests.Static{{Path: "code", Value: program.Code}}, Args: []any{array, reps},
			Go: func() any { return kernels.BranchMix(array, int(reps)) },
		}
		t := newTable(c, "branch_mix by hand and from its interpreters", names)
		err := t.measure("large input", func(engine string) (task, error) {
			if engine == "go" {
				return guestTask(guests.Guest{}, run, engine)
			}
			unit, note, err := compileBranchMix(engine, program, run)
			if err != nil {
				return task{}, err
			}
			t.notes = append(t.notes, fmt.Sprintf("%s: %d bytes of code%s.", engine, unit.Info().CodeSize, note))
			return unitTask(unit, run)
		})
		t.finish()
		return err
	}}
}

func compileBranchMix(engine string, program *corevm0.Program, run guests.Run) (unit *jit.Unit, note string, err error) {
	if engine == "residua" {
		unit, err = specializeGuest(corevm0.Source, "Run", run)
		return unit, "", err
	}
	s, err := definitional.Compile(program)
	if err != nil {
		return nil, "", err
	}
	unit, err = jit.Compile(s.Residual.Program, definitional.Entry)
	return unit, fmt.Sprintf(", from %d residual blocks", s.Report.Blocks), err
}
