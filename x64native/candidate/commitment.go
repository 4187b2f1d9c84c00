package candidate

import (
	"fmt"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/oneshot"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Selection says which policy's code a case ran.
type Selection uint8

// The selections.
const (
	Baseline Selection = iota
	Candidate
)

// Commitment is a case's correctness record in short: how it was routed, and its seal.
type Commitment struct {
	Ordinal   uint32    `json:"ordinal"`
	Workload  uint8     `json:"workload"`
	Selection Selection `json:"selection"`
	Input     seal.Hash `json:"input"`
	Artifact  seal.Hash `json:"artifact"`
	// Record seals the fields above, the capsule, and what the Machine IR and the code both did.
	Record seal.Hash `json:"record"`
}

// Fields lists the commitment.
func (c *Commitment) Fields(f *record.Fields) {
	record.U32(f, "ordinal", &c.Ordinal)
	record.U8(f, "workload", &c.Workload)
	record.U8(f, "selection", &c.Selection)
	record.Hash(f, "input", &c.Input)
	record.Hash(f, "artifact", &c.Artifact)
	record.Seal(f, "record", &c.Record)
}

// Schema returns the version of the correctness record.
func Schema() seal.Version { return seal.Version{1, 0, 0} }

// Check runs one case natively and on Machine IR, and commits to the record that they agree.
func (c *Capsule) Check(ordinal uint32) (Commitment, error) {
	if c.cases == nil {
		return Commitment{}, failure.InvalidSourceBoundArtifact
	}
	one, err := c.cases.Case(ordinal)
	if err != nil {
		return Commitment{}, err
	}
	image, err := c.image(one)
	if err != nil {
		return Commitment{}, err
	}
	evaluated, err := one.Evaluate() // First, as it has a step limit and native code has none.
	if err != nil {
		return Commitment{}, err
	}
	run, err := one.Run(image)
	if err != nil {
		return Commitment{}, err
	}
	if err := record.Compare(run.Observed.Fields, evaluated.Fields); err != nil {
		return Commitment{}, oneshot.Explain(err, run.Observed, evaluated)
	}
	return c.commit(ordinal, one, image.Identity().Artifact, evaluated), nil
}

func (c *Capsule) commit(ordinal uint32, one oneshot.Case, artifact seal.Hash, agreed suite.Observation) Commitment {
	schema, commitment := Schema(), Commitment{Ordinal: ordinal, Workload: one.Workload, Input: one.Input, Artifact: artifact}
	if selected := c.selected(one.Workload); selected != nil {
		commitment.Selection, commitment.Artifact = Candidate, selected.Candidate.Artifact
	}
	commitment.Record = record.Digest(c.scheme.CandidateDomain("correctness:record"), func(f *record.Fields) {
		record.Version(f, "schema", &schema)
		record.Hash(f, "capsule", &c.frozen.Capsule)
		commitment.Fields(f)
		agreed.Fields(f)
	})
	return commitment
}

func (c *Capsule) correctness(records []Commitment) seal.Hash {
	return record.Digest(c.scheme.CandidateDomain("correctness:results"), func(f *record.Fields) {
		record.Hash(f, "capsule", &c.frozen.Capsule)
		record.List(f, "records", &records, record.Part[Commitment])
	})
}

// Audit checks commitments against the suite's source without rebuilding or
// running the candidate, which serves for one that an older compiler made.
func (c *Capsule) Audit(records []Commitment) error {
	if c.cases == nil || len(records) != len(c.cases.List) {
		return failure.EvidenceMismatch.With("%d records are not those of the capsule's cases", len(records))
	}
	for i, got := range records {
		one, err := c.cases.Case(uint32(i))
		if err != nil {
			return err
		}
		evaluated, err := one.Evaluate()
		if err != nil {
			return err
		}
		want := c.commit(uint32(i), one, got.Artifact, evaluated)
		if err := record.Compare(got.Fields, want.Fields); err != nil {
			return fmt.Errorf("case %d: %w", i, err)
		}
	}
	return record.CheckSeal("correctness", c.frozen.Correctness, c.correctness(records))
}
