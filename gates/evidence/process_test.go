//go:build linux && amd64 && !residua_portable

package evidence

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/gates/internal/rogue"
	"github.com/residua/residua/tools/support/conformance"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/support/record"
	"github.com/residua/residua/x64process"
)

var cases conformance.Suite

func serve(args []string, out io.Writer) error { return x64process.Serve(cases, args, out) }

func TestMain(m *testing.M) { rogue.Main(m, serve) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var session = sync.OnceValue(func() *evidence.Session { return must(evidence.Open(cases)) })

func attest(t *testing.T, env ...string) *x64process.Report {
	w, pids := rogue.Honest(t)
	w.Env = append(w.Env, env...)
	report, err := x64process.Attest(t.Context(), cases, w)
	if err != nil {
		t.Fatal(err)
	}
	if started := slices.Compact(slices.Sorted(slices.Values(pids()))); len(started) != 51 {
		t.Errorf("%d children ran", len(started))
	}
	return report
}

func TestChildrenGiveTheEvidenceOfOneProcess(t *testing.T) {
	report := attest(t, "GOMAXPROCS=1")
	if diff := cmp.Diff(report, attest(t, "GOMAXPROCS=8")); diff != "" {
		t.Errorf("two runs differ:\n%s", diff)
	}
	if diff := cmp.Diff(must(session().Collect(session().Execute)), &report.Results); diff != "" {
		t.Errorf("isolation changed the results:\n%s", diff)
	}
	if replayed, err := x64process.Verify(cases, report); !replayed || err != nil {
		t.Errorf("verify: %v, %v", replayed, err)
	}
}

func TestMisbehavingChildren(t *testing.T) {
	rogue.Refused(t, 16384, func(w x64process.Worker) (bool, error) {
		report, err := x64process.Attest(t.Context(), cases, w)
		return report != nil, err
	})
}

func TestWorkerTakesOneCanonicalOrdinal(t *testing.T) {
	for _, args := range [][]string{{}, {"0", "1"}, {""}, {"00"}, {"+1"}, {"-1"}, {" 1"}, {"0x1"}, {"51"}, {"4294967296"}} {
		var out bytes.Buffer
		if err := serve(args, &out); err == nil || out.Len() > 0 {
			t.Errorf("%q was served", args)
		}
	}
}

// admit does with a message all that the parent does.
func admit(ordinal uint32, message []byte) error {
	x, err := x64process.ReadMessage(session(), ordinal, message)
	if err == nil {
		_, err = session().Correspond(ordinal, x)
	}
	return err
}

func messageOf(t *testing.T, ordinal string) []byte {
	var out bytes.Buffer
	if err := serve([]string{ordinal}, &out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestDamagedMessages(t *testing.T) {
	message := messageOf(t, "46")
	if err := admit(46, message); err != nil {
		t.Fatal(err)
	}
	for what, damaged := range rogue.Damaged(message) {
		if admit(46, damaged) == nil {
			t.Errorf("%s was admitted", what)
		}
	}
	for size, want := range map[int]error{16384: failure.MalformedRecord, 16385: failure.LimitExceeded} {
		if err := admit(46, make([]byte, size)); !errors.Is(err, want) {
			t.Errorf("%d bytes gave %v", size, err)
		}
	}
}

func TestResealedMessages(t *testing.T) {
	for ordinal, text := range map[uint32]string{5: "5", 46: "46"} {
		var message x64process.Message
		if err := record.Decode(messageOf(t, text), message.Fields); err != nil {
			t.Fatal(err)
		}
		rogue.Mutate(&message, func(path string) {
			forged := message
			if path != ".Execution.Seal" {
				forged.Execution.Seal = forged.Execution.Digest(cases.Scheme())
			}
			if path != ".Length" {
				forged.Length = uint32(len(record.Encode(forged.Execution.Fields)))
			}
			if path != ".Seal" {
				forged.Seal = forged.Digest(cases.Scheme())
			}
			err := admit(ordinal, record.Encode(forged.Fields))
			if path == ".Execution.Fallback" {
				if !errors.Is(err, failure.FallbackObserved) {
					t.Errorf("a fallback gave %v", err)
				}
				return
			}
			field, _, _ := strings.Cut(path[strings.LastIndex(path, ".")+1:], " ")
			field = strings.Replace(field, "ArgWords", "lanes", 1) // its key in the format
			if m, ok := errors.AsType[*failure.Mismatch](err); !ok || !strings.Contains(strings.ToLower(m.Field), strings.ToLower(field)) {
				t.Errorf("a change of %s gave %v", path, err)
			}
		})
	}
}

func TestResealedReports(t *testing.T) {
	report, scheme := attest(t), cases.Scheme()
	rogue.Mutate(report, func(path string) {
		if strings.Contains(path, ".Executions[") {
			return // TestResealedMessages changes every field of these.
		}
		forged := *report
		forged.Receipts, forged.Results.Correspondences = slices.Clone(forged.Receipts), slices.Clone(forged.Results.Correspondences)
		if !strings.HasSuffix(path, ".Seal") {
			for i := range forged.Results.Correspondences {
				c := &forged.Results.Correspondences[i]
				c.Seal = c.Digest(scheme)
			}
			for i := range forged.Receipts {
				forged.Receipts[i].Seal = forged.Receipts[i].Digest(scheme)
			}
			forged.Results.Seal = forged.Results.Digest(scheme)
			forged.Seal = forged.Digest(scheme)
		}
		if _, err := x64process.Verify(cases, &forged); !errors.Is(err, failure.EvidenceMismatch) {
			t.Errorf("a change of %s gave %v", path, err)
		}
	})
}
