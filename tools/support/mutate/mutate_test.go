package mutate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64process/contain"
)

const workerSwitch = "RESIDUA_MUTATE_WORKER"

func TestMain(m *testing.M) {
	if os.Getenv(workerSwitch) == "" {
		os.Exit(m.Run())
	}
	if err := Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const source = `
record node {next *node, weight int}
host note(int) -> int

func f(xs []int, i int, s string, p *node) -> int {
	x = load xs, i
	y = host note(x)
	n = len s
	z = sub y, n
	store xs, i, z
	return x
}

func forever(x int) -> int {
	tailcall forever(x)
}`

func setUp(t *testing.T, source string) (*core.Program, Options) {
	t.Helper()
	prog, err := core.Parse("f.core", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := jit.Translate(prog, "f", jit.RequireNative()); errors.Is(err, jit.ErrUnsupported) {
		t.Skip(err)
	}
	return prog, Options{Worker: contain.Command{Path: os.Args[0], Env: []string{workerSwitch + "=1"}}}
}

func TestRunCountsEveryMutant(t *testing.T) {
	prog, o := setUp(t, source)
	var done, total int
	o.Progress = func(d, n int) { done, total = d, n }
	r, err := Run(t.Context(), prog, "f", o)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Wrong) > 0 || r.Harmless == 0 || r.Rejected+r.Harmless != r.Flips || done != r.Flips || total != r.Flips || r.Calls == 0 {
		t.Errorf("%v on %d calls, with progress at %d of %d: %v", r, r.Calls, done, total, r.Wrong)
	}
}

// A validator that accepted a wrong mutant would look to the harness like a child with another program.
func TestDifferencesAreSeen(t *testing.T) {
	prog, o := setUp(t, source)
	for _, edit := range [][2]string{
		{"return x", "return y"}, // a result
		{"sub y, n", "add y, n"}, // memory
		{"note(x)", "note(i)"},   // a host's argument
	} {
		s, err := newSession(t.Context(), prog, "f", o)
		if err != nil {
			t.Fatal(err)
		}
		other, _ := setUp(t, strings.Replace(source, edit[0], edit[1], 1))
		changed, err := newSession(t.Context(), other, "f", o)
		if err != nil {
			t.Fatal(err)
		}
		s.job = changed.job
		if why, err := s.compare(t.Context(), unchanged); !strings.Contains(why, "behaves otherwise") {
			t.Errorf("%s: got %q, %v", edit[1], why, err)
		}
		s.job.CodeHash[0]++
		if why, err := s.compare(t.Context(), unchanged); why == "" {
			t.Errorf("a child that fails goes unnoticed: %v", err)
		}
	}
}

func TestEachMutantDiffersAndIsUndone(t *testing.T) {
	prog, o := setUp(t, source)
	s, err := newSession(t.Context(), prog, "f", o)
	if err != nil {
		t.Fatal(err)
	}
	m, _ := s.job.mutants()
	original, _ := s.job.mutants()
	same := func() bool {
		return reflect.DeepEqual(m.Set, original.Set) && reflect.DeepEqual(m.Image, original.Image) &&
			reflect.DeepEqual(m.families[0].image, original.families[0].image)
	}
	for ordinal := range m.count() {
		mutant := m.make(ordinal)
		if same() {
			t.Fatalf("%s changes nothing", mutant.what)
		}
		mutant.undo()
		if !same() {
			t.Fatalf("%s is not undone", mutant.what)
		}
	}
}

func TestRunRefuses(t *testing.T) {
	prog, o := setUp(t, source)
	if _, err := Run(t.Context(), prog, "g", o); !errors.Is(err, jit.ErrNoEntry) {
		t.Errorf("no such entry: %v", err)
	}
	if _, err := Run(t.Context(), prog, "forever", o); !errors.Is(err, ErrNoCalls) {
		t.Errorf("a function that never ends: %v", err)
	}
	if _, err := Run(t.Context(), prog, "f", Options{}); !errors.Is(err, contain.ErrStart) {
		t.Errorf("no worker: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(int, int) { cancel() }
	if _, err := Run(ctx, prog, "f", o); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
