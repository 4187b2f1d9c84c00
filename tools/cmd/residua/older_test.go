//go:build linux && amd64 && !residua_portable

package main

import "testing"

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
