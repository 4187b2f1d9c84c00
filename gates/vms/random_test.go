package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/gates/vms/internal/driver"
	"github.com/residua/residua/gates/vms/internal/grammar"
)

var (
	programs = flag.Int("programs", 4, "random guests for each VM and each setting")
	seed     = flag.Uint64("seed", 1, "the seed of the first random guest")
)

// A mode is a value of RESIDUA, with the work that a guest must do to be compiled under it and to run on for a while.
// A unit of work is about a hundred guest instructions.
type mode struct {
	settings string
	work     int
}

var (
	usual = mode{"default", 30_000}
	eager = mode{"eager", 400}
	modes = []mode{usual, eager, {"eager,check", 400}, {"eager,fail", 400}}
)

// A writer writes guests for one VM, from testdata/NAME.grammar.
type writer struct {
	t       *testing.T
	grammar grammar.Grammar
}

func (s *subject) writer(t *testing.T) writer {
	text := must(t, func() ([]byte, error) { return os.ReadFile(filepath.Join("testdata", s.Name+".grammar")) })
	return writer{t, must(t, func() (grammar.Grammar, error) { return grammar.Parse(string(text)) })}
}

func (w writer) guest(rule string, seed uint64, work int) string {
	return must(w.t, func() (string, error) {
		return w.grammar.Expand(rule, seed, map[string]int{"work": work, "serial": int(seed)})
	})
}

// TestRandom runs random guests on each VM with and without its JIT.
func TestRandom(t *testing.T) {
	eachVM(t, func(t *testing.T, s *subject) {
		for i, m := range modes {
			t.Run(m.settings, func(t *testing.T) {
				w := s.writer(t)
				requests := make([]driver.Request, *programs)
				for n := range requests {
					requests[n].Source = w.guest("program", *seed+uint64(n*len(modes)+i), m.work)
					if n%2 == 1 {
						requests[n].Timeout = time.Hour // some VMs have other code for runs that can be cancelled
					}
				}
				s.compare(t, m, requests)
			})
		}
	})
}

// address matches what differs from one process to another in a message.
var address = regexp.MustCompile(`0x[0-9a-f]{8,}`)

// instruction matches the number of the one at which a timer has happened to stop a guest.
var instruction = regexp.MustCompile(`(?m)\(\d+\)$`)

// compare requires that the JIT answers as the untouched VM does, and compiles something if it is eager. It returns the untouched VM's replies.
func (s *subject) compare(t *testing.T, m mode, requests []driver.Request) []driver.Reply {
	t.Helper()
	last := len(requests) - 1
	requests[last].Measure = true
	want := ask(t, driver.Process{Path: must(t, s.untouched)}, requests)
	got := ask(t, driver.Process{Path: must(t, s.jit), Settings: m.environment()}, requests)
	for i, r := range requests {
		a, b := address.ReplaceAllString(want[i].Output, "ADDRESS"), address.ReplaceAllString(got[i].Output, "ADDRESS")
		if r.Timeout == soon {
			a, b = instruction.ReplaceAllString(a, ""), instruction.ReplaceAllString(b, "")
		}
		if want[i].Invalid {
			t.Errorf("guest %d (%s) is invalid: %s", i, keep(t, r), a)
		} else if a != b {
			wantLine, gotLine := firstDifference(a, b)
			t.Errorf("guest %d (%s) under %s:\nuntouched: %s\nJIT:       %s", i, keep(t, r), m.settings, wantLine, gotLine)
		}
	}
	counts := got[last].Usage.Counts
	t.Logf("%d guests, %d compilations, %d fell back", len(requests), counts.Compilations, counts.Fallbacks)
	if counts.Failures > 0 {
		t.Errorf("%d compilations failed", counts.Failures)
	}
	// The default thresholds leave a loop in Go if it does not pay, as when it polls a channel at each instruction.
	if native && counts.Compilations == 0 && m != usual {
		t.Error("nothing was compiled")
	}
	return want
}

func (m mode) environment() string { return strings.TrimPrefix(m.settings, "default") }

// firstDifference returns the first lines in which two unequal texts differ.
func firstDifference(a, b string) (string, string) {
	for {
		lineA, restA, moreA := strings.Cut(a, "\n")
		lineB, restB, moreB := strings.Cut(b, "\n")
		if lineA != lineB || !moreA || !moreB {
			return lineA, lineB
		}
		a, b = restA, restB
	}
}
