package x64process

import (
	"io"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// version is that of the message's schema, the process schema and the process policy.
func version() seal.Version { return seal.Version{1, 0, 0} }

// Message is all that a child writes.
type Message struct {
	Schema, Policy seal.Version
	Manifest       seal.Hash
	Ordinal        uint32
	Length         uint32 // of the execution record
	Execution      evidence.Execution
	Seal           seal.Hash
}

// Fields lists the message, its seal last.
func (m *Message) Fields(f *record.Fields) {
	record.Version(f, "schema", &m.Schema)
	record.Version(f, "policy", &m.Policy)
	record.Hash(f, "manifest", &m.Manifest)
	record.U32(f, "ordinal", &m.Ordinal)
	record.U32(f, "length", &m.Length)
	f.In("execution", m.Execution.Fields)
	record.Seal(f, "seal", &m.Seal)
}

// Digest returns what the message's seal should be.
func (m *Message) Digest(s suite.Scheme) seal.Hash {
	return record.Digest(s.Domain("ipc:record"), m.Fields)
}

func newMessage(s *evidence.Session, ordinal uint32, x evidence.Execution) *Message {
	m := &Message{version(), version(), s.Manifest(), ordinal, uint32(len(record.Encode(x.Fields))), x, seal.Hash{}}
	m.Seal = m.Digest(s.Scheme())
	return m
}

// ReadMessage checks that data is exactly one sealed message for the case, and
// returns the execution record in it, which the session has yet to check.
func ReadMessage(s *evidence.Session, ordinal uint32, data []byte) (evidence.Execution, error) {
	if limit := s.Scheme().Limits().RecordBytes; len(data) > int(limit) {
		return evidence.Execution{}, failure.LimitExceeded.With("a message of %d bytes, where the most is %d", len(data), limit)
	}
	var m Message
	if err := record.Decode(data, m.Fields); err != nil {
		return evidence.Execution{}, err
	}
	if err := record.Compare(m.Fields, newMessage(s, ordinal, m.Execution).Fields); err != nil {
		return evidence.Execution{}, err
	}
	return m.Execution, nil
}

// Serve is the whole of a worker: it runs the case that args name and writes its
// message. On an error the worker should print it and exit with a failing status.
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
	_, err = out.Write(record.Encode(newMessage(session, ordinal, x).Fields))
	return err
}
