//go:build linux && amd64 && go1.26 && !go1.27 && !amd64.v3 && !residua_portable

package tiering

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/residua/residua/gates/tiering/internal/filter"
	"github.com/residua/residua/x64native/generated"
)

// patience is how many brief runs a test waits for something to happen in the background.
const patience = 200_000_000

// The guest has too few instructions to pay for entering native code in any other way.
func TestABriefGuestRunsAsALeaf(t *testing.T) {
	under(t, "report", func() {
		f := &filter.Filter{Code: []filter.Instr{
			{Op: filter.Mix}, {Op: filter.SkipOdd, Arg: 1}, {Op: filter.Mix, Arg: 1}, {Op: filter.Mix, Arg: 2}, {Op: filter.SkipOdd, Arg: 1}, {Op: filter.Mix, Arg: 3},
		}}
		input := []byte{2, 4, 6, 8}
		for runs := 0; runs < patience && (runs%1000 != 1 || generated.Reports()[0].Compiled == 0); runs++ {
			f.Run(input, true)
		}
		before := report(t).Compiled
		// These take paths that were not recorded, and some give an error.
		r := rand.New(rand.NewPCG(1, 2))
		for range 50_000 {
			input[r.IntN(4)] = byte(r.Uint32())
			part := input[:min(4, r.IntN(40))]
			want, wantErr := f.Run(part, false)
			if got, err := f.Run(part, true); got != want || err != wantErr {
				t.Fatalf("%v gives %d, %v and not %d, %v", part, got, err, want, wantErr)
			}
		}
		if before == 0 || report(t).Compiled == before {
			t.Error("the guest did not run natively")
		}
	})
}

func TestABriefGuestThatDoesNotPayRunsInTheOriginal(t *testing.T) {
	under(t, "", func() {
		inOriginal, runs := false, 0
		f := &filter.Filter{Code: []filter.Instr{{Op: filter.Observe}, {Op: filter.Mix}}}
		f.Observe = func() {
			if runs%1000 == 0 {
				pc, _, _, _ := runtime.Caller(1)
				inOriginal = strings.HasSuffix(runtime.FuncForPC(pc).Name(), ".run")
			}
		}
		for input := []byte{1}; runs < patience && !inOriginal; runs++ {
			f.Run(input, true)
		}
		if !inOriginal {
			t.Error("it still runs in the copy that counts")
		}
	})
}
