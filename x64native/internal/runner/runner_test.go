//go:build amd64 || arm64

package runner_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
)

const program = `core 1
record item {small i8, ratio f32, name string}
extern clock interface "Stringer"
extern join opaque "func(...string) string"
host negate(item) -> item
method String(interface "Stringer") -> string
apply join(opaque "func(...string) string", []string) -> string

func Plain(n i8) -> i8, int {
	positive = gt n, 0
	safepoint positive
	before: item = make n, 0.5, "name"
	after = host negate(before)
	small = extract after, small
	name = extract after, name
	length = len name
	return small, length
}
func Managed() -> string {
	clock = extern clock
	text = host String(clock)
	parts: []string = alloc 2, 2
	store parts, 0, text
	store parts, 1, "later"
	f = extern join
	joined = host join(f, parts)
	return joined
}`

type item struct {
	small int8
	ratio float32
	name  string
}

var errZero = errors.New("zero")

func negate(ctx context.Context, x item) (item, error) {
	if x.small == 0 || x.ratio != 0.5 {
		return x, errZero
	}
	return item{-x.small, 1, x.name + "!"}, ctx.Err()
}

// entries returns a function of the program on each engine that can run it.
func entries(t *testing.T, name string) []runner.Entry {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	src, err := core.Parse("a.core", []byte(program))
	check(err)
	checked, err := core.Check(src)
	check(err)
	p := runner.New(checked, []int{src.Func(name)})
	var clock fmt.Stringer = time.Minute
	join := func(parts ...string) string { return strings.Join(parts, " ") }
	linked, err := p.Link(runner.Links{Funcs: []any{negate}, Bindings: heap.Bindings{
		Types:   map[string]reflect.Type{"Stringer": reflect.TypeFor[fmt.Stringer](), "func(...string) string": reflect.TypeOf(join)},
		Externs: map[string]reflect.Value{"clock": reflect.ValueOf(&clock).Elem(), "join": reflect.ValueOf(&join).Elem()},
	}})
	check(err)
	if !wx.Supported || !p.RunsNatively() {
		return []runner.Entry{linked.Interpreted(0)}
	}
	code, err := p.Compile(runner.Options{Target: pipeline.HostTarget()})
	check(err)
	native, err := linked.Native(code, 0)
	check(err)
	return []runner.Entry{linked.Interpreted(0), native}
}

func TestGoFunctionsAreCalledAsTheyAre(t *testing.T) {
	for _, e := range entries(t, "Plain") {
		for n, want := range map[int64]error{3: nil, -3: nil, 0: errZero} {
			s, results := runner.State{Context: context.Background()}, make([]uint64, runner.ResultWords)
			err := e.Call(&s, []uint64{uint64(n)}, results)
			if !errors.Is(err, want) || err == nil && (int64(results[0]) != -n || results[1] != 5) {
				t.Errorf("%d: got %v and the error %v", n, results, err)
			}
			if deoptimized := s.Deoptimized > 0; deoptimized != (e.Machine != nil && n <= 0) {
				t.Errorf("%d: it deoptimized: %v", n, deoptimized)
			}
			s.Scope.Close()
		}
	}
}

func TestResultsLastUntilTheScopeIsClosed(t *testing.T) {
	for _, e := range entries(t, "Managed") {
		s, results := runner.State{Context: context.Background()}, make([]uint64, runner.ResultWords)
		if err := e.Call(&s, nil, results); err != nil {
			t.Fatal(err)
		}
		runtime.GC()
		if got := unsafe.String((*byte)(heap.Pointer(results[0])), results[1]); got != "1m0s later" {
			t.Errorf("got %q", got)
		}
		s.Scope.Close()
	}
}
