//go:build amd64 || arm64

package differential

import (
	"flag"
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/residua/residua/corpus/support/gen"
)

var (
	first    = flag.Uint64("first", 0, "the number of the first generated program")
	programs = flag.Uint64("programs", 1000, "how many generated programs to run; with 1, a failure prints the program")
)

// agree compares every engine on a case, and turns a panic of any stage into an error.
func agree(test gen.Case, seed uint64) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	engines, err := Engines(test.Program)
	if err != nil {
		return err
	}
	residual, err := residualUnits(test, seed)
	if err != nil {
		return err
	}
	return Compare(test, append(engines, residual...))
}

func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	checkGenerated(t, gen.All, *programs)
}

func TestGeneratedProgramsWithTheHeap(t *testing.T) {
	t.Parallel()
	checkGenerated(t, gen.All|gen.Heap, (*programs+3)/4)
}

// TestRarePrograms runs those that reach what one generated program in many thousands does.
func TestRarePrograms(t *testing.T) {
	t.Parallel()
	for name, n := range map[string]uint64{
		"a view returned by a function that never returns":        17239,
		"a store that cannot run, at the address of a spill slot": 56939,
	} {
		if err := agree(gen.Numbered(n, gen.All), n); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func checkGenerated(t *testing.T, features gen.Features, count uint64) {
	failures := 0
	for n := *first; n < *first+count && failures < 10; n++ {
		test := gen.Numbered(n, features)
		if err := agree(test, n); err != nil {
			failures++
			t.Errorf("-first %d -programs 1 (%d values): %v", n, len(test.Program.Positions), err)
			if *programs == 1 {
				t.Logf("arguments %+v\n%v", test.Args, test.Program)
			}
		}
	}
}
