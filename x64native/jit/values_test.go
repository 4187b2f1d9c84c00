//go:build amd64 || arm64

package jit_test

import (
	"errors"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
)

const shapes = `
import "errors"

type Point struct { X int8; Y float32; Name string }
type Event struct { Tags []string; Next *Event; At [2]Point; seen map[string]int; Extra any }

var ErrEmpty = errors.New("nothing there")

func Narrow(a int8, b uint16, c int32, d float32, e bool, f uint64, g float64, h int16) (int16, float64, uint64, bool, float32, int32, uint16, int8) {
	return h, g, f, !e, d, c, b, a
}
func Swap(p Point, a [3]uint8) ([3]uint8, Point) { p.X, a[0] = -p.X, a[2]; return a, p }
func Last(e *Event) (*Event, string) {
	for e.Next != nil { e = e.Next }
	e.At[1].X++
	return e, e.Tags[len(e.Tags)-1]
}
func Same(e Event) Event { return e }
func Sum(rows [][]float64) (sum float64) {
	for _, row := range rows { for _, x := range row { sum += x } }
	return sum
}
func Cut(s []int, from int) []int { return s[from:] }
func First(s []int, otherwise error) (int, error) {
	if otherwise != nil && otherwise != ErrEmpty { return -1, otherwise }
	if len(s) == 0 { return 0, ErrEmpty }
	return s[0], nil
}
func Nothing() {}
`

type point struct {
	X    int8
	Y    float32
	Name string
}

type event struct {
	Tags  []string
	Next  *event
	At    [2]point
	Seen  map[string]int
	Extra any
}

func TestScalarsOfEveryWidth(t *testing.T) {
	onEngines(t, func(e engine) {
		u := e.compile(shapes, "Narrow")
		e.returns(u, list(-128, 65535.0, int64(-5), 0.1, true, uint8(7), int64(1<<53), -2),
			int16(-2), float64(1<<53), uint64(7), false, float32(0.1), int32(-5), uint16(65535), int8(-128))
		type celsius float32
		type in struct {
			a int8
			b uint16
			c int32
			d celsius
			e bool
			f uint64
			g float64
			h int16
		}
		type out struct {
			H int16
			G float64
			F uint64
			E bool
			D float32
			C int32
			B uint16
			A int8
		}
		f := must(jit.Bind[in, out](u))(e)
		e.equal(must(f.Call(background, in{-1, 2, -3, 4, false, math.MaxUint64, 6, -7}))(e), out{-7, 6, math.MaxUint64, true, 4, -3, 2, -1})
	})
}

func TestWrongArgumentsNameTheirParameter(t *testing.T) {
	e := engine{t, nil}
	narrow, last := e.compile(shapes, "Narrow"), e.compile(shapes, "Last")
	for i, wrong := range list(128, -1, 1.5, math.Pi, 1, math.NaN(), int64(1<<53+1), "7") {
		args := list(0, 0, 0, 0, false, 0, 0, 0)
		args[i] = wrong
		refused[*jit.ArgumentError](t, second(narrow.Call(background, args...)), "Narrow: parameter "+string(rune('a'+i))+": cannot use")
	}
	refused[*jit.ArgumentError](t, second(last.Call(background)), "parameters are (e *Event), but the call has 0")
	refused[*jit.ArgumentError](t, second(last.Call(background, event{})), "parameter e: cannot use jit_test.event as *Event")
	type other struct {
		Tags  [][]byte
		Next  *other
		At    [2]point
		Seen  map[string]int
		Extra any
	}
	refused[*jit.ArgumentError](t, second(last.Call(background, &other{})), "at .Tags, cannot use [][]uint8 as []string")
	refused[*jit.ArgumentError](t, second(jit.Bind[int, int](narrow)), "int is no struct with a field for each")
	refused[*jit.ArgumentError](t, second(jit.Bind[*event, struct{ a, b string }](last)), "result 1: cannot use string as *Event")
	refused[*jit.ArgumentError](t, second(last.Call(background, nil)), "refers to itself")
	is(t, second(jit.Compile(parse(t, shapes), "Missing")), jit.ErrNoEntry)
	refused[*core.CompileError](t, second(jit.Compile(nil, "F", jit.Cached(jit.NewCache(1)))), "no program")
}

