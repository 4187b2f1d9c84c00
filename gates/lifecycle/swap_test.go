//go:build amd64 || arm64

package lifecycle

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// A rule's results name its version twice, from before a host call and from after it.
const ruleSource = `package p
func pause(x int) int
func Rule(version, x int) (int, int) { return version, pause(x)*version + 1 }
func Scale(version, x int) int { return x * version }`

func compileSource(t *testing.T, source, entry string) *core.Program {
	t.Helper()
	p, err := gosrc.Compile("source.go", []byte(source), entry)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// A footprint is what the process holds once its garbage is gone.
type footprint struct{ heap, mappings, executable int64 }

func measure() (f footprint) {
	for range 3 {
		runtime.GC()
		time.Sleep(20 * time.Millisecond) // for the cleanups
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f.heap = int64(stats.HeapAlloc)
	maps, _ := os.ReadFile("/proc/self/maps") // Where there is none, nothing is mapped either.
	for line := range bytes.Lines(maps) {
		var from, to int64
		var mode string
		if _, err := fmt.Sscanf(string(line), "%x-%x %s", &from, &to, &mode); err == nil && mode == "r-xp" {
			f.executable += to - from
		}
		f.mappings++
	}
	return f
}

// staysFlat allows far less than a leak of one page, mapping or hundred bytes for each of 10,000 units.
func (before footprint) staysFlat(t *testing.T) {
	t.Helper()
	var after footprint
	for range 20 {
		after = measure()
		if after.heap < before.heap+1<<19 && after.mappings < before.mappings+100 && after.executable < before.executable+1<<18 {
			return
		}
	}
	t.Errorf("the footprint grew from %+v to %+v", before, after)
}

func TestSwapUnderLoad(t *testing.T) {
	type answer struct{ version, value int }
	var slot jit.Slot[int, answer]
	var published, calls atomic.Int64
	prog := compileSource(t, ruleSource, "Rule")
	// The pause leaves calls in progress on code that is being replaced and closed.
	pause := jit.Grant("pause", func(x int) int { runtime.Gosched(); return x })
	publish := func(version int) {
		unit, err := jit.Compile(prog, "Rule", jit.Static("version", version), pause)
		if err != nil {
			t.Fatal(err)
		}
		if previous, err := slot.Publish(unit); err != nil {
			t.Fatal(err)
		} else if previous != nil {
			previous.Close()
		}
		published.Store(int64(version))
	}
	publish(1)
	before := measure()

	ctx, stop := context.WithCancel(context.Background())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	for range 8 {
		callers.Go(func() {
			for x := 0; ; x++ {
				least := int(published.Load())
				got, err := slot.Call(ctx, x)
				if ctx.Err() != nil {
					return
				}
				if err != nil || got.value != x*got.version+1 || got.version < least || got.version > int(published.Load())+1 {
					t.Errorf("after version %d, Rule(%d) gave %+v, %v", least, x, got, err)
					return
				}
				calls.Add(1)
			}
		})
	}
	for version := 2; version <= 10_000 && !t.Failed(); version++ {
		publish(version)
		runtime.Gosched()
		slot.Invalidate()
		runtime.Gosched()
	}
	stop()
	callers.Wait()
	before.staysFlat(t)
	if calls.Load() < 10_000 {
		t.Errorf("only %d calls were made", calls.Load())
	}
}

func TestCompileCallClose(t *testing.T) {
	prog := compileSource(t, ruleSource, "Scale")
	var before footprint
	for i := range 20_000 {
		unit, err := jit.Compile(prog, "Scale")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := unit.Call(context.Background(), i, 3); err != nil || got[0] != 3*i {
			t.Fatalf("Scale(%d, 3) gave %v, %v", i, got, err)
		}
		if i%10 != 0 { // The rest are dropped.
			unit.Close()
		}
		if i == 500 {
			before = measure()
		}
	}
	before.staysFlat(t)
}
