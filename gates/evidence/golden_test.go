//go:build linux && amd64 && !residua_portable

package evidence

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/suite"
)

var update = flag.Bool("update", false, "rewrite the golden hashes, if the compiler's policy has been raised")

// TestGoldenHashes locks the evidence, and the bytes of enough other code that few changes to the compiler can miss it.
func TestGoldenHashes(t *testing.T) {
	report, frozen := attest(t), must(candidate.Qualify(cases, 0)).Frozen()
	got := fmt.Sprintln("policy", evidence.CompilerPolicy())
	add := func(name string, h seal.Hash) { got += fmt.Sprintln(h, name) }
	add("manifest", report.Results.Manifest)
	for _, i := range []int{0, 46} {
		x, receipt := report.Results.Executions[i], report.Receipts[i]
		for _, part := range []struct {
			name string
			hash seal.Hash
		}{{"code", x.Identity.Code}, {"abi", x.ABI}, {"execution", x.Seal}, {"correspondence", receipt.Correspondence}, {"frame", receipt.Message}, {"receipt", receipt.Seal}} {
			add(fmt.Sprint("case ", i, " ", part.name), part.hash)
		}
	}
	add("results", report.Results.Seal)
	add("isolated results", report.Seal)
	add("candidate capsule", frozen.Capsule)
	add("candidate correctness", frozen.Correctness)
	for _, k := range kernels.All() {
		w := suite.Workload{Program: must(gosrc.Compile(k.File, []byte(k.Source), k.Entry)), Entry: k.Entry}
		add("artifact of "+k.Name, must(evidence.Compile(suite.General(1), w)).Identity().Artifact)
	}

	const name = "testdata/golden.txt"
	want := strings.ReplaceAll(string(must(os.ReadFile(name))), "\r\n", "\n")
	var locked seal.Version
	if _, err := fmt.Sscanf(want, "policy %d.%d.%d", &locked[0], &locked[1], &locked[2]); err != nil {
		t.Fatal(err)
	}
	current, lines := evidence.CompilerPolicy(), strings.Split(got, "\n")
	onlyAdded := !slices.ContainsFunc(strings.Split(want, "\n"), func(line string) bool { return !slices.Contains(lines, line) })
	switch {
	case got == want:
	case !onlyAdded && slices.Compare(current[:], locked[:]) <= 0:
		t.Errorf("the compiler's output has changed: raise x64target.Policy above %v, then run this test with -update\n%s", locked, cmp.Diff(want, got))
	case !*update:
		t.Errorf("run this test with -update\n%s", cmp.Diff(want, got))
	default:
		must(0, os.WriteFile(name, []byte(got), 0o666))
	}
}
