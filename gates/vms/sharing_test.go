package main

import (
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/gates/vms/internal/driver"
)

// TestMemoryIsFlat runs many different scripts in one process, some for long enough to be compiled.
// The process must hold no more after all of them than after the first quarter, but for noise.
func TestMemoryIsFlat(t *testing.T) {
	const (
		heapNoise     = 1 << 20
		residentNoise = 16 << 20
		rest          = 2100 * time.Millisecond // The regions of the last two seconds are kept.
	)
	eachVM(t, func(t *testing.T, s *subject) {
		for _, c := range []struct {
			mode
			scripts, hotEvery int
		}{{usual, 10_000, 1250}, {eager, 100, 1}} {
			t.Run(c.settings, func(t *testing.T) {
				if *full {
					c.scripts *= 10
				}
				w := s.writer(t)
				requests := make([]driver.Request, c.scripts)
				for i := range requests {
					work := 4
					if i%c.hotEvery == 0 {
						work = c.work
					}
					requests[i].Source = w.guest("small", uint64(i), work)
				}
				quarter, end := c.scripts/4-1, c.scripts-1
				for _, i := range []int{quarter, end} {
					requests[i].Measure, requests[i].Rest = true, rest
				}
				replies := ask(t, driver.Process{Path: must(t, s.jit), Settings: c.environment()}, requests)
				if replies[end].Invalid {
					t.Fatal(replies[end].Output)
				}
				early, late := replies[quarter].Usage, replies[end].Usage
				t.Logf("after %d and %d scripts: heap %d and %d KB, resident %d and %d KB, %d and %d compilations",
					quarter+1, end+1, early.Heap>>10, late.Heap>>10, early.Resident>>10, late.Resident>>10, early.Compilations, late.Compilations)
				if late.Heap > early.Heap+heapNoise || late.Resident > early.Resident+residentNoise {
					t.Error("memory grows")
				}
				if native && late.Compilations <= early.Compilations {
					t.Error("no later script was compiled")
				}
			})
		}
	})
}

// TestGoroutinesShareCode runs one compiled script on 64 instances of its VM at once.
// Each must print what the untouched VM does, and they must not compile a copy each.
func TestGoroutinesShareCode(t *testing.T) {
	const goroutines = 64
	eachVM(t, func(t *testing.T, s *subject) {
		share := func(t *testing.T, jit string) {
			for _, m := range []mode{usual, eager} {
				request := driver.Request{Source: s.writer(t).guest("small", *seed, m.work/8), Measure: true}
				want := ask(t, driver.Process{Path: must(t, s.untouched)}, []driver.Request{request})[0]
				request.Goroutines = goroutines
				got := ask(t, driver.Process{Path: jit, Settings: m.environment()}, []driver.Request{request})[0]
				if all := strings.Repeat(want.Output, goroutines); got.Output != all {
					wantLine, gotLine := firstDifference(all, got.Output)
					t.Errorf("%s (%s):\nuntouched: %s\nJIT:       %s", m.settings, keep(t, request), wantLine, gotLine)
				}
				n := got.Usage.Compilations
				t.Logf("%s: %d compilations for %d goroutines", m.settings, n, goroutines)
				if native && (n == 0 || n >= goroutines) {
					t.Errorf("%s: want some compilations, and fewer than one for each goroutine", m.settings)
				}
			}
		}
		t.Run("plain", func(t *testing.T) { share(t, must(t, s.jit)) })
		t.Run("race", func(t *testing.T) {
			if !*full && s.Name != "tengo" {
				t.Skip("needs -full")
			}
			generated := must(t, s.generated)
			if cgo := must(t, func() (string, error) { return generated.Go("env", "CGO_ENABLED") }); cgo != "1" {
				t.Skip("the race detector needs cgo")
			}
			share(t, must(t, func() (string, error) { return generated.Driver(true) }))
		})
	})
}
