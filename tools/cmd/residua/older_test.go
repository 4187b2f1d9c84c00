//go:build linux && amd64 && !residua_portable

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// These files name the compiler policy 0.0.1. Their seals hold, but no compiler here makes their bytes.
func TestVerifyVouchesForNoBytesThatItCannotReplay(t *testing.T) {
	for _, name := range []string{"older-report.json", "older-candidate.json"} {
		wantMatch(t, `manifest +[0-9a-f]{64}\nthe seals hold, and the results of 2 cases match the source\nthe bytes were not replayed[^\n]*\nexit status 5\n`, "verify", name)
		wantMatch(t, `\{"cases":2,"manifest":"[0-9a-f]{64}","replayed":false\}\nexit status 5\n`, "verify", "-json", name)
	}
}

// The first release read exported variables that are not marked //residua:const.
func TestOlderEvidenceOfAnExportedVariable(t *testing.T) {
	wantMatch(t, `.*the results of 2 cases match the source.*exit status 5\n`, "verify", "older-variable.json")
}

// The first release ignored a misspelt directive.
func TestOlderEvidenceOfSourceThatIsRefused(t *testing.T) {
	data, err := os.ReadFile("testdata/older-variable.json")
	if err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "evidence.json")
	if err := os.WriteFile(name, bytes.Replace(data, []byte("func Rate"), []byte(`//residua:hots\nfunc Rate`), 1), 0o666); err != nil {
		t.Fatal(err)
	}
	wantMatch(t, `! [^\n]*nothing was checked[^\n]*residua:hots[^\n]*\nexit status 5\n`, "verify", name)
}
