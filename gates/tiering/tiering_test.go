//go:build linux && amd64 && go1.26 && !go1.27 && !amd64.v3 && !residua_portable

package tiering

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/residua/residua/core/support/goldentest"
	"github.com/residua/residua/gates/tiering/internal/boxes"
	"github.com/residua/residua/x64native/generated"
)

var (
	guests = flag.Uint64("guests", 30, "how many random guests to run under each setting")
	first  = flag.Uint64("first", 0, "the seed of the first")
	child  = flag.Bool("child", false, "run the test's body: RESIDUA has been set for it")
)

// under runs body in a process of its own that has the given settings, and returns what that printed.
func under(t *testing.T, settings string, body func()) string {
	if *child {
		body()
		return ""
	}
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$", "-child", fmt.Sprint("-guests=", *guests), fmt.Sprint("-first=", *first))
	cmd.Env = append(os.Environ(), "RESIDUA="+settings)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out[max(0, len(out)-6000):])
	}
	return string(out)
}

func compare(t *testing.T, name string, funcs [][]boxes.Instr, steps int) {
	var want, got strings.Builder
	outcome(&want, funcs, steps, false)
	outcome(&got, funcs, steps, true)
	if diff := goldentest.Diff(want.String(), got.String()); diff != "" {
		t.Errorf("%s:%s", name, diff)
	}
}

// report returns that of the VM's loop, which must have been compiled without a failure.
func report(t *testing.T) generated.Report {
	reports := generated.Reports()
	if len(reports) != 1 || reports[0].Compilations == 0 || reports[0].Failures > 0 {
		t.Fatalf("the loop was not compiled; run go generate in internal/boxes if it is stale: %+v", reports)
	}
	return reports[0]
}

func TestRandomGuests(t *testing.T) {
	for i, settings := range []string{"eager", "eager,check", "eager,fail"} {
		t.Run(settings, func(t *testing.T) {
			under(t, settings, func() {
				for seed := range *guests {
					seed = *first + 3*seed + uint64(i)
					compare(t, fmt.Sprint("seed ", seed), randomGuest(seed), 1500+int(seed%97))
				}
				report(t)
			})
		})
	}
}

// summing returns a guest that adds its counter to a local for ever, and makes the sum a Float once the counter reaches a constant.
func summing() [][]boxes.Instr {
	const sum, counter = 0, 1
	w := guestWriter{}
	add := func(to int, op boxes.Op, arg int) {
		w.emit(boxes.Local, to)
		w.emit(op, arg)
		w.emit(boxes.Add, 0)
		w.emit(boxes.SetLocal, to)
	}
	add(sum, boxes.Local, counter)
	add(counter, boxes.Const, one)
	w.emit(boxes.Const, rounds)
	w.emit(boxes.Mod, 50_000)
	w.emit(boxes.Local, counter)
	w.emit(boxes.JumpUnless, 0)
	add(sum, boxes.Const, half)
	w.emit(boxes.Jump, 0)
	return [][]boxes.Instr{w.code}
}

func TestGoroutinesShareCodeThatIsCompiledInTheBackground(t *testing.T) {
	under(t, "", func() {
		funcs := summing()
		for round := 0; round < 200 && (round < 2 || generated.Reports()[0].Compilations == 0); round++ {
			var group sync.WaitGroup
			for i := range 8 {
				group.Go(func() { compare(t, "the sum", funcs, 320_000+i) })
			}
			group.Wait()
		}
		if r := report(t); len(r.Regions) > 3 {
			t.Errorf("one loop has %d regions", len(r.Regions))
		}
	})
}

