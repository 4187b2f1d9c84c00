//go:build linux && amd64 && !residua_portable

package conformance_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/residua/residua/tools/support/conformance"
	"github.com/residua/residua/x64native/candidate"
)

var update = flag.Bool("update", false, "freeze the candidate that this compiler makes")

func ExampleSuite() {
	manifest, _ := conformance.Suite{}.Manifest()
	fmt.Printf("%d cases, manifest %.8s\n", len(conformance.Suite{}.Cases()), manifest.String())
	// Output: 51 cases, manifest 0c4e4e79
}

func TestFrozenCandidateIsCurrent(t *testing.T) {
	if !*update {
		if _, err := conformance.Witness(); err != nil {
			t.Fatalf("%v\nIf the compiler was meant to change, run this test with -update.", err)
		}
		return
	}
	w, err := candidate.Qualify(conformance.Suite{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.MarshalIndent(w.Frozen(), "", "\t")
	if err == nil {
		err = os.WriteFile("candidate.json", append(data, '\n'), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}
