//go:build amd64 || arm64

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

const programs = `import "fmt"
func Add(a, b int) int { return a + b }
func At(s []int, i int) int { return s[i] }
func Twice(s []int, i int) int { return 2 * At(s, i) }
func Down(s []int, n int) int { if n == 0 { return Twice(s, 5) }; return Down(s, n-1) ^ Down(s, n/2) }
func Fail(name string, n int8) { panic(fmt.Sprintf("%s got %d", name, n)) }
func Spin(x int) int { for { x++ } }
func Depth(n int) int { if n == 0 { return 0 }; return Depth(n-1)*3%1000 + 1 }
func Count(n int) (sum int) { for i := range n { sum += i ^ sum }; return sum }
func Scratch(n int) int { var a [5000]int; for i := range n { a[i*7%5000] += i }; return a[n%5000] }
func Mix(x []float64, y []int32, rounds int) (a, b float64, c int32) {
	for range rounds {
		for i := range x { x[i] = x[i]*0.5 + 3 }
		for i := range y { if y[i] > c { y[i] -= 7 } else { y[i] += 11 } }
		a, b, c = a+x[1]/3, b*0.25+a, c+y[2]&3
	}
	return
}`

func lines(stack []core.Position) (all []int) {
	for _, p := range stack {
		all = append(all, p.Line)
	}
	return all
}

func TestTraps(t *testing.T) {
	onEngines(t, func(e engine) {
		trap := refused[*core.Trap](e, second(e.compile(programs, "Down").Call(background, []int{1}, 3)), "test.go:3:")
		is(e, trap, op.Bounds)
		e.equal(lines(trap.Stack), []int{3, 4, 5, 5, 5, 5})
		trap = refused[*core.Trap](e, second(e.compile(programs, "Down").Call(background, []int{1}, 1000)), "out of range")
		e.equal(len(trap.Stack), core.MaxTrapStack)
		refused[*core.Trap](e, second(e.compile(programs, "Fail").Call(background, "x", -3)), "panic: x got -3")

		type in struct {
			s []int
			i int
		}
		twice := must(jit.Bind[in, int](e.compile(programs, "Twice")))(e)
		e.equal(lines(refused[*core.Trap](e, second(twice.Call(background, in{[]int{1, 2, 3}, -4})), "range").Stack), []int{3, 4})
		e.equal(must(twice.Call(background, in{[]int{1, 2, 3}, 2}))(e), 6)
	})
}

func TestDeepRecursionTraps(t *testing.T) {
	onEngines(t, func(e engine) {
		u := e.compile(programs, "Depth", jit.StackSize(4<<20))
		is(e, second(u.Call(background, int64(1<<40))), op.StackOverflow)
		want := 0
		for range 200_000 {
			want = want*3%1000 + 1
		}
		e.returns(u, list(200_000), want)
	})
	is(t, second(native(t).compile(programs, "Depth", jit.StackSize(4096)).Call(background, 200_000)), op.StackOverflow)
}

func TestDeepStacksAreGivenBack(t *testing.T) {
	const src = `func bottom()
func F(n int) int { var a [64]int; a[n&63] = n; if n == 0 { bottom(); return 0 }; return F(n-1) ^ a[n>>3&63] }`
	resident := func() (bytes int) {
		var size int
		must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))(t)), &size, &bytes))(t)
		return bytes * os.Getpagesize()
	}
	panics := false
	u := native(t).compile(src, "F", jit.Grant("bottom", func() {
		if panics {
			panic("at the bottom")
		}
	}))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for i, depth := range []int{-1, 100_000, 100_000} {
		before := resident()
		func() {
			defer func() { recover() }()
			panics = i == 2
			u.Call(background, depth)
		}()
		if kept := resident() - before; kept > 20<<20 {
			t.Errorf("call %d kept %d bytes", i, kept)
		}
	}
}

