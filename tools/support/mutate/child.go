package mutate

// This file is both ends of the exchange with a child. No code crosses it.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64process/contain"
	"github.com/residua/residua/x64target"
)

// A job names one mutant, and the calls to make of it.
type job struct {
	Source   string // the residual program, as Core text
	Entry    string
	Target   x64target.Target
	CodeHash seal.Hash // of the original
	Ordinal  int
	Seeds    []uint64
}

// unchanged is the ordinal of the original.
const unchanged = -1

func (j *job) program() (*core.Program, error) { return core.Parse("mutated.core", []byte(j.Source)) }

func (j *job) options() []jit.Option { return []jit.Option{jit.Target(j.Target), jit.RequireNative()} }

// mutants compiles a private artifact to make mutants of.
func (j *job) mutants() (*mutants, error) {
	prog, err := j.program()
	if err != nil {
		return nil, err
	}
	var stages jit.Stages
	if _, err := jit.Translate(prog, j.Entry, append(j.options(), jit.Trace(&stages))...); err != nil {
		return nil, err
	}
	return newMutants(stages.Artifact)
}

// mutate turns the original artifact into the job's mutant.
func (j *job) mutate(a *pipeline.Artifact) error {
	if a.Image.CodeHash != j.CodeHash {
		return errors.New("mutate: the child compiled other code than its parent")
	}
	if j.Ordinal == unchanged {
		return nil
	}
	m, err := newMutants(*a)
	if err != nil {
		return err
	}
	if j.Ordinal < 0 || j.Ordinal >= m.count() {
		return fmt.Errorf("mutate: there is no mutant %d", j.Ordinal)
	}
	mutant := m.make(j.Ordinal)
	err = mutant.link()
	*a = mutant.Artifact
	return err
}

// Serve is the child's side of [Run]. It reads a job, rebuilds the mutant that it
// names, has it validated like any other code, and writes a line for each call that it makes.
func Serve(in io.Reader, out io.Writer) error {
	var j job
	if err := json.NewDecoder(io.LimitReader(in, contain.MaxInput)).Decode(&j); err != nil {
		return fmt.Errorf("mutate: reading the job: %w", err)
	}
	s, err := j.load(j.mutate)
	if err != nil {
		return err
	}
	defer s.unit.Close()
	for _, seed := range j.Seeds {
		behaviour, err := s.observe(context.Background(), seed)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(out, behaviour); err != nil {
			return err
		}
	}
	return nil
}

// compare runs a mutant in a child, and says how it differs from the original, if it does.
func (s *session) compare(ctx context.Context, ordinal int) (why string, err error) {
	j, command := s.job, s.Worker
	j.Ordinal = ordinal
	command.Stdin, err = json.Marshal(j)
	if err != nil {
		return "", err
	}
	output, err := contain.Run(ctx, command)
	switch {
	case ctx.Err() != nil || errors.Is(err, contain.ErrStart):
		return "", errors.Join(ctx.Err(), err)
	case err != nil:
		return err.Error(), nil
	}
	got := strings.Fields(string(output))
	for i, want := range s.want {
		if i >= len(got) || got[i] != want {
			return fmt.Sprintf("it behaves otherwise on the arguments of seed %d", j.Seeds[i]), nil
		}
	}
	return "", nil
}
