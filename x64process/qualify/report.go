package qualify

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Receipt is the parent's record that it admitted one child's message.
type Receipt struct {
	Case        candidate.Commitment `json:"case"`
	Capsule     seal.Hash            `json:"capsule"`
	Correctness seal.Hash            `json:"correctness"`
	Message     seal.Hash            `json:"frame"`
	Seal        seal.Hash            `json:"seal"`
}

// Fields lists the receipt, its seal last.
func (r *Receipt) Fields(f *record.Fields) {
	f.In("case", r.Case.Fields)
	record.Hash(f, "capsule", &r.Capsule)
	record.Hash(f, "correctness", &r.Correctness)
	record.Hash(f, "frame", &r.Message)
	record.Seal(f, "seal", &r.Seal)
}

// Digest returns what the receipt's seal should be.
func (r *Receipt) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.CandidateDomain("process:receipt"), r.Fields)
}

// Report is the evidence that a candidate gave the witness's records in fresh children.
type Report struct {
	Manifest    seal.Hash `json:"manifest"`
	Candidates  uint32    `json:"candidates"` // the number of cases that ran candidate code
	Baselines   uint32    `json:"baselines"`  // and of those that ran ordinary code
	Capsule     seal.Hash `json:"capsule"`
	Correctness seal.Hash `json:"correctness"`
	Receipts    []Receipt `json:"receipts"`
	Seal        seal.Hash `json:"seal"`
}

// Fields lists the report, its seal last.
func (r *Report) Fields(f *record.Fields) {
	record.Hash(f, "manifest", &r.Manifest)
	record.U32(f, "candidates", &r.Candidates)
	record.U32(f, "baselines", &r.Baselines)
	record.Hash(f, "capsule", &r.Capsule)
	record.Hash(f, "correctness", &r.Correctness)
	record.List(f, "receipts", &r.Receipts, record.Part[Receipt])
	record.Seal(f, "seal", &r.Seal)
}

// Digest returns what the report's seal should be.
func (r *Report) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.CandidateDomain("process:results"), r.Fields)
}

func newReport(s suite.Scheme, frozen candidate.Frozen, records []candidate.Commitment) (*Report, error) {
	if len(records) == 0 {
		return nil, failure.InvalidSourceBoundArtifact.With("the witness does not come from a qualification")
	}
	r := &Report{Manifest: frozen.Manifest, Capsule: frozen.Capsule, Correctness: frozen.Correctness}
	for _, c := range records {
		if c.Selection == candidate.Candidate {
			r.Candidates++
		} else {
			r.Baselines++
		}
		receipt := Receipt{Case: c, Capsule: r.Capsule, Correctness: r.Correctness, Message: newMessage(s, &frozen, c).Seal}
		receipt.Seal = receipt.Digest(s)
		r.Receipts = append(r.Receipts, receipt)
	}
	r.Seal = r.Digest(s)
	return r, nil
}

// Verify checks a report against what a fresh witness says that it must hold. It trusts no seal in the report.
func Verify(w *candidate.Witness, r *Report) error {
	return r.compare(w.Scheme(), w.Frozen(), w.Records())
}

// Audit checks the seals and outcomes of a report against the suite's source,
// without rebuilding the candidate's code. It serves for a report that an older compiler made.
func Audit(s suite.Suite, frozen candidate.Frozen, r *Report) error {
	capsule, err := candidate.Rebuild(s, frozen)
	if err != nil {
		return err
	}
	var records []candidate.Commitment
	for _, receipt := range r.Receipts {
		records = append(records, receipt.Case)
	}
	if err := capsule.Audit(records); err != nil {
		return err
	}
	return r.compare(s.Scheme(), frozen, records)
}

func (r *Report) compare(s suite.Scheme, frozen candidate.Frozen, records []candidate.Commitment) error {
	want, err := newReport(s, frozen, records)
	if err != nil {
		return err
	}
	return record.Compare(r.Fields, want.Fields)
}
