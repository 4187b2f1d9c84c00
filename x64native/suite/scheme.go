package suite

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/support/record"
)

// Scheme is a family of hash domains with the limits that go with it. There are
// two, and records of one are never records of the other.
type Scheme struct {
	prefix, inputDomain, candidatePrefix string

	limits Limits
	narrow bool
}

// Limits is the vector of limits that every execution record holds.
type Limits struct {
	Mappings         uint32 `json:"mappings"`
	CodeBytes        uint32 `json:"codeBytes"`
	ArgWords         uint32 `json:"lanes"`
	Arrays           uint32 `json:"arrays"`
	OutputWords      uint32 `json:"outputWords"`
	MappingEvents    uint32 `json:"mappingEvents"`
	Effects          uint32 `json:"effects"`
	Records          uint32 `json:"records"`
	CanonicalRecords uint32 `json:"canonicalRecords"` // the number of cases in the suite
	RecordBytes      uint32 `json:"recordBytes"`
	Diagnostics      uint32 `json:"diagnostics"`
}

// Fields lists the limits.
func (l *Limits) Fields(f *record.Fields) {
	record.U32(f, "mappings", &l.Mappings)
	record.U32(f, "codeBytes", &l.CodeBytes)
	record.U32(f, "lanes", &l.ArgWords)
	record.U32(f, "arrays", &l.Arrays)
	record.U32(f, "outputWords", &l.OutputWords)
	record.U32(f, "mappingEvents", &l.MappingEvents)
	record.U32(f, "effects", &l.Effects)
	record.U32(f, "records", &l.Records)
	record.U32(f, "canonicalRecords", &l.CanonicalRecords)
	record.U32(f, "recordBytes", &l.RecordBytes)
	record.U32(f, "diagnostics", &l.Diagnostics)
}

// Conformance is the scheme of the 51 CoreVM0 cases. It admits only unit, bool,
// i64, f64 and read-only spans of f64, and no effect but the bounds trap.
func Conformance() Scheme {
	return Scheme{
		prefix: "NAUX:x86-64:r1-s7b:", inputDomain: "NAUX:corevm0:r1-s5:gate-a:input:v1",
		candidatePrefix: "residua:conformance:candidate:", narrow: true,
		limits: Limits{
			Mappings: 1, CodeBytes: 64 << 20, ArgWords: 5, Arrays: 2, OutputWords: 2, MappingEvents: 4,
			Effects: 1, Records: 64, CanonicalRecords: 51, RecordBytes: 16384, Diagnostics: 128,
		},
	}
}

// General is the scheme of a user's suite of so many cases. It admits every
// type, trap and write, but no call into Go.
func General(cases int) Scheme {
	limits := Conformance().limits
	limits.ArgWords, limits.Arrays, limits.OutputWords, limits.Records = 1024, 1024, 1024, 65536
	limits.CanonicalRecords = uint32(min(int64(cases), math.MaxUint32))
	return Scheme{prefix: "residua:suite:", inputDomain: "residua:suite:input:v1", candidatePrefix: "residua:suite:candidate:", limits: limits}
}

// Limits returns the scheme's limits.
func (s Scheme) Limits() Limits { return s.limits }

// Domain returns the hash domain of a kind of record.
func (s Scheme) Domain(kind string) string { return s.prefix + kind + ":v1" }

// CandidateDomain returns the hash domain of a kind of record about a candidate.
func (s Scheme) CandidateDomain(kind string) string { return s.candidatePrefix + kind + ":v1" }

// Admit reports whether the scheme can record runs of a function.
func (s Scheme) Admit(params, results []*core.Type, effects op.Effects) error {
	argWords, arrays, words := 0, 0, 0
	for _, t := range params {
		argWords += t.NumWords()
		if t.Kind().IsView() {
			arrays++
		}
	}
	for _, t := range results {
		words += t.NumWords()
	}
	for _, count := range []struct {
		what  string
		n     int
		limit uint32
	}{{"argument words", argWords, s.limits.ArgWords}, {"arrays", arrays, s.limits.Arrays}, {"result words", words, s.limits.OutputWords}} {
		if int64(count.n) > int64(count.limit) {
			return failure.LimitExceeded.With("%d %s, where the most is %d", count.n, count.what, count.limit)
		}
	}
	if !s.narrow {
		return nil
	}
	for _, t := range append(params[:len(params):len(params)], results...) {
		if !t.Equal(core.Unit) && !t.Equal(core.Bool) && !t.Equal(core.I64) && !t.Equal(core.F64) && !t.Equal(core.SpanOf(core.F64)) {
			return failure.EntryABIMismatch.With("the conformance scheme has no type %v", t)
		}
	}
	if len(results) > 1 || effects&^op.Bounds.Effect() != 0 {
		return failure.EntryABIMismatch.With("the conformance scheme has one result, and no effect but the bounds trap")
	}
	return nil
}
