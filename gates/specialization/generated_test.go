//go:build amd64 || arm64

package specialization

import (
	"flag"
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/gates/differential"
)

var (
	first    = flag.Uint64("first", 0, "the number of the first random program")
	programs = flag.Uint64("programs", 0, "how many random programs each test runs, if not its usual few; with 1, a failure prints the program")
)

// eachProgram checks the programs that the flags select, and turns a panic into a failure.
func eachProgram(t *testing.T, usual uint64, check func(n uint64) error) {
	t.Helper()
	if *programs != 0 {
		usual = *programs
	}
	guarded := func(n uint64) (err error) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
			}
		}()
		return check(n)
	}
	for n, failures := *first, 0; n < *first+usual && failures < 5; n++ {
		if err := guarded(n); err != nil {
			failures++
			t.Errorf("-first %d -programs 1: %v", n, err)
		}
	}
}

func TestGeneratedProgramsUnderRandomSplits(t *testing.T) {
	eachProgram(t, 1000, func(n uint64) error {
		test := gen.Numbered(n, gen.All)
		checked, err := core.Check(test.Program)
		if err != nil {
			return err
		}
		if *programs == 1 {
			t.Logf("arguments %+v\n%v", test.Args, test.Program)
		}
		residual, result, err := differential.Residual(checked, test, n)
		if err != nil {
			return err
		}
		if *programs == 1 {
			t.Logf("residual\n%v", result.Residual.Program)
		}
		return differential.Compare(test, []differential.Engine{differential.Interpreter(checked), residual})
	})
}
