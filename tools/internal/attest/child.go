package attest

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/tools/support/conformance"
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

// The roles of a child, which its first argument gives. The conformance cases and their candidate
// are built into the worker, so in those roles a child is told its ordinal and reads nothing.
const (
	conformanceRole          = "evidence"
	conformanceCandidateRole = "candidate"
	userRole                 = "suite"
	userCandidateRole        = "suite-candidate"
)

// worker returns w with the job's role, and for a user's suite with each child's task on its standard input.
func (j Job) worker(s suite.Suite, w x64process.Worker) (x64process.Worker, error) {
	table, isUsers := s.(*userTable)
	role := conformanceRole
	switch {
	case isUsers && j.Candidate != nil:
		role = userCandidateRole
	case isUsers:
		role = userRole
	case j.Candidate != nil:
		role = conformanceCandidateRole
	}
	w.Args = append(slices.Clip(w.Args), role)
	if !isUsers {
		return w, nil
	}
	manifest, err := table.Manifest()
	w.Stdin = func(ordinal uint32) ([]byte, error) {
		one := &UserSuite{j.Suite.Spec, "[" + string(table.texts[ordinal]) + "]"}
		return json.Marshal(task{Job{one, j.Candidate}, ordinal, uint32(len(table.texts)), manifest})
	}
	return w, err
}

// Serve is the child of Run and Qualify. Its arguments are those that they add to the worker's: a role and an ordinal.
func Serve(args []string, in io.Reader, out io.Writer) error {
	if len(args) == 0 {
		return failure.InputArityMismatch.With("a worker takes a role and an ordinal")
	}
	switch role, ordinal := args[0], args[1:]; role {
	case conformanceRole:
		return x64process.Serve(conformance.Suite{}, ordinal, out)
	case conformanceCandidateRole:
		frozen, err := conformance.Candidate()
		if err != nil {
			return err
		}
		return qualify.Serve(conformance.Suite{}, *frozen, ordinal, out)
	case userRole, userCandidateRole:
		return serveTask(role == userCandidateRole, ordinal, in, out)
	}
	return failure.NonCanonicalInput.With("a worker has no role %q", args[0])
}

func serveTask(ofCandidate bool, ordinal []string, in io.Reader, out io.Writer) error {
	var t task
	if err := json.NewDecoder(in).Decode(&t); err != nil {
		return failure.MalformedRecord.With("reading the task: %w", err)
	}
	if t.Suite == nil || ofCandidate != (t.Candidate != nil) {
		return failure.MalformedRecord.With("the task does not fit the worker's role")
	}
	table, err := t.Suite.build()
	if err != nil {
		return err
	}
	if t.Ordinal >= t.Count || t.Count > table.Scheme().Limits().Records {
		return failure.NonCanonicalInput.With("there is no case %d of %d", t.Ordinal, t.Count)
	}
	calls := make([]suite.Case, t.Count)
	calls[t.Ordinal] = table.Calls[0]
	s := excerpt{&suite.Table{Workloads: table.Workloads, Calls: calls}, t.Manifest}
	if ofCandidate {
		return qualify.Serve(s, *t.Candidate, ordinal, out)
	}
	return x64process.Serve(s, ordinal, out)
}
