package x64process

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Receipt is the parent's record that it admitted one child's message.
type Receipt struct {
	Schema         seal.Version `json:"schema"`
	Policy         seal.Version `json:"policy"`
	Ordinal        uint32       `json:"ordinal"`
	Input          seal.Hash    `json:"input"`
	Execution      seal.Hash    `json:"execution"`
	Correspondence seal.Hash    `json:"correspondence"`
	Message        seal.Hash    `json:"frame"`
	Seal           seal.Hash    `json:"seal"`
}

// Fields lists the receipt, its seal last.
func (r *Receipt) Fields(f *record.Fields) {
	record.Version(f, "schema", &r.Schema)
	record.Version(f, "policy", &r.Policy)
	record.U32(f, "ordinal", &r.Ordinal)
	record.Hash(f, "input", &r.Input)
	record.Hash(f, "execution", &r.Execution)
	record.Hash(f, "correspondence", &r.Correspondence)
	record.Hash(f, "frame", &r.Message)
	record.Seal(f, "seal", &r.Seal)
}

// Digest returns what the receipt's seal should be.
func (r *Receipt) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.Domain("process:receipt"), r.Fields)
}

// Report is the evidence for a suite whose cases each ran in a child. Its
// Results are the same as those of a run in one process.
type Report struct {
	Results  evidence.Results `json:"results"`
	Receipts []Receipt        `json:"receipts"`
	Seal     seal.Hash        `json:"seal"` // the isolated result hash
}

// Fields lists the report, its seal last.
func (r *Report) Fields(f *record.Fields) {
	f.In("results", r.Results.Fields)
	record.List(f, "receipts", &r.Receipts, record.Part[Receipt])
	record.Seal(f, "seal", &r.Seal)
}

// Digest returns what the report's seal should be.
func (r *Report) Digest(s suite.Scheme) seal.Hash {
	e := seal.New(s.Domain("process:results"))
	e.Version(version())
	e.Version(version())
	e.Hash(r.Results.Manifest)
	e.Hash(r.Results.Seal)
	e.Count(len(r.Receipts))
	for i := range r.Receipts {
		e.Hash(r.Receipts[i].Seal)
	}
	return e.Sum()
}
