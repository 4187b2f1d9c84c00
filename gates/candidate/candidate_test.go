//go:build linux && amd64 && !residua_portable

package candidate

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/gates/internal/rogue"
	"github.com/residua/residua/tools/support/conformance"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/support/record"
	"github.com/residua/residua/x64process"
	"github.com/residua/residua/x64process/qualify"
)

var cases conformance.Suite

func serve(args []string, out io.Writer) error {
	frozen, err := conformance.Candidate()
	if err != nil {
		return err
	}
	return qualify.Serve(cases, *frozen, args, out)
}

func TestMain(m *testing.M) { rogue.Main(m, serve) }

func witness(t *testing.T) *candidate.Witness {
	w, err := conformance.Witness()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestGate(t *testing.T) {
	w, scheme := witness(t), cases.Scheme()
	if s := w.Frozen().Selected; len(s) != 1 || s[0].Candidate.Code == s[0].Baseline.Code {
		t.Errorf("the candidate is not other code for branch_mix alone: %+v", s)
	}
	worker, pids := rogue.Honest(t)
	report, err := qualify.Run(t.Context(), w, worker)
	if err != nil {
		t.Fatal(err)
	}
	if report.Candidates != 46 || report.Baselines != 5 || len(pids()) != 51 {
		t.Errorf("%d candidate and %d baseline cases in %d children", report.Candidates, report.Baselines, len(pids()))
	}
	if err := errors.Join(qualify.Verify(w, report), qualify.Audit(cases, w.Frozen(), report)); err != nil {
		t.Fatal(err)
	}
	rogue.Mutate(report, func(path string) {
		forged := *report
		forged.Receipts = slices.Clone(forged.Receipts)
		if !strings.HasSuffix(path, ".Seal") {
			for i := range forged.Receipts {
				forged.Receipts[i].Seal = forged.Receipts[i].Digest(scheme)
			}
			forged.Seal = forged.Digest(scheme)
		}
		for _, err := range []error{qualify.Verify(w, &forged), qualify.Audit(cases, w.Frozen(), &forged)} {
			if !errors.Is(err, failure.EvidenceMismatch) {
				t.Errorf("a change of %s gave %v", path, err)
			}
		}
	})
}

func TestMisbehavingChildren(t *testing.T) {
	w := witness(t)
	rogue.Refused(t, 512, func(worker x64process.Worker) (bool, error) {
		report, err := qualify.Run(t.Context(), w, worker)
		return report != nil, err
	})
}

func TestDamagedAndResealedMessages(t *testing.T) {
	w := witness(t)
	for ordinal, text := range map[uint32]string{0: "0", 46: "46"} {
		var out bytes.Buffer
		var message qualify.Message
		if err := errors.Join(serve([]string{text}, &out), qualify.Admit(w, ordinal, out.Bytes()), record.Decode(out.Bytes(), message.Fields)); err != nil {
			t.Fatal(err)
		}
		for what, damaged := range rogue.Damaged(out.Bytes()) {
			if qualify.Admit(w, ordinal, damaged) == nil {
				t.Errorf("%s was admitted", what)
			}
		}
		rogue.Mutate(&message, func(path string) {
			forged := message
			if path != ".Seal" {
				forged.Seal = forged.Digest(cases.Scheme())
			}
			if err := qualify.Admit(w, ordinal, record.Encode(forged.Fields)); !errors.Is(err, failure.EvidenceMismatch) {
				t.Errorf("a change of %s gave %v", path, err)
			}
		})
	}
}

func TestOnlyTheFrozenCandidateIsRebuilt(t *testing.T) {
	frozen := witness(t).Frozen()
	rogue.Mutate(&frozen, func(path string) {
		if _, err := candidate.Requalify(cases, frozen); err == nil {
			t.Errorf("a change of %s was requalified", path)
		}
		if path == ".Correctness" || path == ".Compiler" {
			return // A child cannot know these to be wrong; the parent refuses its message.
		}
		forged := frozen
		if path != ".Capsule" {
			forged.Capsule = forged.Digest(cases.Scheme())
		}
		var out bytes.Buffer
		err := qualify.Serve(cases, forged, []string{"0"}, &out)
		if err == nil {
			err = qualify.Admit(witness(t), 0, out.Bytes())
		} else if out.Len() > 0 {
			t.Errorf("a change of %s left output", path)
		}
		if changesCode := strings.HasPrefix(path, ".Selected[0].") && !strings.HasSuffix(path, "Workload"); err == nil || changesCode && out.Len() > 0 {
			t.Errorf("a change of %s was run: %v", path, err)
		}
	})
}

func TestZeroValuesGrantNothing(t *testing.T) {
	_, checkErr := new(candidate.Capsule).Check(0)
	_, runErr := qualify.Run(t.Context(), new(candidate.Witness), x64process.Worker{})
	for _, err := range []error{checkErr, runErr, qualify.Verify(new(candidate.Witness), new(qualify.Report))} {
		if !errors.Is(err, failure.InvalidSourceBoundArtifact) {
			t.Errorf("got %v", err)
		}
	}
}
