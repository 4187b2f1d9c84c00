package evidence

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Versions names the rules under which a record was made.
type Versions struct {
	Evidence      seal.Version `json:"evidence"`
	RunnerSchema  seal.Version `json:"runnerSchema"`
	RunnerPolicy  seal.Version `json:"runnerPolicy"`
	SyscallPolicy seal.Version `json:"syscallPolicy"`
	EntryPolicy   seal.Version `json:"entryPolicy"`
	Compiler      seal.Version `json:"compiler"` // rises whenever the same program would give other bytes
}

// Fields lists the versions.
func (v *Versions) Fields(f *record.Fields) {
	record.Version(f, "evidence", &v.Evidence)
	record.Version(f, "runnerSchema", &v.RunnerSchema)
	record.Version(f, "runnerPolicy", &v.RunnerPolicy)
	record.Version(f, "syscallPolicy", &v.SyscallPolicy)
	record.Version(f, "entryPolicy", &v.EntryPolicy)
	record.Version(f, "compiler", &v.Compiler)
}

// Execution is the record of one native run of a case.
type Execution struct {
	Versions    Versions          `json:"versions"`
	Limits      suite.Limits      `json:"limits"`
	Identity    suite.Identity    `json:"identity"`
	EntryOffset uint32            `json:"entryOffset"`
	ABI         seal.Hash         `json:"abi"`
	Input       seal.Hash         `json:"input"`
	Copied      seal.Hash         `json:"copied"`   // the code as read back while writable
	ReadBack    seal.Hash         `json:"readBack"` // and once executable
	ArgWords    uint32            `json:"lanes"`
	Mapping     []MappingState    `json:"mapping"`
	MXCSRBefore uint32            `json:"mxcsrBefore"`
	MXCSRAfter  uint32            `json:"mxcsrAfter"`
	Native      suite.Observation `json:"native"`
	Fallback    bool              `json:"fallback"`
	Seal        seal.Hash         `json:"seal"`
}

// Fields lists the record, its seal last.
func (x *Execution) Fields(f *record.Fields) {
	f.In("versions", x.Versions.Fields)
	f.In("limits", x.Limits.Fields)
	f.In("identity", x.Identity.Fields)
	record.U32(f, "entryOffset", &x.EntryOffset)
	record.Hash(f, "abi", &x.ABI)
	record.Hash(f, "input", &x.Input)
	record.Hash(f, "copied", &x.Copied)
	record.Hash(f, "readBack", &x.ReadBack)
	record.U32(f, "lanes", &x.ArgWords)
	record.List(f, "mapping", &x.Mapping, record.U8)
	record.U32(f, "mxcsrBefore", &x.MXCSRBefore)
	record.U32(f, "mxcsrAfter", &x.MXCSRAfter)
	f.In("native", x.Native.Fields)
	record.Bool(f, "fallback", &x.Fallback)
	record.Seal(f, "seal", &x.Seal)
}

// Digest returns what the record's seal should be.
func (x *Execution) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.Domain("execution:record"), x.Fields)
}

// Correspondence is the record that a native run of a case did what its Machine IR does.
type Correspondence struct {
	Version   seal.Version      `json:"version"`
	Ordinal   uint32            `json:"ordinal"`
	Input     seal.Hash         `json:"input"`
	Identity  suite.Identity    `json:"identity"`
	MachineIR suite.Observation `json:"machineIR"`
	Native    suite.Observation `json:"native"`
	Execution seal.Hash         `json:"execution"` // the seal of that record
	Seal      seal.Hash         `json:"seal"`
}

// Fields lists the record, its seal last.
func (c *Correspondence) Fields(f *record.Fields) {
	record.Version(f, "version", &c.Version)
	record.U32(f, "ordinal", &c.Ordinal)
	record.Hash(f, "input", &c.Input)
	f.In("identity", c.Identity.Fields)
	f.In("machineIR", c.MachineIR.Fields)
	f.In("native", c.Native.Fields)
	record.Hash(f, "execution", &c.Execution)
	record.Seal(f, "seal", &c.Seal)
}

// Digest returns what the record's seal should be.
func (c *Correspondence) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.Domain("correspondence:record"), c.Fields)
}

// Results is the evidence for a whole suite: both records of every case, in order.
type Results struct {
	Manifest        seal.Hash        `json:"manifest"`
	Executions      []Execution      `json:"executions"`
	Correspondences []Correspondence `json:"correspondences"`
	Seal            seal.Hash        `json:"seal"`
}

// Fields lists the records, and the seal last.
func (r *Results) Fields(f *record.Fields) {
	record.Hash(f, "manifest", &r.Manifest)
	record.List(f, "executions", &r.Executions, record.Part[Execution])
	record.List(f, "correspondences", &r.Correspondences, record.Part[Correspondence])
	record.Seal(f, "seal", &r.Seal)
}

// Digest returns what the seal should be.
func (r *Results) Digest(s suite.Scheme) seal.Hash {
	e := seal.New(s.Domain("correspondence:results"))
	e.Version(schema())
	e.Hash(r.Manifest)
	e.Count(len(r.Correspondences))
	for i := range r.Correspondences {
		e.Hash(r.Correspondences[i].Seal)
	}
	return e.Sum()
}

func schema() seal.Version { return seal.Version{1, 0, 0} }