func TestAggregatesAndPointers(t *testing.T) {
	onEngines(t, func(e engine) {
		e.returns(e.compile(shapes, "Nothing"), nil)
		swap := e.compile(shapes, "Swap")
		e.returns(swap, list(point{1, 2, "p"}, [3]uint8{1, 2, 3}), [3]uint8{3, 2, 3}, point{-1, 2, "p"})
		unnamed := must(swap.Call(background, list(1, 2, "p"), list(1, 2, 3)))(e)[1]
		e.equal(reflect.ValueOf(unnamed).Convert(reflect.TypeFor[point]()).Interface(), point{-1, 2, "p"})
		e.returns(e.compile(shapes, "Sum"), list([][]float64{{1, 2}, nil, {4}}), 7.0)

		tail := &event{Tags: []string{"a", "b"}}
		got := must(e.compile(shapes, "Last").Call(background, &event{Next: tail}))(e)
		if got[0] != tail || got[1] != "b" || tail.At[1].X != 1 {
			e.Errorf("got %v, and the tail is %v", got, tail)
		}
		whole := event{Tags: []string{"x"}, Next: tail, Seen: map[string]int{"k": 1}, Extra: 2.5}
		e.equal(must(must(jit.Bind[event, event](e.compile(shapes, "Same")))(e).Call(background, whole))(e), whole)
	})
}

func TestReturnedViews(t *testing.T) {
	onEngines(t, func(e engine) {
		type in struct {
			s    []int
			from int
		}
		cut, s := must(jit.Bind[in, []int](e.compile(shapes, "Cut")))(e), []int{1, 2, 3, 4}
		if got := must(cut.Call(background, in{s[:3], 1}))(e); &got[0] != &s[1] || len(got) != 2 || cap(got) != 3 {
			e.Errorf("%v with capacity %d is not part of the argument", got, cap(got))
		}
		e.equal(must(cut.Call(background, in{s, 4}))(e), []int{})
		e.equal(must(cut.Call(background, in{}))(e), []int(nil))

		table := e.compile(`core 1
data row [2]int = {1, 2}
data rows [2][]int = {&row+0:2:2, &row+8:1:1}
func Table() -> [][]int {
	all: [][]int = data rows
	return all
}`, "Table")
		must(table.Call(background))(e)[0].([][]int)[0][0] = 99
		e.returns(table, nil, [][]int{{1, 2}, {2}})
	})
}

func TestErrorValues(t *testing.T) {
	errEmpty := errors.New("nothing there")
	onEngines(t, func(e engine) {
		u := e.compile(shapes, "First")
		e.returns(u, list([]int{5}, nil), 5, nil)
		e.returns(e.compile(shapes, "First", jit.Error("ErrEmpty", errEmpty)), list([]int{5}, errEmpty), 5, nil)
		got := must(u.Call(background, nil, nil))(e)[1].(error)
		is(e, got, errEmpty)
		e.equal(refused[*jit.Sentinel](e, got, "nothing there").Name, "ErrEmpty")
		e.equal(errors.Is(got, io.EOF), false)
		e.equal(must(u.Call(background, nil, io.EOF))(e)[1] == io.EOF, true)

		own := errors.New("another text")
		e.equal(must(e.compile(shapes, "First", jit.Error("ErrEmpty", own)).Call(background, nil, nil))(e)[1] == own, true)
	})
}

const sums = `core 1
type option = sum{none, some {i8, string}}
func Same(o option, n int) -> int, option {
	return n, o
}`

