package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/oneshot"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Session makes and checks the evidence for one suite. It compiles each workload
// when it first needs it, and is not safe for concurrent use.
type Session struct {
	cases  *oneshot.Cases
	scheme suite.Scheme
}

// Open starts a session.
func Open(s suite.Suite) (*Session, error) {
	cases, err := oneshot.Open(s)
	if err != nil {
		return nil, err
	}
	return &Session{cases, s.Scheme()}, nil
}

// Scheme returns the suite's scheme.
func (s *Session) Scheme() suite.Scheme { return s.scheme }

// Manifest returns the suite's manifest hash.
func (s *Session) Manifest() seal.Hash { return s.cases.Manifest }

// Len returns the number of cases.
func (s *Session) Len() uint32 { return uint32(len(s.cases.List)) }

// Execute runs a case natively, in this process, and seals the record of that run.
func (s *Session) Execute(ordinal uint32) (Execution, error) {
	c, err := s.cases.Case(ordinal)
	if err != nil {
		return Execution{}, err
	}
	run, err := c.Run(c.Baseline)
	if err != nil {
		return Execution{}, err
	}
	x := s.expected(c, run.Observed)
	x.Copied, x.ReadBack, x.MXCSRBefore, x.MXCSRAfter, x.Mapping = run.Copied, run.ReadBack, run.MXCSRBefore, run.MXCSRAfter, nil
	for _, state := range run.Mapping {
		x.Mapping = append(x.Mapping, MappingState(state))
	}
	x.Seal = x.Digest(s.scheme)
	want := s.expected(c, run.Observed)
	if err := s.compare(&x, &want); err != nil {
		return Execution{}, err
	}
	return x, nil
}

// expected returns the sealed record that a faultless run with the given outcome leaves.
func (s *Session) expected(c oneshot.Case, native suite.Observation) Execution {
	id := c.Baseline.Identity()
	x := Execution{
		Versions: Versions{
			Evidence: schema(), RunnerSchema: seal.Version{0, 1, 0}, RunnerPolicy: seal.Version{1, 0, 0},
			SyscallPolicy: seal.Version{1, 0, 0}, EntryPolicy: seal.Version{1, 0, 0}, Compiler: CompilerPolicy(),
		},
		Limits: s.scheme.Limits(), Identity: id, ABI: c.Baseline.ABI(), Input: c.Input, Copied: id.Code, ReadBack: id.Code,
		ArgWords: c.Baseline.ArgWords(), Mapping: []MappingState{Unmapped, ReadWrite, ReadExecute, Unmapped},
		MXCSRBefore: oneshot.CanonicalMXCSR, MXCSRAfter: oneshot.CanonicalMXCSR, Native: native,
	}
	x.Seal = x.Digest(s.scheme)
	return x
}

func (s *Session) compare(got, want *Execution) error {
	if got.Fallback {
		return failure.FallbackObserved
	}
	if size, limit := len(record.Encode(got.Fields)), s.scheme.Limits().RecordBytes; size > int(limit) {
		return failure.LimitExceeded.With("a record of %d bytes, where the most is %d", size, limit)
	}
	return record.Compare(got.Fields, want.Fields)
}

// Correspond checks every field of an execution record, from wherever it came,
// against this session's own compilation and its own evaluation of the Machine
// IR. It seals the record that the two agree.
func (s *Session) Correspond(ordinal uint32, x Execution) (Correspondence, error) {
	return s.correspond(ordinal, &x, nil)
}

// correspond takes the compiler's policy and the code's identity from older, if it is not nil.
func (s *Session) correspond(ordinal uint32, x, older *Execution) (Correspondence, error) {
	c, err := s.cases.Case(ordinal)
	if err != nil {
		return Correspondence{}, err
	}
	evaluated, err := c.Evaluate()
	if err != nil {
		return Correspondence{}, err
	}
	want := s.expected(c, evaluated)
	if older != nil {
		want.Identity, want.Copied, want.ReadBack = older.Identity, older.Identity.Code, older.Identity.Code
		want.Versions.Compiler = older.Versions.Compiler
		want.Seal = want.Digest(s.scheme)
	}
	if err := s.compare(x, &want); err != nil {
		return Correspondence{}, fmt.Errorf("case %d: %w", ordinal, oneshot.Explain(err, x.Native, evaluated))
	}
	r := Correspondence{
		Version: schema(), Ordinal: ordinal, Input: c.Input, Identity: x.Identity,
		MachineIR: evaluated, Native: x.Native, Execution: x.Seal,
	}
	r.Seal = r.Digest(s.scheme)
	return r, nil
}

// Collect seals the results of the whole suite, given a way to get each case's execution record.
// Execute is one; a child process is another.
func (s *Session) Collect(execute func(ordinal uint32) (Execution, error)) (*Results, error) {
	return s.collect(execute, func(uint32) *Execution { return nil })
}

func (s *Session) collect(execute func(uint32) (Execution, error), older func(uint32) *Execution) (*Results, error) {
	r := &Results{Manifest: s.Manifest()}
	for ordinal := range s.Len() {
		x, err := execute(ordinal)
		if err != nil {
			return nil, fmt.Errorf("case %d: %w", ordinal, err)
		}
		c, err := s.correspond(ordinal, &x, older(ordinal))
		if err != nil {
			return nil, err
		}
		r.Executions, r.Correspondences = append(r.Executions, x), append(r.Correspondences, c)
	}
	r.Seal = r.Digest(s.scheme)
	return r, nil
}

// Verify checks results against the suite's source without running native code.
// The error for a field that differs is a *failure.Mismatch.
//
// Results from an older compiler policy name bytes that this compiler no longer
// makes. Their seals, inputs and outcomes are checked all the same, and each
// workload must name one artifact throughout; replayed is then false.
func (s *Session) Verify(r *Results) (replayed bool, err error) {
	if err := record.CheckSeal("manifest", r.Manifest, s.Manifest()); err != nil {
		return false, err
	}
	if len(r.Executions) != int(s.Len()) {
		return false, &failure.Mismatch{Field: "executions.count", Got: fmt.Sprint(len(r.Executions)), Want: fmt.Sprint(s.Len())}
	}
	policy, current := r.Executions[0].Versions.Compiler, CompilerPolicy()
	replayed = slices.Compare(policy[:], current[:]) >= 0
	firsts := map[uint8]*Execution{}
	older := func(ordinal uint32) *Execution {
		workload := s.cases.List[ordinal].Workload
		if !replayed && firsts[workload] == nil {
			first := r.Executions[ordinal]
			first.Versions.Compiler, firsts[workload] = policy, &first
		}
		return firsts[workload]
	}
	want, err := s.collect(func(ordinal uint32) (Execution, error) { return r.Executions[ordinal], nil }, older)
	if err != nil {
		return false, err
	}
	return replayed, record.Compare(r.Fields, want.Fields)
}

// Prepare compiles the workload of a case and checks that its arguments fit and that this host could run it.
func (s *Session) Prepare(ordinal uint32) error {
	_, err := s.cases.Case(ordinal)
	return cmp.Or(err, oneshot.AdmitHost())
}
