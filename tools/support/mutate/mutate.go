// Package mutate, only for Residua's own command and gates, shows that the decoder and the
// validator catch faults, by making them on purpose in the code of one function.
//
// There are two tiers. A mutant of the composed image must be rejected. A mutant of
// the capsules or the certificate, which is what a bug in the back end would make, must
// be rejected or else behave as the original does. One that is accepted is never run
// here: a child process rebuilds it from the program's text and its ordinal, and runs it.
// Every mutant is resealed, so that no hash does the rejecting.
package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64process/contain"
)

// Options says how to run the mutants.
type Options struct {
	// Worker starts a process that calls [Serve] on its standard input and output.
	Worker contain.Command
	// Compile holds any jit.Static and jit.Target options.
	Compile []jit.Option
	// Sample, if not zero, is the most mutants of each kind to try. They are spread evenly.
	Sample int
	// Progress, if not nil, is called now and then, and at the end. No two calls overlap.
	Progress func(done, total int)
}

// Report counts what became of the mutants. Flips is the sum of the others.
type Report struct {
	Flips    int
	Rejected int
	Harmless int
	Wrong    []Wrong // in order of Ordinal
	Calls    int     // on how many argument lists each harmless mutant was compared with the original
}

// Wrong is a mutant that should have been caught.
type Wrong struct {
	Ordinal int
	What    string // the change
	Why     string // what came of it
}

func (w Wrong) String() string { return fmt.Sprintf("mutant %d (%s): %s", w.Ordinal, w.What, w.Why) }

func (r Report) String() string {
	return fmt.Sprintf("%d flips, %d rejected, %d harmless, %d wrong", r.Flips, r.Rejected, r.Harmless, len(r.Wrong))
}

// ErrNoCalls is the error for a function that ends on none of the arguments that are tried.
var ErrNoCalls = errors.New("mutate: no call with generated arguments came to an end")

// Run tries the mutants of a program's entry. A wrong mutant is no error: it is in the report.
func Run(ctx context.Context, prog *core.Program, entry string, o Options) (Report, error) {
	s, err := newSession(ctx, prog, entry, o)
	if err != nil {
		return Report{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			if err := s.work(ctx); err != nil {
				stop(err)
			}
		})
	}
	workers.Wait()
	if err := context.Cause(ctx); err != nil {
		return Report{}, err
	}
	slices.SortFunc(s.report.Wrong, func(a, b Wrong) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	return s.report, nil
}

// A session is what the goroutines of one Run share.
type session struct {
	Options
	job  job      // what a child is sent, but for the ordinal
	want []string // what the original does on each of the job's seeds
	next atomic.Int64

	mu     sync.Mutex
	report Report
}

func newSession(ctx context.Context, prog *core.Program, entry string, o Options) (*session, error) {
	var stages jit.Stages
	if _, err := jit.Translate(prog, entry, append(slices.Clip(o.Compile), jit.RequireNative(), jit.Trace(&stages))...); err != nil {
		return nil, err
	}
	s := &session{Options: o, job: job{Source: stages.Core.String(), Entry: entry, Target: stages.Artifact.Set.Target}}
	original, err := s.job.load(nil)
	if err != nil {
		return nil, err
	}
	defer original.unit.Close()
	s.job.CodeHash = original.unit.Info().CodeHash
	s.job.Seeds, s.want, err = original.survey(ctx)
	if err != nil {
		return nil, err
	}
	// A child that cannot reproduce the original would make every accepted mutant look wrong.
	if why, err := s.compare(ctx, unchanged); err != nil || why != "" {
		return nil, cmp.Or(err, fmt.Errorf("mutate: the original fails in a child: %s", why))
	}
	s.report.Calls = len(s.want)
	return s, nil
}

// work takes mutants until there are none left.
func (s *session) work(ctx context.Context) error {
	m, err := s.job.mutants()
	if err != nil {
		return err
	}
	ordinals := m.sample(s.Sample)
	for ctx.Err() == nil {
		next := int(s.next.Add(1) - 1)
		if next >= len(ordinals) {
			break
		}
		ordinal := ordinals[next]
		mutant := m.make(ordinal)
		refusal := mutant.verify()
		mutant.undo()
		why := mutant.fault(refusal)
		if why == "" && refusal == nil {
			why, err = s.compare(ctx, ordinal)
			if err != nil {
				return err
			}
		}
		s.record(Wrong{ordinal, mutant.what, why}, refusal != nil, len(ordinals))
	}
	return nil
}

// progressStep is how many mutants pass between calls of Options.Progress.
const progressStep = 256

func (s *session) record(w Wrong, rejected bool, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.add(w, rejected)
	if s.Progress != nil && (s.report.Flips%progressStep == 0 || s.report.Flips == total) {
		s.Progress(s.report.Flips, total)
	}
}

func (r *Report) add(w Wrong, rejected bool) {
	r.Flips++
	switch {
	case w.Why != "":
		r.Wrong = append(r.Wrong, w)
	case rejected:
		r.Rejected++
	default:
		r.Harmless++
	}
}

// Images tries only the first tier, which runs nothing, and so serves for code of the evidence profile too.
// It changes the artifact while it works. The sample is as in [Options].
func Images(a pipeline.Artifact, sample int) (report Report, err error) {
	m, err := newMutants(a)
	if err != nil {
		return Report{}, err
	}
	m.families = slices.DeleteFunc(m.families, func(f family) bool { return f.image == nil })
	for _, ordinal := range m.sample(sample) {
		mutant := m.make(ordinal)
		refusal := mutant.verify()
		mutant.undo()
		report.add(Wrong{ordinal, mutant.what, mutant.fault(refusal)}, refusal != nil)
	}
	return report, nil
}