func TestSums(t *testing.T) {
	onEngines(t, func(e engine) {
		type payload = struct {
			F0 int8
			F1 string
		}
		u := e.compile(sums, "Same")
		e.returns(u, list(jit.Variant{Name: "some", Payload: list(-1, "x")}, 1), 1, jit.Variant{Index: 1, Name: "some", Payload: payload{-1, "x"}})
		e.returns(u, list(jit.Variant{}, 1), 1, jit.Variant{Name: "none", Payload: struct{}{}})
		refused[*jit.ArgumentError](e, second(u.Call(background, jit.Variant{Index: 2}, 1)), "no variant 2")

		type option struct {
			Tag  int
			None struct{}
			Some payload
		}
		type in struct {
			o option
			n int
		}
		type out struct {
			N int
			O option
		}
		f := must(jit.Bind[in, out](u))(e)
		e.equal(must(f.Call(background, in{option{Tag: 1, Some: payload{3, "y"}}, 2}))(e), out{2, option{Tag: 1, Some: payload{3, "y"}}})
		e.equal(must(f.Call(background, in{option{Some: payload{3, "y"}}, 2}))(e), out{N: 2})
		refused[*jit.ArgumentError](e, second(f.Call(background, in{o: option{Tag: -1}})), "no variant -1")
		e.returns(e.compile(sums, "Same", jit.Static("o", jit.Variant{Index: 1, Payload: list(4, "z")})), list(1),
			1, jit.Variant{Index: 1, Name: "some", Payload: payload{4, "z"}})
	})
}

func TestManyWords(t *testing.T) {
	onEngines(t, func(e engine) {
		u := e.compile(`func Reverse(a [100]int32) (r [100]int32) { for i, x := range a { r[99-i] = x }; return r }`, "Reverse")
		var in, want [100]int32
		for i := range in {
			in[i], want[99-i] = int32(-i), int32(-i)
		}
		e.equal(must(must(jit.Bind[[100]int32, [100]int32](u))(e).Call(background, in))(e), want)
	})
}

func TestStatic(t *testing.T) {
	const src = `
type Node struct { Value int; Next *Node }
type VM struct { code []int; acc int; cache map[int]int }
func Run(vm *VM, scale int) int { for _, x := range vm.code { vm.acc += x * scale }; return vm.acc }
func Walk(n *Node, steps int) int { for range steps { n = n.Next }; return n.Value }
func Inside(all []Node, one *Node) bool { return &all[1] == one }
type Both struct { All []Node; One *Node }
func Within(b Both) bool { return Inside(b.All, b.One) }
type Big struct { n int; table [5000]byte }
func Lookup(b *Big) byte { return b.table[b.n] }
func Name(names []string, i int) string { return names[i] }
func Spare(s []int) int { return s[:cap(s)][2] }`
	type node struct {
		value int
		next  *node
	}
	type vm struct {
		Code  []int
		acc   int
		Cache map[int]int
	}
	onEngines(t, func(e engine) {
		code := []int{1, 2, 3}
		u := e.compile(src, "Run", jit.Static("vm.code", code), jit.Static("scale", 10))
		code[0] = 100
		e.equal(u.Signature().String(), "Run(vm *VM) int")
		e.returns(u, list(&vm{acc: 1}), 61)

		ring := []node{{value: 1}, {value: 2}}
		ring[0].next, ring[1].next = &ring[1], &ring[0]
		e.returns(e.compile(src, "Walk", jit.Static("n", &ring[0])), list(7), 2)
		e.returns(e.compile(src, "Within", jit.Static("b", list(ring, &ring[1]))), nil, true)
		e.returns(e.compile(src, "Spare", jit.Static("s", code[:1])), nil, 3)
		e.returns(e.compile(src, "Lookup", jit.Static("b.table", [5000]byte{4999: 9})), list(&struct {
			n     int
			table [5000]byte
		}{n: 4999}), byte(9))

		// Equal values have one identity, wherever their strings lie and whatever room they have to spare.
		text := "abcab"
		shared := e.compile(src, "Name", jit.Static("names", []string{text, text[:2], text[3:], text[5:]}))
		apart := e.compile(src, "Name", jit.Static("names", append(make([]string, 0, 9), "abcab", "ab", strings.Clone("ab"), "")))
		e.equal(shared.Info().Identity, apart.Info().Identity)
		e.returns(shared, list(2), "ab")
	})
	refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, src), "Run", jit.Static("vm.code", "text"))), "static vm.code: cannot use string as []int")
	refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, src), "Run", jit.Static("cod", 1))), "cod")
	refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, src), "Run", jit.Static("scale", 1), jit.Static("scale", 2))), "scale")
}

