package interp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

func parse(t testing.TB, src string) *interp.Program {
	t.Helper()
	p, err := core.Parse("a.core", []byte(src))
	return prepare(t, p, err)
}

func load(t testing.TB, path string) (text string, src *core.Program, p *interp.Program) {
	t.Helper()
	bytes, err := os.ReadFile(path)
	if err == nil {
		src, err = core.Parse(filepath.Base(path), bytes)
	}
	return string(bytes), src, prepare(t, src, err)
}

// TestFiles makes the calls in "RUN function words => words or trap" comments, with and without a profile.
func TestFiles(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.core")
	for _, path := range paths {
		text, src, p := load(t, path)
		for _, env := range []*interp.Env{{Stack: 16 << 10}, {Stack: 16 << 10, Profile: p.NewProfile()}} {
			for _, run := range regexp.MustCompile(`// RUN (\w+)(.*) => (.*)`).FindAllStringSubmatch(text, -1) {
				if got := call(src, p, env, src.Func(run[1]), strings.Fields(run[2])); got != run[3] {
					t.Errorf("%s: got %s", run[0], got)
				}
			}
		}
	}
}

func call(src *core.Program, p *interp.Program, env *interp.Env, fn int, words []string) string {
	var args []uint64
	for _, word := range words {
		n, _ := strconv.ParseInt(word, 10, 64)
		args = append(args, uint64(n))
	}
	results := make([]uint64, len(src.Funcs[fn].Results))
	if err := p.Run(env, fn, args, results); err != nil {
		return err.Error()
	}
	words = nil
	for _, word := range results {
		words = append(words, fmt.Sprint(int64(word)))
	}
	return strings.Join(words, " ")
}

func TestTrapStack(t *testing.T) {
	p := parse(t, `func outer() {
	call middle()
	return
}
func middle() {
	tailcall inner()
}
func inner() {
	raise overflow @ "lib.go":5 in add @ "main.go":9
}`)
	var trap *core.Trap
	if err := p.Run(new(interp.Env), 0, nil, nil); !errors.As(err, &trap) || !errors.Is(err, op.Overflow) {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(trap.Stack), "[lib.go:5 main.go:9 a.core:2:2]"; got != want || trap.Pos.Func != "add" {
		t.Errorf("got %s in %s, want %s in add", got, trap.Pos.Func, want)
	}
}

func TestCancellation(t *testing.T) {
	p := parse(t, `func spin() {
	jump again
again:
	branch true, again, again
}
func chase() {
	tailcall chase()
}`)
	for fn := range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if err := p.Run(&interp.Env{Ctx: ctx}, fn, nil, nil); err != context.Canceled {
			t.Errorf("function %d gives %v", fn, err)
		}
	}
}

func TestHost(t *testing.T) {
	p := parse(t, `host divide(int, int) -> int, int
func f(x int, y int) -> int {
	held: *int = scratch
	store held, 12345
	q, r = host divide(x, y)
	d = sub q, r
	return d
}`)
	errZero := errors.New("zero")
	env, results := new(interp.Env), []uint64{0}
	if err := p.Run(env, 0, []uint64{1, 1}, results); !errors.Is(err, interp.ErrMisuse) {
		t.Errorf("without a host: %v", err)
	}
	env.Host = func(_ int, args, results []uint64) error {
		if args[1] == 0 {
			var words []uint64
			env.Words(func(more []uint64) { words = append(words, more...) })
			if !slices.Contains(words, 777) || !slices.Contains(words, 12345) {
				t.Errorf("the run's words are %v", words)
			}
			return errZero
		}
		results[0], results[1] = args[0]/args[1], args[0]%args[1]
		return nil
	}
	if err := p.Run(env, 0, []uint64{777, 0}, results); err != errZero {
		t.Errorf("got %v, want the host's error", err)
	}
	args := []uint64{47, 5}
	if allocs := testing.AllocsPerRun(10, func() { p.Run(env, 0, args, results) }); allocs != 0 || results[0] != 7 {
		t.Errorf("got %d with %v allocations, want 7 with none", results[0], allocs)
	}
}

func TestSharedProfile(t *testing.T) {
	_, src, p := load(t, "testdata/calls.core")
	profile := p.NewProfile()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { call(src, p, &interp.Env{Profile: profile}, 0, []string{"10"}) })
	}
	runs.Wait()
	if first, second := profile.Count(0, 0, 0), profile.Count(0, 0, 1); first != 4*89 || second != 4*88 {
		t.Errorf("the edges were taken %d and %d times", first, second)
	}
}

// TestManyConstants runs out of the registers that are preloaded.
func TestManyConstants(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.Int)
	sum := f.Int(0)
	for i := range 300 {
		array, last := f.Scratch(core.ArrayOf(i+1, core.Int)), f.Int(int64(i))
		f.StoreAt(array, last, f.Not(f.Neg(f.Shl(f.Int(int64(1000+i)), f.Int(65)))))
		sum = f.Add(sum, f.LoadAt(f.View(core.SliceOf(core.Int), array), last))
	}
	f.Return(sum)
	src, err := b.Program()
	if got, want := call(src, prepare(t, src, err), new(interp.Env), 0, nil), fmt.Sprint(300*1999+299*300); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkRun(b *testing.B) {
	_, _, p := load(b, "testdata/calls.core")
	env, results := new(interp.Env), []uint64{0}
	for _, n := range []uint64{0, 20} {
		b.Run(fmt.Sprint("fib/", n), func(b *testing.B) {
			for args := []uint64{n}; b.Loop(); {
				p.Run(env, 0, args, results)
			}
		})
	}
}
