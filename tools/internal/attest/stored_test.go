//go:build linux && amd64 && !residua_portable

package attest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/goldentest"
)

// TestStoredFilesStillVerify holds files as each version of the format wrote them. They are never rewritten.
func TestStoredFilesStillVerify(t *testing.T) {
	names := must(filepath.Glob("testdata/v*.json"))
	if len(names) == 0 {
		t.Fatal("there are no stored files")
	}
	for _, name := range names {
		f, err := Read(name)
		if err == nil {
			_, err = f.Verify()
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		again := filepath.Join(t.TempDir(), "again.json")
		must(0, f.Write(again))
		if diff := goldentest.Diff(contents(name), contents(again)); diff != "" {
			t.Errorf("%s does not open whole: %s", name, diff)
		}
	}
}

// The stored evidence of this text holds what it computes, which the test above checks.
func TestStoredCoreTextOpensWhole(t *testing.T) {
	const name = "testdata/v1.core"
	text := contents(name)
	program := must(core.Parse(name, []byte(text)))
	must(core.Check(program))
	if diff := goldentest.Diff(text, program.String()); diff != "" {
		t.Error(diff)
	}
}

func contents(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(name))), "\r\n", "\n")
}