// With one thread, only the loop itself can let the collector, and then the cancellation, run.
func TestEndlessLoopYields(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	onEngines(t, func(e engine) {
		u := e.compile(programs, "Spin")
		ctx, cancel := context.WithCancel(background)
		time.AfterFunc(time.Millisecond, func() {
			runtime.GC()
			cancel()
		})
		is(e, second(u.Call(ctx, 0)), context.Canceled)
		add := e.compile(programs, "Add")
		is(e, second(add.Call(ctx, 1, 2)), context.Canceled)
		is(e, second(must(jit.Bind[struct{ a, b int }, int](add))(e).Call(ctx, struct{ a, b int }{})), context.Canceled)
	})
}

// A clobberer is a context that, whenever it is asked, moves the stack and runs other vector code.
type clobberer struct {
	context.Context
	asked *int
	other func()
}

func (c clobberer) Err() error {
	*c.asked++
	growStack(*c.asked * 8)
	c.other()
	return nil
}

func TestYieldKeepsEveryRegister(t *testing.T) {
	e := native(t)
	args := func(rounds int) []any { return list(make([]float64, 1003), make([]int32, 1001), rounds) }
	wantArgs := args(6000)
	want := must(e.compile(programs, "Mix", jit.Interpret()).Call(background, wantArgs...))(t)
	other := e.compile(programs, "Mix")
	for _, target := range x64target.Targets()[:pipeline.HostTarget()+1] {
		u, asked, gotArgs := e.compile(programs, "Mix", jit.Target(target)), 0, args(6000)
		onFreshStack(func() {
			got, err := u.Call(clobberer{background, &asked, func() { other.Call(background, args(2)...) }}, gotArgs...)
			e.equal(list(got, err, gotArgs), list(want, nil, wantArgs))
		})
		if asked < 3 || u.Info().Target != target {
			t.Errorf("%v: %d yields on %v", target, asked, u.Info().Target)
		}
	}
	asked := 0
	onFreshStack(func() {
		got, _ := e.compile(programs, "Scratch").Call(clobberer{background, &asked, func() {}}, 400_000)
		e.returns(e.compile(programs, "Scratch", jit.Interpret()), list(400_000), got...)
	})
}

func TestResultsHoldUnderProfiling(t *testing.T) {
	e := native(t)
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Skip(err)
	}
	defer pprof.StopCPUProfile()
	const src = programs + "\nfunc next(int) int\nfunc Hosts(n int) (x int) { for range n { x = next(x) }; return x }"
	for name, n := range map[string]int{"Depth": 500, "Count": 200_000, "Scratch": 20_000, "Hosts": 1000} {
		grant := jit.Grant("next", func(x int) int { return x + 3 })
		want := must(e.compile(src, name, grant, jit.Interpret()).Call(background, n))(t)[0]
		f := must(jit.Bind[int, int](e.compile(src, name, grant)))(t)
		for end := time.Now().Add(100 * time.Millisecond); time.Now().Before(end); {
			if got, err := f.Call(background, n); got != want || err != nil {
				t.Fatalf("%s gave %d, %v; want %d", name, got, err, want)
			}
		}
	}
}

func TestFuelIsCountedAlike(t *testing.T) {
	var used []int64
	onEngines(t, func(e engine) {
		is(e, second(e.compile(programs, "Spin", jit.Fuel(1000)).Call(background, 0)), op.OutOfFuel)
		f := e.compile(programs, "Count", jit.Fuel(1000)).NewFrame()
		f.SetInt(0, 100)
		is(e, f.Call(background), nil)
		used = append(used, 1000-f.Fuel())
		f.SetFuel(used[0])
		is(e, f.Call(background), nil)
		f.SetFuel(used[0] - 1)
		is(e, f.Call(background), op.OutOfFuel)
		is(e, second(e.compile(programs, "Count", jit.Fuel(used[0]-1), jit.Static("n", 100)).Call(background)), op.OutOfFuel)

		f = e.compile(programs, "Count").NewFrame()
		f.SetFuel(1)
		is(e, f.Call(background), jit.ErrOption)
	})
	if used[0] != used[1] || used[0] < 100 {
		t.Errorf("the engines used %v", used)
	}
}

