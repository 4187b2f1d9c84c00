//go:build linux && amd64 && !residua_portable

package runner_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"
	"weak"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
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
	nested := newNest(heap.Budget{}, directly)
	nested.inner = func(i int) int {
		if i%100 == 0 {
			churn()
		}
		return must(nested.call(i))
	}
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
				if sum, err := nested.call(300); sum != 300*301/2 || err != nil {
					t.Errorf("nested runs gave %d, %v", sum, err)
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

// An entry that stays in use must not keep what its runs have made, in its batches, its scratch or its root stack.
func TestObjectsDoNotOutliveTheirRun(t *testing.T) {
	const text = `host see(*[4]int) keeps
func nest(n int) {
	p: *[4]int = new
	bottom = eq n, 0
	branch bottom, done, deeper
deeper:
	m = sub n, 1
	call nest(m)
	jump done
done:
	host see(p)
	return
}
func F(n int) {
	idle = lt n, 0
	branch idle, out, work
work:
	local: *[40]*[4]int = scratch
	p: *[4]int = new
	store local, n, p
	call nest(n)
	last = load local, n
	host see(last)
	jump out
out:
	return
}`
	var seen []weak.Pointer[[4]int]
	entry := natively(text, runner.Links{Funcs: []any{func(p *[4]int) { seen = append(seen, weak.Make(p)) }}}, 0, "F")[0]
	for n := int64(10); n > -40; n = min(n-1, -1) {
		must(0, entry.Call(&runner.State{Context: t.Context()}, []uint64{uint64(n)}, make([]uint64, 2)))
	}
	runtime.GC() // The first collection does not empty a pool.
	for i, p := range seen {
		if p.Value() != nil {
			t.Errorf("object %d of %d is alive", i, len(seen))
		}
	}
	runtime.KeepAlive(entry)
}

func TestBatchesKeepToTheBudget(t *testing.T) {
	const text = `record link {next *link, n int}
func F(n int) -> int {
	none: *link = zero
	jump loop(none, 0)
loop(list *link, i int):
	p: *link = new
	l: link = make list, i
	store p, l
	host see(p)
	j = add i, 1
	more = lt j, n
	branch more, loop(p, j), done
done:
	return j
}
host see(*link) keeps`
	entry := natively(text, runner.Links{Budget: heap.Limit(1000 * 16), Funcs: []any{func(unsafe.Pointer) {}}}, 0, "F")[0]
	for _, n := range []uint64{1000, 1001, 999, 1000, 1 << 40, 1000} {
		err := entry.Call(&runner.State{Context: t.Context()}, []uint64{n}, make([]uint64, 2))
		if n > 1000 && !errors.Is(err, op.BadSize) || n <= 1000 && err != nil {
			t.Errorf("%d objects gave %v", n, err)
		}
	}
}

// With one thread, only the code itself can let the collector, and then the cancellation, run.
func TestEndlessManagedCodeYields(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const text = `record ring {next *ring}
func Chase() {
	first: *ring = new
	self: ring = make first
	store first, self
	jump loop(first)
loop(p *ring):
	r = load p
	q = extract r, next
	jump loop(q)
}
func Recur() {
	p: *ring = new
	call Recur()
	r: ring = make p
	store p, r
	return
}`
	entries := natively(text, runner.Links{Stack: 1 << 20}, 0, "Chase", "Recur")
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, func() {
		runtime.GC()
		cancel()
	})
	if err := entries[0].Call(&runner.State{Context: ctx}, nil, make([]uint64, 2)); err != context.Canceled {
		t.Errorf("the loop gave %v", err)
	}
	if err := entries[1].Call(&runner.State{Context: t.Context()}, nil, make([]uint64, 2)); !errors.Is(err, op.StackOverflow) {
		t.Errorf("the recursion gave %v", err)
	}
}
