// Package qualify, for programs that try out a compiler policy, carries a candidate's correctness
// across child processes: each case's child rebuilds the candidate from source and the frozen
// profile, runs it once, and must commit to the very record that the parent's witness holds.
package qualify

import (
	"context"
	"fmt"
	"io"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
	"github.com/residua/residua/x64process"
)

// messageSize is the length of every message.
const messageSize = 4*6 + 3*32 + 102 + 32

// maxOutput is what a child may write before it is killed.
const maxOutput = 512

// Message is all that a child writes.
type Message struct {
	Schema, Policy                     seal.Version
	CorrectnessSchema, CandidatePolicy seal.Version
	Manifest, Correctness, Capsule     seal.Hash
	Case                               candidate.Commitment
	Seal                               seal.Hash
}

// Fields lists the message, its seal last.
func (m *Message) Fields(f *record.Fields) {
	record.Version(f, "schema", &m.Schema)
	record.Version(f, "policy", &m.Policy)
	record.Version(f, "correctnessSchema", &m.CorrectnessSchema)
	record.Version(f, "candidatePolicy", &m.CandidatePolicy)
	record.Hash(f, "manifest", &m.Manifest)
	record.Hash(f, "correctness", &m.Correctness)
	record.Hash(f, "capsule", &m.Capsule)
	f.In("case", m.Case.Fields)
	record.Seal(f, "seal", &m.Seal)
}

// Digest returns what the message's seal should be.
func (m *Message) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.CandidateDomain("ipc:record"), m.Fields)
}

func newMessage(s suite.Scheme, z *candidate.Frozen, c candidate.Commitment) *Message {
	m := &Message{
		Schema: seal.Version{1, 0, 0}, Policy: seal.Version{1, 0, 0}, CorrectnessSchema: candidate.Schema(), CandidatePolicy: z.Policy,
		Manifest: z.Manifest, Correctness: z.Correctness, Capsule: z.Capsule, Case: c,
	}
	m.Seal = m.Digest(s)
	return m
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
	_, err = out.Write(record.Encode(newMessage(s.Scheme(), &frozen, commitment).Fields))
	return err
}

// Admit checks that data is exactly the message that the witness expects for a case.
func Admit(w *candidate.Witness, ordinal uint32, data []byte) error {
	frozen, records := w.Frozen(), w.Records()
	if int64(ordinal) >= int64(len(records)) {
		return failure.NonCanonicalInput.With("the witness has no case %d", ordinal)
	}
	return admit(data, newMessage(w.Scheme(), &frozen, records[ordinal]))
}

func admit(data []byte, want *Message) error {
	if len(data) != messageSize {
		return failure.MalformedRecord.With("a message has %d bytes, not %d", messageSize, len(data))
	}
	var got Message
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
			err = admit(data, newMessage(w.Scheme(), &frozen, c))
		}
		if err != nil {
			return nil, fmt.Errorf("case %d: %w", c.Ordinal, err)
		}
	}
	return newReport(w.Scheme(), frozen, records)
}
