// Package qualify carries a candidate's correctness across child processes: each
// case's child rebuilds the candidate from source and the frozen profile, runs
// it once, and must commit to the very record that the parent's witness holds.
package qualify

import (
	"context"
	"fmt"
	"io"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/record"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64process"
)

// frameSize is the length of every frame.
const frameSize = 4*6 + 3*32 + 102 + 32

// maxOutput is what a child may write before it is killed.
const maxOutput = 512

// Frame is all that a child writes.
type Frame struct {
	Schema, Policy                     seal.Version
	CorrectnessSchema, CandidatePolicy seal.Version
	Manifest, Correctness, Capsule     seal.Hash
	Case                               candidate.Commitment
	Seal                               seal.Hash
}

// Fields lists the frame, its seal last.
func (fr *Frame) Fields(f *record.Fields) {
	record.Version(f, "schema", &fr.Schema)
	record.Version(f, "policy", &fr.Policy)
	record.Version(f, "correctnessSchema", &fr.CorrectnessSchema)
	record.Version(f, "candidatePolicy", &fr.CandidatePolicy)
	record.Hash(f, "manifest", &fr.Manifest)
	record.Hash(f, "correctness", &fr.Correctness)
	record.Hash(f, "capsule", &fr.Capsule)
	f.In("case", fr.Case.Fields)
	record.Seal(f, "seal", &fr.Seal)
}

// Digest returns what the frame's seal should be.
func (fr *Frame) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.CandidateDomain("ipc:record"), fr.Fields)
}

func newFrame(s suite.Scheme, z *candidate.Frozen, c candidate.Commitment) *Frame {
	fr := &Frame{
		Schema: seal.Version{1, 0, 0}, Policy: seal.Version{1, 0, 0}, CorrectnessSchema: candidate.Schema(), CandidatePolicy: z.Policy,
		Manifest: z.Manifest, Correctness: z.Correctness, Capsule: z.Capsule, Case: c,
	}
	fr.Seal = fr.Digest(s)
	return fr
}

// Serve is the whole of a candidate's worker, as x64process.Serve is of an ordinary one.
func Serve(s suite.Suite, frozen candidate.Frozen, args []string, out io.Writer) error {
	ordinal, err := x64process.Ordinal(args)
	if err != nil {
		return err
	}
	capsule, err := candidate.Rebuild(s, frozen)
	if err != nil {
		return err
	}
	commitment, err := capsule.Check(ordinal)
	if err != nil {
		return err
	}
	_, err = out.Write(record.Encode(newFrame(s.Scheme(), &frozen, commitment).Fields))
	return err
}

// Admit checks that data is exactly the frame that the witness expects for a case.
func Admit(w *candidate.Witness, ordinal uint32, data []byte) error {
	frozen, records := w.Frozen(), w.Records()
	if int64(ordinal) >= int64(len(records)) {
		return failure.NonCanonicalInput.With("the witness has no case %d", ordinal)
	}
	return admit(data, newFrame(w.Scheme(), &frozen, records[ordinal]))
}

func admit(data []byte, want *Frame) error {
	if len(data) != frameSize {
		return failure.MalformedRecord.With("a frame has %d bytes, not %d", frameSize, len(data))
	}
	var got Frame
	if err := record.Decode(data, got.Fields); err != nil {
		return err
	}
	return record.Compare(got.Fields, want.Fields)
}

// Run starts one child for each case of the witness's suite, in order. The first
// failure ends it, with no report and no retry under either policy.
func Run(ctx context.Context, w *candidate.Witness, worker x64process.Worker) (*Report, error) {
	frozen, records := w.Frozen(), w.Records()
	for _, c := range records {
		data, err := worker.Run(ctx, c.Ordinal, uint32(len(records)), maxOutput)
		if err == nil {
			err = admit(data, newFrame(w.Scheme(), &frozen, c))
		}
		if err != nil {
			return nil, fmt.Errorf("case %d: %w", c.Ordinal, err)
		}
	}
	return newReport(w.Scheme(), frozen, records)
}
