//go:build linux && amd64 && !residua_portable

package runner_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/runner"
)

// A shape is a type in Go and in Core text.
type shape struct {
	goType reflect.Type
	text   string
}

var scalars = []shape{
	{reflect.TypeFor[bool](), "bool"}, {reflect.TypeFor[int8](), "i8"}, {reflect.TypeFor[uint8](), "u8"},
	{reflect.TypeFor[int16](), "i16"}, {reflect.TypeFor[uint16](), "u16"}, {reflect.TypeFor[int32](), "i32"},
	{reflect.TypeFor[uint32](), "u32"}, {reflect.TypeFor[int](), "int"}, {reflect.TypeFor[float32](), "f32"},
	{reflect.TypeFor[float64](), "f64"}, {reflect.TypeFor[string](), "string"}, {reflect.TypeFor[[]byte](), "[]u8"},
}

func randomShape(r *rand.Rand, depth int) shape {
	choice := r.IntN(6)
	switch {
	case depth > 0 && choice == 0:
		elem, n := randomShape(r, depth-1), r.IntN(3)
		return shape{reflect.ArrayOf(n, elem.goType), fmt.Sprintf("[%d]%s", n, elem.text)}
	case depth > 0 && choice == 1:
		var fields []reflect.StructField
		var texts []string
		for i := range 1 + r.IntN(4) {
			field := randomShape(r, depth-1)
			fields, texts = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: field.goType}), append(texts, field.text)
		}
		return shape{reflect.StructOf(fields), "{" + strings.Join(texts, ", ") + "}"}
	}
	return scalars[r.IntN(len(scalars))]
}

// TestDirectCallsOfRandomSignatures passes values to a Go function that returns them in the opposite order.
func TestDirectCallsOfRandomSignatures(t *testing.T) {
	r, bytes := rand.New(rand.NewPCG(5, 6)), escape(new([64]byte))
	for range 300 {
		var in []reflect.Type
		var types, params, names, results []string
		for i := range 1 + r.IntN(12) {
			s := randomShape(r, 2)
			in, types = append(in, s.goType), append(types, s.text)
			params, names, results = append(params, fmt.Sprint("a", i, " ", s.text)), append(names, fmt.Sprint("a", i)), append(results, fmt.Sprint("r", i))
		}
		out, outTypes, n := slices.Clone(in), slices.Clone(types), len(in)
		slices.Reverse(out)
		slices.Reverse(outTypes)
		takesContext, fails := r.IntN(2) == 0, r.IntN(2) == 0
		if takesContext {
			in = slices.Insert(in, 0, reflect.TypeFor[context.Context]())
		}
		if fails {
			out = append(out, reflect.TypeFor[error]())
		}
		ctx := t.Context()
		function := reflect.MakeFunc(reflect.FuncOf(in, out, false), func(args []reflect.Value) []reflect.Value {
			if takesContext && args[0].Interface() != ctx {
				t.Errorf("the context is %v", args[0])
			}
			deepen(100)
			values := slices.Clone(args[len(args)-n:])
			slices.Reverse(values)
			if fails {
				values = append(values, reflect.Zero(out[n]))
			}
			return values
		})
		join := func(list []string) string { return strings.Join(list, ", ") }
		back := slices.Clone(results)
		slices.Reverse(back)
		text := fmt.Sprintf("host turn(%s) -> %s\nfunc F(%s) -> %s {\n%s = host turn(%s)\nreturn %s\n}",
			join(types), join(outTypes), join(params), join(types), join(results), join(names), join(back))
		host := must(core.Parse("f.core", []byte(text))).Hosts[0]
		var args []uint64
		for _, param := range host.Params {
			for _, w := range param.AppendWords(nil) {
				switch {
				case w.Of != nil:
					args = append(args, word(&bytes[r.IntN(8)]))
				case w.InView:
					args = append(args, 7)
				case w.Kind.IsFloat() && w.Kind.Bits() == 32:
					args = append(args, uint64(math.Float32bits(r.Float32())))
				case w.Kind == core.Bool.Kind():
					args = append(args, r.Uint64N(2))
				default:
					args = append(args, w.Kind.Wrap(r.Uint64()))
				}
			}
		}
		if len(args) < 16 && machine.Function(function.Interface(), machine.Signature{Params: host.Params, Results: host.Results}) == nil {
			t.Errorf("%v is not called directly", function.Type())
		}
		got, s := make([]uint64, len(args)+2), runner.State{Context: ctx}
		err := natively(text, runner.Links{Funcs: []any{function.Interface()}}, 0, "F")[0].Call(&s, args, got)
		if err != nil || !slices.Equal(got[:len(args)], args) {
			t.Fatalf("%v\nsent %x\n got %x, %v", function.Type(), args, got, err)
		}
	}
	runtime.KeepAlive(bytes)
}

type counter interface {
	Add(n int) int
	scale(x float64) float64
	unused()
}

type tally struct{ n int }

func (t *tally) Add(n int) int           { t.n += n; return t.n }
func (t *tally) scale(x float64) float64 { return x * float64(t.n) }

func (*tally) unused() {}

