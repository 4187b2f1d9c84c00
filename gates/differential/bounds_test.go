package differential

import (
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

//go:embed boundsfuncs_test.go
var boundsSource []byte

// boundsBytes is on the heap, where its address stays the same.
var boundsBytes = make([]byte, 8)

func freshBytes() []byte {
	copy(boundsBytes, []byte{1, 7, 2, 9, 0, 4, 5, 3})
	return boundsBytes[:6]
}

func goOutcome(f func([]byte, int, int, int) int, i, j, k int) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = r.(runtime.Error).Error()
		}
	}()
	return fmt.Sprint(f(freshBytes(), i, j, k))
}

func reportedOutcome(p *machineir.Program, i, j, k int) string {
	s, result := freshBytes(), make([]uint64, 1)
	args := []uint64{uint64(uintptr(unsafe.Pointer(&s[0]))), uint64(len(s)), uint64(cap(s)), uint64(i), uint64(j), uint64(k)}
	err := eval.Run(p, new(eval.Env), args, result)
	if r, ok := errors.AsType[*eval.Raised](err); ok {
		return r.Trap.Bounds.Failure(r.Words).Error()
	} else if err != nil {
		return err.Error()
	}
	return fmt.Sprint(int(result[0]))
}

// TestBoundsErrors compares what a failed check reports, at each stage, with Go's own panic.
func TestBoundsErrors(t *testing.T) {
	if unsafe.Sizeof(0) != 8 {
		t.Skip("the compiled int has 64 bits")
	}
	for name, f := range map[string]func([]byte, int, int, int) int{
		"index": index, "unsigned": unsigned, "two": two, "three": three, "text": text,
		"convert": convert, "word": word, "array": array, "sum": sum, "either": either,
	} {
		src, err := gosrc.Compile("bounds.go", boundsSource, name)
		if err != nil {
			t.Fatal(err)
		}
		checked, err := core.Check(src)
		if err != nil {
			t.Fatal(err)
		}
		for _, target := range x64target.Targets() {
			var plain, s pipeline.Stages
			_, _, plainErr := pipeline.Compile(checked, []int{src.Func(name)}, pipeline.Options{Target: target, Stages: &plain})
			a, _, err := pipeline.Compile(checked, []int{src.Func(name)}, pipeline.Options{Target: target, ReportBounds: true, Stages: &s})
			if err != nil || plainErr != nil {
				t.Fatal(name, err, plainErr)
			}
			if got, want := fmt.Sprint(s.Report.Loops), fmt.Sprint(plain.Report.Loops); got != want {
				t.Errorf("%s for %v: reporting turns the loops %s into %s", name, target, want, got)
			}
			bounds := []int{-2, 0, 3, 6, 9}
			for n := range 125 {
				i, j, k := bounds[n%5], bounds[n/5%5], bounds[n/25]
				want := goOutcome(f, i, j, k)
				for stage, p := range []*machineir.Program{s.Lowered, s.Optimized, a.Final} {
					if got := reportedOutcome(p, i, j, k); got != want {
						t.Fatalf("%s(%d, %d, %d) for %v at stage %d:\n got %s\nwant %s", name, i, j, k, target, stage, got, want)
					}
				}
			}
		}
	}
}
