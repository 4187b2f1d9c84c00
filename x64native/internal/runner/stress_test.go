//go:build linux && amd64 && !residua_portable

package runner_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/pipeline"
)

var (
	collections = flag.Int("collections", 25, "how many collections the stress goes on for")
	omission    = flag.Int("omit", -1, "run the stress in this process, with this machineir.Omission")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// natively returns the named functions of some Core text in native code.
func natively(text string, links runner.Links, omit machineir.Omission, names ...string) (entries []runner.Entry) {
	checked := must(core.Check(must(core.Parse("test.core", []byte(text)))))
	var indexes []int
	for _, name := range names {
		indexes = append(indexes, checked.Program.Func(name))
	}
	program := runner.New(checked, indexes)
	code, linked := must(program.Compile(runner.Options{Target: pipeline.HostTarget(), Omit: omit})), must(program.Link(links))
	for i := range names {
		entries = append(entries, must(linked.Native(code, i)))
	}
	return entries
}

func word[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// escape keeps a value off the stack.
//
//go:noinline
func escape[T any](p *T) *T {
	runtime.SetFinalizer(p, nil)
	return p
}

type node struct {
	id, double int
	name       string
	extra      any
	next       *node
}

// crowd is a function that holds more pointers across a call than there are root words.
func crowd() string {
	var before, after strings.Builder
	for i := range 50 {
		fmt.Fprintf(&before, "\tp%d = call take(table, %d)\n", i, i)
		fmt.Fprintf(&after, "\tcall verify(p%d)\n\tstore table, %d, p%d\n", i, 49-i, i)
	}
	return "func crowd(table []*node) {\n" + before.String() + "\thost churn()\n" + after.String() + "\treturn\n}\n"
}

func collected() int {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// deepen moves the goroutine's stack, unless it is large already. The collector shrinks it again.
func deepen(n int) int {
	var pad [64]int
	if n > 0 {
		pad[n%64] = deepen(n - 1)
	}
	return pad[n*7%64]
}

func stress(t *testing.T, omit machineir.Omission) {
	pass := func(p *node) *node { return &node{p.id, p.double, strings.Clone(p.name), p.extra, nil} }
	churn := func() {
		escape(new([4096]byte))
		deepen(40)
		runtime.Gosched()
	}
	text := string(must(os.ReadFile("testdata/stress.core"))) + crowd()
	entries := natively(text, runner.Links{Funcs: []any{pass, churn}}, omit, "Fill", "Step")
	var workers sync.WaitGroup
	end := collected() + *collections
	for range 3 {
		workers.Go(func() {
			table := escape(new([1 << 12]*node))
			for step := 0; step < 2 || collected() < end; step++ {
				s := runner.State{Context: context.Background()}
				if err := entries[min(step, 1)].Call(&s, []uint64{word(table), uint64(len(table)), uint64(len(table)), uint64(step)}, make([]uint64, 2)); err != nil {
					t.Error(err)
					return
				}
			}
			sum := 0
			for _, p := range table {
				sum += p.double
			}
			if want := len(table) * (len(table) - 1); sum != want {
				t.Errorf("the nodes add up to %d, not %d", sum, want)
			}
		})
	}
	workers.Wait()
}

// TestStress runs under a collector that never rests, checks its own marks and overwrites what it frees.
func TestStress(t *testing.T) {
	if *omission >= 0 {
		stress(t, machineir.Omission(*omission))
		return
	}
	for _, threads := range []int{1, 2} {
		for omit, name := range []string{"nothing", "the log", "the roots"} {
			count := *collections
			if omit != int(machineir.OmitNothing) {
				count = max(count, 2000) // It ends at the first failure.
			}
			cmd := exec.Command(os.Args[0], "-test.run=^TestStress$", fmt.Sprint("-omit=", omit), fmt.Sprint("-collections=", count))
			cmd.Env = append(os.Environ(), "GOGC=1", "GODEBUG=gccheckmark=1,clobberfree=1", fmt.Sprint("GOMAXPROCS=", threads))
			out, err := cmd.CombinedOutput()
			ranAndFailed := err != nil && !strings.Contains(string(out), "runner_test.must[")
			switch {
			case omit == int(machineir.OmitNothing) && err != nil:
				t.Errorf("on %d threads: %v\n%.3000s", threads, err, out)
			case omit != int(machineir.OmitNothing) && !ranAndFailed:
				t.Errorf("on %d threads, leaving out %s gave %v\n%.3000s", threads, name, err, out)
			default:
				t.Logf("on %d threads, leaving out %s: %.60q", threads, name, out)
			}
		}
	}
}
