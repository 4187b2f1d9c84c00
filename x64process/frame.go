package x64process

import (
	"io"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/record"
	"github.com/residua/residua/x64native/suite"
)

// version is that of the frame's schema, the process schema and the process policy.
func version() seal.Version { return seal.Version{1, 0, 0} }

// Frame is all that a child writes.
type Frame struct {
	Schema, Policy seal.Version
	Manifest       seal.Hash
	Ordinal        uint32
	Length         uint32 // of the execution record
	Execution      evidence.Execution
	Seal           seal.Hash
}

// Fields lists the frame, its seal last.
func (fr *Frame) Fields(f *record.Fields) {
	record.Version(f, "schema", &fr.Schema)
	record.Version(f, "policy", &fr.Policy)
	record.Hash(f, "manifest", &fr.Manifest)
	record.U32(f, "ordinal", &fr.Ordinal)
	record.U32(f, "length", &fr.Length)
	f.In("execution", fr.Execution.Fields)
	record.Seal(f, "seal", &fr.Seal)
}

// Digest returns what the frame's seal should be.
func (fr *Frame) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.Domain("ipc:record"), fr.Fields)
}

func newFrame(s *evidence.Session, ordinal uint32, x evidence.Execution) *Frame {
	fr := &Frame{version(), version(), s.Manifest(), ordinal, uint32(len(record.Encode(x.Fields))), x, seal.Hash{}}
	fr.Seal = fr.Digest(s.Scheme())
	return fr
}

// ReadFrame checks that data is exactly one sealed frame for the case, and
// returns the execution record in it, which the session has yet to check.
func ReadFrame(s *evidence.Session, ordinal uint32, data []byte) (evidence.Execution, error) {
	if limit := s.Scheme().Limits().RecordBytes; len(data) > int(limit) {
		return evidence.Execution{}, failure.LimitExceeded.With("a frame of %d bytes, where the most is %d", len(data), limit)
	}
	var fr Frame
	if err := record.Decode(data, fr.Fields); err != nil {
		return evidence.Execution{}, err
	}
	if err := record.Compare(fr.Fields, newFrame(s, ordinal, fr.Execution).Fields); err != nil {
		return evidence.Execution{}, err
	}
	return fr.Execution, nil
}

// Serve is the whole of a worker: it runs the case that args name and writes its
// frame. On an error the worker should print it and exit with a failing status.
func Serve(s suite.Suite, args []string, out io.Writer) error {
	ordinal, err := Ordinal(args)
	if err != nil {
		return err
	}
	session, err := evidence.Open(s)
	if err != nil {
		return err
	}
	x, err := session.Execute(ordinal)
	if err != nil {
		return err
	}
	_, err = out.Write(record.Encode(newFrame(session, ordinal, x).Fields))
	return err
}
