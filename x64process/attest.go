package x64process

import (
	"context"

	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Attest runs every case of a suite in its own child, in order. The first failure ends it, with no report and no retry.
func Attest(ctx context.Context, s suite.Suite, w Worker) (*Report, error) {
	session, err := evidence.Open(s)
	if err != nil {
		return nil, err
	}
	results, err := session.Collect(func(ordinal uint32) (evidence.Execution, error) {
		// A fault of the suite itself is better reported from here than by a dying child.
		if err := session.Prepare(ordinal); err != nil {
			return evidence.Execution{}, err
		}
		data, err := w.Run(ctx, ordinal, session.Len(), int(s.Scheme().Limits().RecordBytes))
		if err != nil {
			return evidence.Execution{}, err
		}
		return ReadMessage(session, ordinal, data)
	})
	if err != nil {
		return nil, err
	}
	return newReport(session, results), nil
}

// newReport adds the receipts. An admitted message is canonical, so its seal follows from the record in it.
func newReport(s *evidence.Session, results *evidence.Results) *Report {
	r := &Report{Results: *results}
	for i, c := range results.Correspondences {
		receipt := Receipt{
			Schema: version(), Policy: version(), Ordinal: c.Ordinal, Input: c.Input, Execution: c.Execution,
			Correspondence: c.Seal, Message: newMessage(s, c.Ordinal, results.Executions[i]).Seal,
		}
		receipt.Seal = receipt.Digest(s.Scheme())
		r.Receipts = append(r.Receipts, receipt)
	}
	r.Seal = r.Digest(s.Scheme())
	return r
}

// Verify checks a report against the suite's source, as evidence.Session.Verify does its results.
func Verify(s suite.Suite, r *Report) (replayed bool, err error) {
	session, err := evidence.Open(s)
	if err != nil {
		return false, err
	}
	replayed, err = session.Verify(&r.Results)
	if err != nil {
		return false, err
	}
	return replayed, record.Compare(r.Fields, newReport(session, &r.Results).Fields)
}