func TestKeysAloneSpecialize(t *testing.T) {
	const src = `
var code = []byte{1, 2, 1, 0}
func Run(x int) int {
	pc := 0
	//residua:key pc
	for {
		switch pc++; code[pc-1] {
		case 0: return x
		case 1: x++
		case 2: x *= 7
		}
	}
}`
	var stages jit.Stages
	e := engine{t, nil}
	e.returns(e.compile(src, "Run", jit.Trace(&stages)), list(1), 15)
	if text := stages.Core.String(); strings.Contains(text, "load") {
		t.Errorf("the guest program is still read:\n%s", text)
	}
	dynamic := strings.Replace(src, "Run(x int) int {", "Constant(i int) byte { return code[i] }\nfunc Run(code []byte, x int) int {", 1)
	e.returns(e.compile(dynamic, "Run"), list([]byte{2, 1, 0}, 1), 8)
}

func TestStaticsThatOverlap(t *testing.T) {
	e, s := engine{t, nil}, []int{1, 2}
	a, b := jit.Static("a", s), jit.Static("b", s[1:])
	e.returns(e.compile("func F(a, b []int) int { return a[0] + b[0] }", "F", a, b), nil, 3)
	for _, src := range []string{"func F(a, b []int) int { a[1] = 5; return b[0] }", "func F(a, b []int) bool { return &a[1] == &b[0] }"} {
		refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, src), "F", a, b)), "static b: it overlaps static a")
	}
}

func TestStandardErrorsAreThemselves(t *testing.T) {
	onEngines(t, func(e engine) {
		u := e.compile(`import "io"; func F(err error) (bool, error) { return err == io.EOF, io.ErrUnexpectedEOF }`, "F")
		for err, want := range map[error]bool{io.EOF: true, errors.New("EOF"): false} {
			got := must(u.Call(background, err))(e)
			e.equal(list(got[0], got[1] == io.ErrUnexpectedEOF), list(want, true))
		}
	})
}

func TestFrame(t *testing.T) {
	const src = `func F(n int16, x float64, s string, ok bool, xs []uint8, err error) (int16, float32, string, bool, error) {
	return n + int16(len(xs)), float32(x), s[1:], !ok, err
}`
	onEngines(t, func(e engine) {
		f := e.compile(src, "F").NewFrame()
		refused[*jit.ArgumentError](e, f.Call(background), "parameter n: it has not been set")
		refused[*jit.ArgumentError](e, second(f.Int(0)), "did not return")
		set := func() {
			f.SetUint(0, 5)
			f.SetInt(1, 3)
			f.SetString(2, "abc")
			f.SetBool(3, false)
			jit.Set(f, 4, []byte{1, 2})
			jit.Set(f, 5, io.EOF)
		}
		set()
		for range 2 {
			is(e, f.Call(background), nil)
			e.equal(list(must(f.Int(0))(e), must(f.Uint(0))(e), must(f.Float(1))(e), must(jit.Get[string](f, 2))(e), must(f.Bool(3))(e)),
				list(int64(7), uint64(7), 3.0, "bc", true))
			is(e, must(jit.Get[error](f, 4))(e), io.EOF)
		}
		refused[*jit.ArgumentError](e, second(f.Int(2)), "result 3: cannot use this string as i64")
		refused[*jit.ArgumentError](e, second(f.Int(9)), "index 9")
		f.SetFloat(0, 0.5)
		for range 2 {
			refused[*jit.ArgumentError](e, f.Call(background), "parameter n: cannot use this f64 as i16")
		}
		set()
		f.SetInt(-1, 0)
		refused[*jit.ArgumentError](e, f.Call(background), "index -1")
		is(e, f.Call(background), nil)
	})
}