func TestSeveralEntries(t *testing.T) {
	onEngines(t, func(e engine) {
		add := e.compile(programs, "Add", jit.Entries("At", "Depth", "Add", "Mix"), jit.Static("i", 1))
		at, depth := must(add.Entry("At"))(e), must(add.Entry("Depth"))(e)
		e.returns(add, list(1, 2), 3)
		e.returns(at, list([]int{4, 5}), 5)
		e.equal(must(must(jit.Bind[int, int](depth))(e).Call(background, 2))(e), 4)
		e.equal(at.Info().CodeHash, add.Info().CodeHash)
		is(e, second(add.Entry("Spin")), jit.ErrNoEntry)
		at.Close()
		is(e, second(add.Call(background, 1, 2)), jit.ErrClosed)
	})
}

func TestCloseDuringCalls(t *testing.T) {
	e := engine{t, nil}
	want := must(e.compile(programs, "Count").Call(background, 100_000))(t)[0]
	for range 10 {
		u := e.compile(programs, "Count")
		f := must(jit.Bind[int, int](u))(t)
		var callers sync.WaitGroup
		var calls atomic.Int32
		for range 4 {
			callers.Go(func() {
				got, err := f.Call(background, 100_000)
				for ; got == want && err == nil; got, err = f.Call(background, 100_000) {
					calls.Add(1)
					runtime.Gosched()
				}
				is(t, err, jit.ErrClosed)
			})
		}
		for calls.Load() < 4 && !t.Failed() {
			runtime.Gosched()
		}
		u.Close()
		runtime.GC()
		callers.Wait()
	}
}

func TestMappingsAreRefusedAndReclaimed(t *testing.T) {
	native(t)
	prog, arena := parse(t, programs), jit.InArena(&wx.Arena{Limit: 1})
	var units []*jit.Unit
	u, err := jit.Compile(prog, "Add", arena)
	for ; err == nil; u, err = jit.Compile(prog, "Add", arena) {
		units = append(units, u)
	}
	is(t, err, jit.ErrMappings)
	units[0].Close()
	for range 5 { // Each is dropped without Close.
		engine{t, nil}.returns(must(jit.Compile(prog, "Add", arena))(t), list(1, 2), 3)
	}
	engine{t, nil}.returns(units[1], list(1, 2), 3)
	runtime.KeepAlive(units)
}

func TestEngineAndTarget(t *testing.T) {
	prog := parse(t, programs)
	info := must(jit.Compile(prog, "Add"))(t).Info()
	if (info.Engine == jit.Native) != wx.Supported || (info.CodeSize > 0) != wx.Supported {
		t.Errorf("the engine is %v, with %d bytes", info.Engine, info.CodeSize)
	}
	if err := second(jit.Compile(prog, "Add", jit.RequireNative())); errors.Is(err, jit.ErrUnsupported) == wx.Supported {
		t.Errorf("RequireNative gave %v", err)
	}
	for _, bad := range []jit.Option{jit.Interpret(), jit.Tiered(1), jit.Fuel(-1), jit.StackSize(-1), jit.Target(9)} {
		is(t, second(jit.Compile(prog, "Add", jit.RequireNative(), bad)), jit.ErrOption)
	}
}

func TestTraceAndPerfMap(t *testing.T) {
	var stages jit.Stages
	var perf strings.Builder
	u := native(t).compile(programs, "Down", jit.Static("s", []int{1}), jit.Trace(&stages), jit.PerfMap(&perf))
	if stages.Specialization == nil || stages.Optimized == nil || stages.Verified.CodeHash() != u.Info().CodeHash || stages.Times[len(stages.Times)-1].Stage != "map" {
		t.Errorf("the trace is incomplete: %+v", stages)
	}
	total := 0
	for line := range strings.Lines(perf.String()) {
		var address, size int
		must(fmt.Sscanf(line, "%x %x residua:", &address, &size))(t)
		total += size
	}
	if total != u.Info().CodeSize || !strings.Contains(perf.String(), "residua:Down") {
		t.Errorf("the map does not cover %d bytes:\n%s", u.Info().CodeSize, &perf)
	}
}
