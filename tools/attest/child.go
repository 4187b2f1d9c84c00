package attest

import (
	"encoding/json"
	"io"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/tools/conformance"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64process"
	"github.com/residua/residua/x64process/qualify"
)

// A task is what a child of a user's suite reads. Its job has only the child's
// own case, so that the work of all the children grows no faster than the suite.
type task struct {
	Job
	Ordinal, Count uint32
	Manifest       seal.Hash
}

// excerpt is a suite as one child has it: all its other cases are blank.
type excerpt struct {
	*suite.Table
	manifest seal.Hash
}

func (e excerpt) Manifest() (seal.Hash, error) { return e.manifest, nil }

// worker returns w with each child's task on its standard input. The conformance cases and their candidate are built into the worker.
func (j Job) worker(s suite.Suite, w x64process.Worker) (x64process.Worker, error) {
	table, ok := s.(*userTable)
	if !ok {
		return w, nil
	}
	manifest, err := table.Manifest()
	w.Stdin = func(ordinal uint32) ([]byte, error) {
		one, err := json.Marshal(table.trees[ordinal : ordinal+1])
		if err != nil {
			return nil, err
		}
		return json.Marshal(task{Job{&UserSuite{j.Suite.Spec, string(one)}, j.Candidate}, ordinal, uint32(len(table.trees)), manifest})
	}
	return w, err
}

func readTask(in io.Reader) (t task, s suite.Suite, err error) {
	if err := json.NewDecoder(in).Decode(&t); err != nil && err != io.EOF {
		return t, nil, err
	}
	if t.Suite == nil {
		return t, conformance.Suite{}, nil
	}
	table, err := t.Suite.build()
	if err != nil {
		return t, nil, err
	}
	if t.Ordinal >= t.Count || t.Count > table.Scheme().Limits().Records {
		return t, nil, failure.NonCanonicalInput.With("there is no case %d of %d", t.Ordinal, t.Count)
	}
	calls := make([]suite.Case, t.Count)
	calls[t.Ordinal] = table.Calls[0]
	return t, excerpt{&suite.Table{Workloads: table.Workloads, Calls: calls}, t.Manifest}, nil
}

// Serve is the child of Run.
func Serve(args []string, in io.Reader, out io.Writer) error {
	_, s, err := readTask(in)
	if err != nil {
		return err
	}
	return x64process.Serve(s, args, out)
}

// ServeCandidate is the child of Qualify.
func ServeCandidate(args []string, in io.Reader, out io.Writer) error {
	t, s, err := readTask(in)
	if err == nil && (t.Suite == nil || t.Candidate == nil) {
		t.Candidate, err = conformance.Candidate()
	}
	if err != nil {
		return err
	}
	return qualify.Serve(s, *t.Candidate, args, out)
}
