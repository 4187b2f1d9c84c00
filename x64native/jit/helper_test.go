//go:build amd64 || arm64

package jit_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/jit"
)

var background = context.Background()

// parse takes Core text, or Go source without its package clause. Lines count from the start of src.
func parse(t testing.TB, src string) *core.Program {
	t.Helper()
	if strings.HasPrefix(src, "core 1") {
		return must(core.Parse("test.core", []byte(src)))(t)
	}
	return must(gosrc.Compile("test.go", []byte("package p;"+src)))(t)
}

// must returns the value unless there is an error.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// An engine compiles for one test.
type engine struct {
	*testing.T
	option jit.Option
}

func (e engine) compile(src, entry string, options ...jit.Option) *jit.Unit {
	e.Helper()
	unit := must(jit.Compile(parse(e, src), entry, append(options, e.option)...))(e)
	e.Cleanup(func() { unit.Close() })
	return unit
}

// onEngines runs a test on the interpreter and on the default engine.
func onEngines(t *testing.T, test func(engine)) {
	t.Run("interpreter", func(t *testing.T) { test(engine{t, jit.Interpret()}) })
	t.Run("default", func(t *testing.T) { test(engine{t, nil}) })
}

func native(t *testing.T) engine {
	if !wx.Supported {
		t.Skip("no native code on this platform")
	}
	return engine{t, nil}
}

// returns checks the results of a call.
func (e engine) returns(u *jit.Unit, args []any, want ...any) {
	e.Helper()
	e.equal(must(u.Call(background, args...))(e), append([]any{}, want...))
}

func (e engine) equal(got, want any) {
	e.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		e.Errorf("(-want +got):\n%s", diff)
	}
}

func list(values ...any) []any { return values }

// refused checks the type and the words of an error.
func refused[E error](t testing.TB, err error, words string) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %T %v, want a %T that says %q", err, err, typed, words)
	}
	return typed
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

// second returns the error of a call with two results.
func second[T any](_ T, err error) error { return err }

// growStack makes the goroutine's stack grow, and so move, unless it already has.
func growStack(depth int) byte {
	var pad [1024]byte
	pad[depth%len(pad)] = byte(depth)
	if depth > 0 {
		pad[0] = growStack(depth - 1)
	}
	return pad[depth*7%len(pad)]
}

// onFreshStack runs f on a goroutine whose stack is small.
func onFreshStack(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}