func TestBoxesStayVirtualAndTheReportBlamesTheRest(t *testing.T) {
	log := under(t, "eager,report", func() {
		compare(t, "the sum", summing(), 349_999)
		r := report(t)
		if r.Compiled < 340_000 || r.Delegated > 0 {
			t.Errorf("%d iterations were compiled and %d delegated", r.Compiled, r.Delegated)
		}
		for _, s := range r.Regions[0].Allocations {
			if s.Count > 100 {
				t.Errorf("the loop allocates: %+v", s)
			}
		}
		kept := [][]boxes.Instr{{{Op: boxes.Local}, {Op: boxes.Mod, Arg: 7}, {Op: boxes.SetLocal}, {Op: boxes.Observe}, {Op: boxes.Jump}}}
		compare(t, "the observed loop", kept, 1_000_000)
		busiest := report(t).Regions[0]
		if s := busiest.Allocations[0]; !strings.HasSuffix(s.Pos.File, "vm.go") || s.Count < 190_000 || !strings.Contains(s.Detail, "Int") {
			t.Errorf("the allocations are put down to %+v", s)
		}
		if s := busiest.Calls[0]; !strings.Contains(s.Detail, "function value") || s.Count < 190_000 {
			t.Errorf("the calls are put down to %+v", s)
		}
	})
	for _, want := range []string{"VM.run: compiled pc", "calls to Go, most at pc 3"} {
		if !*child && !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
}

func TestOnlyThePathWithDeferIsDelegated(t *testing.T) {
	under(t, "eager,report", func() {
		assigning := func(target boxes.Instr) [][]boxes.Instr {
			return [][]boxes.Instr{{target, {Op: boxes.Const, Arg: one}, {Op: boxes.Assign}, {Op: boxes.Jump}}}
		}
		compare(t, "through a pointer", assigning(boxes.Instr{Op: boxes.GlobalAt}), 40_000)
		if r := report(t); r.Compiled < 39_000 || r.Delegated > 0 {
			t.Errorf("%d iterations were compiled and %d delegated", r.Compiled, r.Delegated)
		}
		compare(t, "to a text", assigning(boxes.Instr{Op: boxes.Const, Arg: textA}), 100_000)
		if s := report(t).Regions[0].Calls[0]; !strings.Contains(s.Detail, "defer") || s.Count < 19_000 {
			t.Errorf("the calls are put down to %+v", s)
		}
	})
}

// Each level waits in native code for the next, and there are more than a process could map stacks for.
func TestDeepRecursionThroughGo(t *testing.T) {
	under(t, "eager", func() {
		const levels = 40_000
		program := &boxes.Program{Funcs: [][]boxes.Instr{{{Op: boxes.Observe}, {Op: boxes.Return}}}}
		depth := 0
		var descend func(*boxes.VM)
		descend = func(*boxes.VM) {
			depth++
			if depth < levels && !(&boxes.VM{Program: program, Steps: 2, Observe: descend}).Run(true) {
				t.Error("a guest did not return")
			}
		}
		descend(nil)
		if depth != levels {
			t.Errorf("it went %d deep", depth)
		}
	})
}

func TestCheckNamesTheBrokenPromise(t *testing.T) {
	under(t, "eager,check", func() {
		for name, damage := range map[string]func(*boxes.VM){
			"the key vm.frame.code": func(vm *boxes.VM) { vm.Program.Funcs[0][0].Arg = five },
			"Program.Constants":     func(vm *boxes.VM) { vm.Program.Constants[one] = &boxes.Int{} },
			"Constants":             func(vm *boxes.VM) { vm.Program.Constants = constants(0) },
		} {
			code := []boxes.Instr{{Op: boxes.Const, Arg: one}, {Op: boxes.Pop}, {Op: boxes.Observe}, {Op: boxes.Jump}}
			vm := &boxes.VM{Program: &boxes.Program{Funcs: [][]boxes.Instr{code}, Constants: constants(0)}, Steps: 4000}
			vm.Observe = func(vm *boxes.VM) {
				if vm.Steps/4 == 500 {
					damage(vm)
				}
			}
			func() {
				defer func() {
					if got := fmt.Sprint(recover()); !strings.Contains(got, name+" has changed") {
						t.Errorf("changing %s gives %s", name, got)
					}
				}()
				vm.Run(true)
			}()
		}
	})
}

func TestAnotherGoroutineStopsACompiledLoop(t *testing.T) {
	under(t, "eager", func() {
		vm := &boxes.VM{Program: &boxes.Program{Funcs: [][]boxes.Instr{{{Op: boxes.Jump}}}}, Steps: 1 << 62}
		go func() {
			for len(generated.Reports()) == 0 || generated.Reports()[0].Compilations == 0 {
				time.Sleep(time.Millisecond)
			}
			runtime.GC()
			vm.Stop.Store(true)
		}()
		if vm.Run(true) || vm.Steps == 0 {
			t.Error("the loop ended in another way")
		}
	})
}

func TestCodeGoesWithItsGuest(t *testing.T) {
	under(t, "eager", func() {
		funcs := summing()
		compare(t, "the sum", funcs, 2000)
		report(t)
		code := weak.Make(&funcs[0][0])
		for tries := 0; code.Value() != nil; tries++ {
			if tries == 300 {
				t.Fatal("the guest's code is never freed")
			}
			runtime.GC()
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// The run outlasts the two seconds after which a region that nobody enters is dropped.
func TestTheReportCoversALongRunAfterItsGuestHasGone(t *testing.T) {
	under(t, "eager,report", func() {
		const steps = 1 << 62
		vm := &boxes.VM{Program: &boxes.Program{Funcs: [][]boxes.Instr{{{Op: boxes.Jump}}}}, Steps: steps}
		code := weak.Make(&vm.Program.Funcs[0][0])
		collect := func() {
			runtime.GC()
			time.Sleep(100 * time.Millisecond)
		}
		go func(vm *boxes.VM) {
			for range 25 {
				collect()
			}
			vm.Stop.Store(true)
		}(vm)
		vm.Run(true)
		ran := uint64(steps - vm.Steps)
		for tries := 0; code.Value() != nil; tries++ {
			if tries == 300 {
				t.Fatal("the guest's code is never freed")
			}
			collect()
		}
		if r := report(t); len(r.Regions) == 0 || r.Regions[0].Iterations+1000 < ran || r.Compiled+1000 < ran {
			t.Errorf("the guest ran %d iterations, and the report is %+v", ran, r)
		}
	})
}

// Guards that are made to fail leave most of the long loop to Go, whose samples all lead to the header that has a region.
func TestALoopThatHasARegionIsNotRecordedEndlessly(t *testing.T) {
	under(t, "eager,fail", func() {
		code := slices.Repeat([]boxes.Instr{{Op: boxes.Const, Arg: one}, {Op: boxes.Pop}}, 32)
		program := &boxes.Program{Funcs: [][]boxes.Instr{append(code, boxes.Instr{Op: boxes.Jump})}, Constants: constants(0)}
		allocated := func() uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			(&boxes.VM{Program: program, Steps: 100_000}).Run(true)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		allocated()
		report(t)
		// The guest allocates nothing, and a recording takes some hundreds of kilobytes.
		if bytes := allocated(); bytes > 20<<20 {
			t.Errorf("the second run allocated %d bytes", bytes)
		}
	})
}
