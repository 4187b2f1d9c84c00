package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/corpus/support/kernels"
)

func runReport(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	c := parseFlags(append(args, "-small", "-rounds", "1"))
	c.out = &out
	if err := report(c); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

// The report fails if any installed engine differs from Go on any kernel.
func TestEnginesAgree(t *testing.T) {
	output := runReport(t, "-sections", "kernels,interpreter")
	expect(t, output, "| occurrences |", "first eleven without filter", "held out from tuning", "all 26", "all 8")
}

// The report fails if Residua differs from go build, or it or gcc from the interpreter.
func TestOutsideProgramsAndQueriesAgree(t *testing.T) {
	output := runReport(t, "-sections", "outside,queries")
	expect(t, output, "| p256 |", "| sha1 (held out) |", "median, 18 held out", "| q6 |", "worst, 9 held out")
}

func TestHeldOutRowsAreSummarizedApart(t *testing.T) {
	var out strings.Builder
	tab := newTable(&config{out: &out}, "Title", []string{"a", "b"})
	for i, ns := range []float64{1000, 4000, 250, 500, 125} {
		tab.add(row{rowName("p", i > 2), []float64{1000, ns}})
	}
	tab.finishApart()
	expect(t, out.String(), "worst, 3 tuned to** |  | 0.25x", "mean, 2 held out** | 1.0 µs | 4.00x", "median, 2 held out** |  | 5.00x", "median, all 5** |  | 2.00x")
}

func TestCompileSection(t *testing.T) {
	expect(t, runReport(t, "-sections", "compile", "-kernels", "fib"), "## Compile time", "| fib |")
}

func TestGrowthSection(t *testing.T) {
	expect(t, runReport(t, "-sections", "growth"), "| straight line |", "| many live values |")
}

// Each of these sections checks its engines' answers as it times them.
func TestCallSections(t *testing.T) {
	output := runReport(t, "-sections", "calls,signatures,rules,slots,cache,scheduling", "-kernels", "fib")
	expect(t, output, "| host call |", "| [int32 int32] to [int32] |", "| arithmetic |", "slot-with-checks", "cache-hit")
}

func TestMissingPeersAreNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	output := runReport(t, "-sections", "kernels", "-kernels", "fib", "-engines", "go,gcc,wazero")
	expect(t, output, "gcc skipped", "wazero skipped: clang is not installed", "| - | - |")
}

func TestMismatchFails(t *testing.T) {
	for name, complaint := range map[string]string{"branchmix": "results are", "formula": "argument 0 differs"} {
		k, _ := kernels.Lookup(name)
		w := newWorkload(k, kernels.Small)
		memory(w.written[0])[0] ^= 1
		if len(w.results) > 0 {
			w.results[0] = math.Nextafter(w.results[0].(float64), 0)
		}
		if _, err := w.prepare(goEngine()); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s with one bit changed: got %v, want %q", name, err, complaint)
		}
	}
}

func TestOverwrittenArgumentsAreRestored(t *testing.T) {
	k, _ := kernels.Lookup("quicksort")
	runs := 0
	watcher := engine{"watcher", func(k kernels.Kernel, args []any) (instance, error) {
		return goInstance{k, args, func() {
			runs++
			if slices.IsSorted(args[0].([]int64)) {
				t.Fatal("a timed call got sorted input")
			}
			k.Call(args)
		}}, nil
	}}
	prepared, err := newWorkload(k, kernels.Small).prepare(watcher)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fastest([]task{prepared}, 3); err != nil || runs < 3 {
		t.Errorf("%d runs, error %v", runs, err)
	}
}

func TestTableArithmetic(t *testing.T) {
	var out strings.Builder
	tab := newTable(&config{out: &out}, "Title", []string{"a", "b", "c"})
	tab.add(row{"one", []float64{2000, 1000, 4000}})
	tab.add(row{"two", []float64{8000, 1000, math.NaN()}})
	tab.finish()
	expect(t, out.String(), "| one | 2.0 µs | 2.00x | 0.50x |", "all 2** | 4.0 µs | 4.00x | - |")
}
