package attest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/support/conformance"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64process"
	"github.com/residua/residua/x64process/qualify"
)

func (j Job) suite() (suite.Suite, error) {
	if j.Suite == nil {
		return conformance.Suite{}, nil
	}
	return j.Suite.build()
}

// Run attests a user's suite, or the conformance cases if that is nil. The worker must call Serve.
func Run(ctx context.Context, user *UserSuite, w x64process.Worker) (*File, error) {
	f := &File{Format: format, Version: Version, Job: Job{Suite: user}}
	s, err := f.suite()
	if err != nil {
		return nil, err
	}
	w, err = f.worker(s, w)
	if err != nil {
		return nil, err
	}
	f.Report, err = x64process.Attest(ctx, s, w)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Qualify runs the candidate gate on a user's suite, or on the conformance cases if that is nil. The worker must call Serve.
func Qualify(ctx context.Context, user *UserSuite, w x64process.Worker) (*File, error) {
	f := &File{Format: format, Version: Version, Job: Job{Suite: user}}
	s, err := f.suite()
	if err != nil {
		return nil, err
	}
	var witness *candidate.Witness
	if user == nil {
		witness, err = conformance.Witness()
	} else {
		witness, err = candidate.Qualify(s, 0)
	}
	if err != nil {
		return nil, err
	}
	f.Candidate = new(witness.Frozen())
	w, err = f.worker(s, w)
	if err != nil {
		return nil, err
	}
	f.Qualification, err = qualify.Run(ctx, witness, w)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// ErrOlderSource is wrapped by Verify's error for a file that names an older compiler, and has source that this one refuses.
var ErrOlderSource = errors.New("nothing was checked, as the file names an older compiler and this one refuses its source")

// Verify rechecks the file from its source. It reports whether the code's bytes
// were replayed, which they cannot be if an older compiler made them.
func (f *File) Verify() (replayed bool, err error) {
	if err := f.checkParts(); err != nil {
		return false, failure.MalformedRecord.With("%w", err)
	}
	job, older := f.Job, f.isOlder()
	if older && job.Suite != nil {
		job.Suite = job.Suite.asCommand()
	}
	s, err := job.suite()
	if _, refused := errors.AsType[*core.CompileError](err); refused && older {
		return false, fmt.Errorf("%w: %w", ErrOlderSource, err)
	} else if err != nil {
		return false, err
	}
	if f.Report != nil {
		return x64process.Verify(s, f.Report)
	}
	if older {
		return false, qualify.Audit(s, *f.Candidate, f.Qualification)
	}
	witness, err := candidate.Requalify(s, *f.Candidate)
	if err != nil {
		return false, err
	}
	return true, qualify.Verify(witness, f.Qualification)
}

// isOlder reports whether the file names an earlier compiler policy than this compiler's.
func (f *File) isOlder() bool {
	named, current := evidence.CompilerPolicy(), evidence.CompilerPolicy()
	if f.Candidate != nil {
		named = f.Candidate.Compiler
	} else if runs := f.Report.Results.Executions; len(runs) > 0 {
		named = runs[0].Versions.Compiler
	}
	return slices.Compare(named[:], current[:]) < 0
}
