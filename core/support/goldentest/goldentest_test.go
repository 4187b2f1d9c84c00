package goldentest_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/residua/residua/core/support/goldentest"
)

func ExampleDiff() {
	fmt.Print(goldentest.Diff("load\nadd\nreturn\n", "load\nsub\nreturn\n"))
	// Output:
	// 2: -want +got
	// -add
	// +sub
}

// A recorder is a test that only notes its failure.
type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

func TestCheck(t *testing.T) {
	defer flag.Set("update", flag.Lookup("update").Value.String())
	path := filepath.Join(t.TempDir(), "expected")
	if err := os.WriteFile(path, []byte("a\r\nb\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		got           string
		update, fails bool
	}{
		{"a\nb\n", false, false},
		{"a\nb", false, true},
		{"a\na\nb\n", false, true},
		{"c\n", true, false},
		{"c\n", false, false},
	} {
		flag.Set("update", fmt.Sprint(step.update))
		r := &recorder{TB: t}
		goldentest.Check(r, path, step.got)
		if r.failed != step.fails {
			t.Errorf("%+v: failed is %v", step, r.failed)
		}
	}
}
