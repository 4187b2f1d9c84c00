package attest

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/residua/residua/tools/conformance"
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

// worker returns w with the job on its standard input. The conformance cases and their candidate are built into the worker.
func (j Job) worker(w x64process.Worker) (_ x64process.Worker, err error) {
	if j.Suite != nil {
		w.Stdin, err = json.Marshal(j)
	}
	return w, err
}

// Run attests a user's suite, or the conformance cases if that is nil. The worker must call Serve.
func Run(ctx context.Context, user *UserSuite, w x64process.Worker) (*File, error) {
	f := &File{Format: format, Version: Version, Job: Job{Suite: user}}
	s, err := f.suite()
	if err != nil {
		return nil, err
	}
	if w, err = f.worker(w); err != nil {
		return nil, err
	}
	if f.Report, err = x64process.Attest(ctx, s, w); err != nil {
		return nil, err
	}
	return f, nil
}

// Qualify runs the candidate gate on a user's suite, or on the conformance cases if that is nil. The worker must call ServeCandidate.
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
	if w, err = f.worker(w); err != nil {
		return nil, err
	}
	if f.Qualification, err = qualify.Run(ctx, witness, w); err != nil {
		return nil, err
	}
	return f, nil
}

func readJob(in io.Reader) (j Job, s suite.Suite, err error) {
	if err := json.NewDecoder(in).Decode(&j); err != nil && err != io.EOF {
		return j, nil, err
	}
	s, err = j.suite()
	return j, s, err
}

// Serve is the child of Run.
func Serve(args []string, in io.Reader, out io.Writer) error {
	_, s, err := readJob(in)
	if err != nil {
		return err
	}
	return x64process.Serve(s, args, out)
}

// ServeCandidate is the child of Qualify.
func ServeCandidate(args []string, in io.Reader, out io.Writer) error {
	j, s, err := readJob(in)
	if err == nil && (j.Suite == nil || j.Candidate == nil) {
		j.Candidate, err = conformance.Candidate()
	}
	if err != nil {
		return err
	}
	return qualify.Serve(s, *j.Candidate, args, out)
}

// Verify rechecks the file from its source. It reports whether the code's bytes
// were replayed, which they cannot be if an older compiler made them.
func (f *File) Verify() (replayed bool, err error) {
	if err := f.checkParts(); err != nil {
		return false, failure.MalformedRecord.With("%w", err)
	}
	s, err := f.suite()
	if err != nil {
		return false, err
	}
	if f.Report != nil {
		return x64process.Verify(s, f.Report)
	}
	if current := evidence.CompilerPolicy(); slices.Compare(f.Candidate.Compiler[:], current[:]) < 0 {
		return false, qualify.Audit(s, *f.Candidate, f.Qualification)
	}
	witness, err := candidate.Requalify(s, *f.Candidate)
	if err != nil {
		return false, err
	}
	return true, qualify.Verify(witness, f.Qualification)
}
