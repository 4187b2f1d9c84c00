//go:build linux && amd64 && !residua_portable

package machine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/residua/residua/x64native/jit"
)

// TestUnitsSurviveTheirNeighbors adds and closes units of many sizes, while others in the same chunks are running.
func TestUnitsSurviveTheirNeighbors(t *testing.T) {
	const slots, rounds = 100, 4
	type unit struct {
		*jit.Func[int, int]
		want int
	}
	random := rand.New(rand.NewPCG(3, 4))
	newUnit := func() *unit {
		steps, addend, want := 1<<random.IntN(8), random.IntN(1000), 0
		for range 50 * steps {
			want = want*5 ^ addend
		}
		src := "func F(n int) (x int) { for range n { " + strings.Repeat(fmt.Sprintf("x = x*5 ^ %d; ", addend), steps) + "}; return x }"
		return &unit{must(jit.Bind[int, int](compile(src, jit.RequireNative()))), want}
	}
	// An arena packs only once it has 1,024 chunks.
	filler := make([]*jit.Unit, 1024)
	for i := range filler {
		filler[i] = compile("func F() {}")
	}
	defer runtime.KeepAlive(filler)
	before := measure()
	var units [slots]atomic.Pointer[unit]
	for i := range units {
		units[i].Store(newUnit())
	}
	var stop atomic.Bool
	var caller sync.WaitGroup
	caller.Go(func() {
		both := regexp.MustCompile(`(?m)^\S+ .wx.*`)
		for !stop.Load() {
			for i := range units {
				u := units[i].Load()
				if got, err := u.Call(background, 50); got != u.want {
					t.Errorf("got %d and %v, want %d", got, err, u.want)
				}
			}
			if line := both.Find(must(os.ReadFile("/proc/self/maps"))); line != nil {
				t.Errorf("writable and executable: %s", line)
			}
		}
	})
	for range rounds {
		for range slots {
			units[random.IntN(slots)].Store(newUnit())
		}
		measure() // The next round fills the gaps.
	}
	stop.Store(true)
	caller.Wait()
	if each := (measure().code - before.code) / slots; each > 2048 {
		t.Errorf("each unit has %d bytes mapped", each)
	}
	for i := range units {
		units[i].Load().Unit().Close()
	}
}
