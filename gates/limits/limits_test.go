//go:build amd64 || arm64

// Package limits, for contributors, holds that compiling can be cancelled, and that no input takes the host down.
package limits

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target/codegen"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func isLimit(err error) bool { return errors.As(err, new(*core.LimitError)) }

func TestExplosiveSourceIsRefusedWithItsPlace(t *testing.T) {
	for name, source := range explosive {
		refusal, ok := errors.AsType[*core.CompileError](compileGo(source))
		if !ok || refusal.Pos.Line == 0 || errors.Is(refusal, gosrc.ErrInternal) {
			t.Errorf("%s: got %.200v", name, refusal)
		}
	}
}

func TestEndlessInitializerIsRefused(t *testing.T) {
	if err := compileGo(endless["initializer/clear"]); !isLimit(err) {
		t.Errorf("got %v", err)
	}
}

func TestSourceThatOnlyLooksExplosiveCompiles(t *testing.T) {
	for name, source := range map[string]string{
		"integers": "type T uint64; const c0 = 1\n" + lines(60, "const c@ = T(c#) + T(c#)") + "func F() T { return c60 }",
		"modular":  "const c0 = 3\n" + lines(60, "const c@ = c# * c# % 1000003") + "func F() int { return c60 }",
		"strings":  strings31 + lines(12, "const s@ = s# + s#") + "func F(i int) byte { return s12[i] }",
		"sliced":   "const s = `" + strings.Repeat("a", 1<<20) + "`\nvar _ = []string{" + lines(1000, "s[#:@],") + "}\nfunc F() {}",
		"pointers": "type T0 int\n" + lines(60, "type T@ struct{ a, b *T# }") + "func F() {}",
		"tree":     "type N[K, V any] struct{ l, r *N[K, V] }\nfunc G(x0 *N[int, int]) {\n" + lines(60, "x@ := x#.l.r") + "_ = x60 }\nfunc F() {}",
		"vectors":  "type V[T any] [2]T\nfunc add[T any](a, b V[T]) V[T] { return a }\nfunc F(x0 V[int]) V[int] {\n" + lines(60, "x@ := add(x#, x#)") + "return x60 }",
	} {
		if err := compileGo(source, jit.Interpret()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// stages returns each stage, as a function of its limits, on an input of a few thousand instructions.
func stages() map[string]func(core.Limits) error {
	const n = 3000
	prog := must(straightLine(build.New(), n))
	checked := must(core.Check(prog))
	artifact := must(pipeline.Generate(checked, []int{0}, pipeline.Options{}))
	options := func(l core.Limits) []jit.Option { return []jit.Option{jit.Context(l.Context), jit.MaxSize(l.Size)} }
	return map[string]func(core.Limits) error{
		"gosrc": func(l core.Limits) error {
			source := "package p\nvar t = table()\nfunc table() (n int) { for i := range 1 << 14 { n += i }; return }\n" + goBody(lines(n, "x = x*y + t"))
			return errorOf(gosrc.CompileWithin(l, []gosrc.File{{Name: "a.go", Source: []byte(source)}}, "F"))
		},
		"parse":   func(l core.Limits) error { return errorOf(core.ParseWithin(l, "a.core", []byte(coreText(n)))) },
		"builder": func(l core.Limits) error { return errorOf(straightLine(build.NewWithin(l), n)) },
		"check":   func(l core.Limits) error { return errorOf(core.CheckWithin(l, prog)) },
		"lower":   func(l core.Limits) error { return errorOf(lower.ProgramWithin(l, prog, []int{0}, lower.Options{})) },
		"codegen": func(l core.Limits) error { return errorOf(codegen.Compile(artifact.Final, codegen.Options{Limits: l})) },
		"validate": func(l core.Limits) error {
			return errorOf(x64image.VerifyWithin(l, artifact.Final, artifact.Set, artifact.Image))
		},
		"pipeline": func(l core.Limits) error {
			_, _, err := pipeline.Compile(checked, []int{0}, pipeline.Options{Limits: l})
			return err
		},
		"jit": func(l core.Limits) error { return compile(prog, nil, options(l)...) },
		"cached": func(l core.Limits) error {
			return compile(prog, nil, append(options(l), jit.Cached(jit.NewCache(1)))...)
		},
		"static": func(l core.Limits) error { return staticStrings(n, options(l)...) },
		"specialize": func(l core.Limits) error {
			const vm = "func F(code []byte, x int) int {\n//residua:key pc\n" +
				"for pc := 0; pc < len(code); pc++ { switch code[pc] { case 0: x = x*x + 1; case 1: x-- } }; return x }"
			return compileGo(vm, append(options(l), jit.Static("code", make([]byte, n/4)))...)
		},
	}
}

func TestEveryStageKeepsToItsSize(t *testing.T) {
	for name, stage := range stages() {
		if err := stage(core.Limits{Size: 1000}); !isLimit(err) {
			t.Errorf("%s: with too little room, got %v", name, err)
		}
		if err := stage(core.Limits{Size: 50_000}); err != nil {
			t.Errorf("%s: with enough room, got %v", name, err)
		}
	}
}

// A fuse is a context that is cancelled once it has been looked at a number of times.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	looks  atomic.Int64
	length int64
}

func newFuse(length int64) *fuse {
	ctx, cancel := context.WithCancel(context.Background())
	return &fuse{Context: ctx, cancel: cancel, length: length}
}

func (f *fuse) Err() error {
	if f.looks.Add(1) > f.length {
		f.cancel()
	}
	return f.Context.Err()
}

func TestEveryStageCanBeCancelledMidway(t *testing.T) {
	for name, stage := range stages() {
		whole := newFuse(1 << 62)
		if err := stage(core.Limits{Context: whole}); err != nil || whole.looks.Load() < 2 {
			t.Errorf("%s looks at its context %d times, and gives %v", name, whole.looks.Load(), err)
		}
		last := whole.looks.Load() - 1
		for _, length := range []int64{0, last / 4, last / 2, 3 * last / 4, last} {
			if err := stage(core.Limits{Context: newFuse(length)}); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, cancelled after %d of %d looks: got %v", name, length, last, err)
			}
		}
	}
}

func TestCancellationDoesNotReachThoseWhoShareACache(t *testing.T) {
	prog, whole := must(straightLine(build.New(), 100)), newFuse(1<<62)
	if err := compile(prog, nil, jit.Context(whole), jit.Cached(jit.NewCache(1))); err != nil {
		t.Fatal(err)
	}
	for length := range whole.looks.Load() {
		cached, other := jit.Cached(jit.NewCache(1)), make(chan error)
		go func() { other <- compile(prog, nil, cached) }()
		if err := compile(prog, nil, jit.Context(newFuse(length)), cached); err != nil && !errors.Is(err, context.Canceled) {
			t.Errorf("after %d looks: %v", length, err)
		}
		if err := errors.Join(<-other, compile(prog, nil, cached)); err != nil {
			t.Errorf("after %d looks, another caller gets %v", length, err)
		}
	}
}

func TestBackgroundCompilationOutlivesTheContextButNotTheUnit(t *testing.T) {
	if probe := must(jit.Compile(must(straightLine(build.New(), 2)), "F")); probe.Engine() != jit.Native {
		t.Skip("there is no native code here")
	}
	hot := func(size int, cache *jit.Cache) *jit.Unit {
		ctx, cancel := context.WithCancel(t.Context())
		unit := must(jit.Compile(must(straightLine(build.New(), size)), "F", jit.Context(ctx), jit.Tiered(1), jit.Cached(cache)))
		cancel()
		must(unit.Call(t.Context(), int64(1), int64(2)))
		return unit
	}
	unit := hot(10, nil)
	defer unit.Close()
	if err := unit.Wait(t.Context()); err != nil || unit.Engine() != jit.Native {
		t.Errorf("the unit runs on %v: %v", unit.Engine(), err)
	}
	// A compilation that ran to its end would leave its code in the cache, beside the interpreter's program.
	cache := jit.NewCache(2)
	unit = hot(100_000, cache)
	unit.Close()
	if err := unit.Wait(t.Context()); !errors.Is(err, jit.ErrClosed) || cache.Stats().Len != 1 {
		t.Errorf("after Close, got %v and %+v", err, cache.Stats())
	}
}
