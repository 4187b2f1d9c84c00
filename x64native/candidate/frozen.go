package candidate

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Frozen is an accepted candidate as data: enough to rebuild its code from the
// suite without profiling again, and to know that the result is the same. It holds no code.
type Frozen struct {
	Policy      seal.Version `json:"policy"`
	Compiler    seal.Version `json:"compiler"` // the ordinary policy that the candidate builds on
	Manifest    seal.Hash    `json:"manifest"`
	Selected    []Selected   `json:"selected"`
	Capsule     seal.Hash    `json:"capsule"`     // seals the fields above
	Correctness seal.Hash    `json:"correctness"` // seals the records of all the cases
}

// Selected is a workload that is compiled under the candidate policy.
type Selected struct {
	Workload  uint8          `json:"workload"`
	Counts    []uint64       `json:"counts"` // of each edge of its optimized Machine IR, over its cases
	Profile   seal.Hash      `json:"profile"`
	Baseline  suite.Identity `json:"baseline"`
	Candidate suite.Identity `json:"candidate"`
}

// Fields lists the workload.
func (s *Selected) Fields(f *record.Fields) {
	record.U8(f, "workload", &s.Workload)
	record.List(f, "counts", &s.Counts, record.U64)
	record.Hash(f, "profile", &s.Profile)
	f.In("baseline", s.Baseline.Fields)
	f.In("candidate", s.Candidate.Fields)
}

// Fields lists the candidate, its two seals last.
func (z *Frozen) Fields(f *record.Fields) {
	record.Version(f, "policy", &z.Policy)
	record.Version(f, "compiler", &z.Compiler)
	record.Hash(f, "manifest", &z.Manifest)
	record.List(f, "selected", &z.Selected, record.Part[Selected])
	record.Seal(f, "capsule", &z.Capsule)
	record.Seal(f, "correctness", &z.Correctness)
}

// Digest returns what Capsule should be.
func (z *Frozen) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.CandidateDomain("capsule"), z.Fields)
}