func TestMethodThatTheLinkerLeftOut(t *testing.T) {
	const text = "method unused(interface \"C\")\nfunc F(c interface \"C\") {\nhost unused(c)\nreturn\n}"
	c := escape(new(counter(new(tally))))
	entry := natively(text, runner.Links{Bindings: heap.Bindings{Types: map[string]reflect.Type{"C": reflect.TypeFor[counter]()}}}, 0, "F")[0]
	err := entry.Call(&runner.State{Context: t.Context()}, (*[2]uint64)(unsafe.Pointer(c))[:], make([]uint64, 2))
	if !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestMethodsValuesErrorsAndPanics(t *testing.T) {
	const text = `type C = interface "C"
extern c C
extern f opaque "F"
method Add(C, int) -> int
method scale(C, f64) -> f64
apply apply(opaque "F", f64) -> int
host check(int)
func F(n int) -> int {
	c = extern c
	f = extern f
	sum = host Add(c, n)
	x = host scale(c, 0.5)
	y = host apply(f, x)
	host check(y)
	return y
}`
	errOdd, offset := errors.New("odd"), 100
	c, f := counter(new(tally)), func(x float64) int { return int(x) + offset }
	(*escape(&c)).scale(0) // or the linker would leave it out
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	entry := natively(text, runner.Links{
		Bindings: heap.Bindings{
			Types:   map[string]reflect.Type{"C": reflect.TypeOf(&c).Elem(), "F": reflect.TypeOf(f)},
			Externs: map[string]reflect.Value{"c": reflect.ValueOf(&c).Elem(), "f": reflect.ValueOf(&f).Elem()},
		},
		Funcs: []any{3: func(y int) error {
			if y == 104 {
				panic(y)
			}
			return [...]error{nil, errOdd}[y%2]
		}},
		Cancels: true,
	}, 0, "F")[0]
	call := func() (outcome any) {
		defer func() {
			if caught := recover(); caught != nil {
				outcome = caught
			}
		}()
		results := make([]uint64, 2)
		if err := entry.Call(&runner.State{Context: ctx}, []uint64{2}, results); err != nil {
			return err
		}
		return results[0]
	}
	got := []any{call(), call(), call(), call(), call(), call()}
	cancel()
	got = append(got, call())
	if want := []any{errOdd, uint64(102), errOdd, 104, errOdd, uint64(106), context.Canceled}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The later calls of a run skip tests that the first has made. They must still see the stack move, and the context end.
func TestManyCallsInOneRun(t *testing.T) {
	const text = `host step(f64, int) -> int
host half(int) -> f64
func F(n int) -> int {
	jump loop(0)
loop(i int):
	x = host half(i)
	j = host step(x, i)
	more = lt j, n
	branch more, loop(j), done
done:
	return j
}`
	const calls, cancelAt = 200, 150
	ending, cancel := context.WithCancel(t.Context())
	defer cancel()
	var ctx context.Context
	var made int
	step := func(x float64, i int) int {
		made++
		switch {
		case x != float64(i)/2:
			t.Errorf("call %d got %v", i, x)
		case i%40 == 5:
			deepen(50 * i)
		case i%40 == 25:
			runtime.GC() // It shrinks the stack.
		case i == cancelAt && ctx == ending:
			cancel()
		}
		return i + 1
	}
	entry := natively(text, runner.Links{Funcs: []any{step, func(i int) float64 { return float64(i) / 2 }}, Cancels: true}, 0, "F")[0]
	for _, c := range []struct {
		ctx  context.Context
		made int
		err  error
	}{{context.Background(), calls, nil}, {t.Context(), calls, nil}, {ending, cancelAt + 1, context.Canceled}} {
		ctx, made = c.ctx, 0
		results := make([]uint64, 2)
		err := entry.Call(&runner.State{Context: ctx}, []uint64{calls}, results)
		if err != c.err || made != c.made || err == nil && results[0] != calls {
			t.Errorf("%v: got %d and %v after %d calls", ctx, results[0], err, made)
		}
	}
}

// A mover moves the goroutine's stack in some of its calls.
type mover struct{ calls int }

func (m *mover) Add(a, b, c, d, e int) (int, int) {
	m.calls++
	deepen(m.calls % 7 / 6 * 20 * m.calls)
	return a - b + c, d * e
}

func TestEachShortPathSeesTheStackMove(t *testing.T) {
	const text = `extern m interface "M"
extern f opaque "F"
method Add(interface "M", int, int, int, int, int) -> int, int
apply apply(opaque "F", int, int, int, int, int) -> int, int
host less(f64, f32) -> f32
func F(n int) -> int {
	m = extern m
	f = extern f
	jump loop(0, 0)
loop(i int, sum int):
	a, b = host Add(m, i, 1, 2, 3, 4)
	c, d = host apply(f, a, b, sum, 5, 6)
	x = host less(7.5, 0.5)
	e: int = convert x
	cd = add c, d
	next = add cd, e
	j = add i, 1
	more = lt j, n
	branch more, loop(j, next), done
done:
	return next
}`
	type adder interface {
		Add(a, b, c, d, e int) (int, int)
	}
	const n = 60
	m := adder(new(mover))
	f := m.Add
	less := func(x float64, y float32) float32 {
		m.Add(0, 0, 0, 0, 0)
		return float32(x) - y
	}
	entry := natively(text, runner.Links{Funcs: []any{2: less}, Bindings: heap.Bindings{
		Types:   map[string]reflect.Type{"M": reflect.TypeOf(&m).Elem(), "F": reflect.TypeOf(f)},
		Externs: map[string]reflect.Value{"m": reflect.ValueOf(&m).Elem(), "f": reflect.ValueOf(&f).Elem()},
	}}, 0, "F")[0]
	results, done := make([]uint64, 2), make(chan error)
	go func() { done <- entry.Call(&runner.State{Context: context.Background()}, []uint64{n}, results) }()
	if err, want := <-done, uint64(n*(n-1)/2+n*(1-12+30+7)); err != nil || results[0] != want {
		t.Errorf("got %d and %v, want %d", results[0], err, want)
	}
}
