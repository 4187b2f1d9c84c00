//go:build linux && amd64 && !residua_portable

package machine_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/jit"
)

// A footprint is what the process holds once its garbage is gone, in bytes but for the count of mappings.
type footprint struct{ heap, code, virtual, mappings int }

func measure() (f footprint) {
	for range 3 {
		runtime.GC()
		time.Sleep(10 * time.Millisecond) // for the cleanups
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f.heap = int(stats.HeapAlloc)
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		var from, to int
		var mode string
		fmt.Sscanf(line, "%x-%x %s", &from, &to, &mode)
		if mode == "r-xp" {
			f.code += to - from
		}
		f.virtual, f.mappings = f.virtual+to-from, f.mappings+1
	}
	return f
}

// The frames of this recursion hold addresses of one another, so they must stay in place while the stack grows.
const blocking = `func wait()
func down(n int, above *[4]int) int {
	var own [4]int
	own[n&3] = n
	if n == 0 { wait(); return 0 }
	sum := down(n-1, &own)
	above[(n+1)&3]++
	return sum + own[n&3]
}
func F(n int) int { var top [4]int; return down(n, &top) }`

// holdCalls calls whileBlocked once the given number of recursive calls are all waiting, and then checks their results.
func holdCalls(t testing.TB, calls, depth int, whileBlocked func()) {
	var blocked, done sync.WaitGroup
	release := make(chan struct{})
	f := must(jit.Bind[int, int](compile(blocking, jit.RequireNative(), jit.Grant("wait", func() {
		blocked.Done()
		<-release
	}))))
	blocked.Add(calls)
	for range calls {
		done.Go(func() {
			got, err := f.Call(background, depth)
			if err != nil {
				blocked.Done()
			}
			if want := depth*(depth+1)/2 + depth - 1; got != want {
				t.Errorf("got %d and %v, want %d", got, err, want)
			}
		})
	}
	blocked.Wait()
	whileBlocked()
	close(release)
	done.Wait()
}

func TestManyBlockedRecursiveCalls(t *testing.T) {
	const calls = 2000
	before := measure()
	holdCalls(t, calls, 10, func() {
		if each := (measure().virtual - before.virtual) / calls; each > 1<<20 {
			t.Errorf("each call has %d bytes of address space", each)
		}
	})
}

func TestRecursionReachesItsStackSize(t *testing.T) {
	const src = "func F(n int) int { var a [120]int; a[n%120] = n; if n == 0 { return 0 }; return F(n-1) + a[n%120] }"
	const frame = 120 * 8 // at least, and an eighth more at most
	for _, size := range []int{16 << 10, 100 << 10, 3 << 20, jit.DefaultStackSize} {
		f := must(jit.Bind[int, int](compile(src, jit.StackSize(size))))
		for range 2 { // The second time the stack has been trimmed.
			depth := (size - 8<<10) / frame * 8 / 9
			if got, err := f.Call(background, depth); got != depth*(depth+1)/2 {
				t.Errorf("a depth of %d in %d bytes gave %d, %v", depth, size, got, err)
			}
			if _, err := f.Call(background, size/frame+8); !errors.Is(err, op.StackOverflow) {
				t.Errorf("going beyond %d bytes gave %v", size, err)
			}
		}
	}
}

func TestLimitedAddressSpace(t *testing.T) {
	inChild(t, func() {
		const limit = 4_000_000 << 10
		if measure().virtual > limit/2 {
			t.Skip("the process is too large already")
		}
		must(0, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: limit, Max: limit}))
		holdCalls(t, 200, 1000, func() { holdCalls(t, 1, 500_000, func() {}) })
	})
}

// BenchmarkBlockedCalls reports what each of 20,000 blocked recursive calls holds. Run it with -benchtime 1x.
func BenchmarkBlockedCalls(b *testing.B) {
	const calls = 20_000
	for b.Loop() {
		before := measure()
		holdCalls(b, calls, 10, func() {
			after := measure()
			b.ReportMetric(float64(after.virtual-before.virtual)/calls, "virtual-B/call")
			b.ReportMetric(float64(after.mappings), "mappings")
		})
	}
}

var liveUnits = flag.Int("units", 200_000, "how many units BenchmarkLiveUnits holds")

// adder returns a function that compiles x*3 + addend. It changes a constant in one program, since parsing Go would take most of the time.
func adder() func(addend int) *jit.Unit {
	const placeholder = 12345
	p := must(gosrc.Compile("p.go", fmt.Appendf(nil, "package p; func F(x int) int { return x*3 + %d }", placeholder), "F"))
	code := p.Funcs[p.Func("F")].Blocks[0].Instrs
	constant := &code[slices.IndexFunc(code, func(in core.Instr) bool { return in.Op == op.Const && in.Imm == placeholder })]
	return func(addend int) *jit.Unit {
		constant.Imm = uint64(addend)
		return must(jit.Compile(p, "F", jit.RequireNative()))
	}
}

// BenchmarkLiveUnits reports what each of many small units holds, its program
// included, after others have been closed among them. Run it with -benchtime 1x.
func BenchmarkLiveUnits(b *testing.B) {
	live, adding := *liveUnits, adder()
	for _, c := range []struct {
		name   string
		closed int
		victim func(i, n int) int // which of n units to close as the i'th
	}{
		{"none closed", 0, nil},
		{"every other closed", live, func(i, _ int) int { return 2*(live-1-i) + 1 }},
		{"closed at random", live, func(_, n int) int { return rand.IntN(n) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				before := measure()
				units, addends := make([]*jit.Unit, live+c.closed), make([]int, live+c.closed)
				for i := range units {
					units[i], addends[i] = adding(i), i
				}
				for i := range c.closed {
					last := len(units) - 1
					victim := c.victim(i, len(units))
					units[victim].Close()
					units[victim], units[last], addends[victim] = units[last], nil, addends[last]
					units = units[:last]
				}
				after := measure()
				b.ReportMetric(float64(after.heap-before.heap)/float64(live), "heap-B/unit")
				b.ReportMetric(float64(after.code-before.code)/float64(live), "mapped-B/unit")
				b.ReportMetric(float64(after.mappings), "mappings")
				for i, u := range units {
					if got, err := u.Call(background, 1); err != nil || got[0] != 3+addends[i] {
						b.Fatalf("unit %d gave %v, %v", addends[i], got, err)
					}
				}
			}
		})
	}
}
