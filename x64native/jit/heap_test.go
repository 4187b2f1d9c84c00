//go:build amd64 || arm64

package jit_test

import (
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
)

const heapText = `core 1
type any = interface "any"
type Shape = interface "Shape"
type Scale = opaque "func(int) int"
record square {Side int}
record cell {Name string, Next *cell, Extra any, Tags opaque "map[string]int"}
concrete square square in Shape
concrete square%2 square in any
concrete int int in any
concrete "[]string"%1 []string in any
extern calls *int
extern io.EOF interface "error"
method Area(Shape) -> int
apply scale(Scale, int) -> int
host name(int) -> string, interface "error"
host make() -> *cell

func Push(list *cell, name string) -> *cell {
	fresh: *cell = new
	old = load list
	store fresh, old
	longer = concat name, "!"
	at = field list, Name
	store at, longer
	next = field list, Next
	store next, fresh
	return fresh
}
func Names(n int) -> []string, interface "error" {
	none: []string = zero
	jump loop(none, 0)
loop(names []string, i int):
	full = eq i, n
	branch full, done, more
more:
	s, err = host name(i)
	fine = isnil err
	branch fine, add, failed
add:
	longer = grow names, 1
	store longer, i, s
	j = add i, 1
	jump loop(longer, j)
failed:
	return names, err
done:
	eof = extern io.EOF
	return names, eof
}
func Made() -> string {
	c = host make()
	d = host make()
	at = field c, Name
	s = load at
	return s
}
func Double(x any) -> any {
	isInt = is x, int
	branch isInt, number, other
number:
	n = unbox x, int
	twice = add n, n
	boxed = box twice, int
	return boxed
other:
	words: []string = alloc 1, 1
	list = box words, "[]string"%1
	return list
}
func IsSquare(x any) -> bool {
	yes = is x, square%2
	return yes
}
func Area(s Shape) -> int {
	area = host Area(s)
	return area
}
func Unit() -> Shape {
	one: square = make 1
	s = box one, square
	return s
}
func Private() -> int {
	two: square = make 2
	s = box two, square
	back = unbox s, square
	side = extract back, Side
	return side
}
func Apply(f Scale, n int) -> int {
	counter = extern calls
	count = atomic.add counter, 1
	scaled = host scale(f, n)
	return scaled
}
func Alloc(n int) -> int {
	a: []u8 = alloc n, n
	b: []u8 = alloc n, n
	length = len b
	return length
}`

type (
	shape  interface{ Area() int }
	square struct{ Side int }
	oblong struct{ W, H int }
	cell   struct {
		Name  string
		Next  *cell
		Extra any
		Tags  map[string]int
	}
)

func (s square) Area() int  { return s.Side * s.Side }
func (o *oblong) Area() int { return o.W * o.H }

var shapeTypes = []jit.Option{jit.Type("Shape", reflect.TypeFor[shape]()), jit.Type("square", reflect.TypeFor[square]())}

func TestProgramStoresPointersInArguments(t *testing.T) {
	onEngines(t, func(e engine) {
		type in struct {
			List *cell
			Name string
		}
		push := must(jit.Bind[in, *cell](e.compile(heapText, "Push")))(e)
		head := &cell{Name: "first", Extra: 2.5, Tags: map[string]int{"k": 1}}
		for i := range 3 {
			e.equal(must(push.Call(background, in{head, fmt.Sprint(i)}))(e) == head.Next, true)
			runtime.GC()
		}
		e.equal(list(head.Name, head.Next.Name, *head.Next.Next.Next), list("2!", "1!", cell{Name: "first", Extra: 2.5, Tags: head.Tags}))
	})
}

func TestHostsExchangeAnyValue(t *testing.T) {
	onEngines(t, func(e engine) {
		names := e.compile(heapText, "Names", jit.Grant("name", func(i int) (string, error) {
			if i%400 == 399 {
				runtime.GC()
			}
			if i == 1000 {
				return "", errItem
			}
			return fmt.Sprint("name ", i), nil
		}))
		for n, want := range map[int]error{1000: io.EOF, 1001: errItem} {
			got := must(names.Call(background, n))(e)
			e.equal(list(len(got[0].([]string)), got[1] == want), list(1000, true))
			for i, name := range got[0].([]string) {
				e.equal(name, fmt.Sprint("name ", i))
			}
		}
		made := e.compile(heapText, "Made", jit.Grant("make", func() *cell {
			runtime.GC()
			return &cell{Name: strings.Repeat("x", 3)}
		}))
		e.returns(made, nil, "xxx")
	})
}

func TestInterfaceValuesAreGosOwn(t *testing.T) {
	onEngines(t, func(e engine) {
		double := e.compile(heapText, "Double")
		e.returns(double, list(21), 42)
		e.returns(double, list(int64(21)), []string{""})
		e.equal(must(must(jit.Bind[any, any](double))(e).Call(background, 4))(e), 8)
		frame := double.NewFrame()
		jit.Set[any](frame, 0, 1000)
		is(e, frame.Call(background), nil)
		runtime.GC()
		e.equal(must(jit.Get[any](frame, 0))(e), 2000)

		e.returns(e.compile(heapText, "IsSquare", shapeTypes...), list(square{}), true)
		e.returns(e.compile(heapText, "Unit", shapeTypes...), nil, square{1})
		e.returns(e.compile(heapText, "Private"), nil, 2)
		area := e.compile(heapText, "Area", shapeTypes...)
		e.returns(area, list(&oblong{2, 3}), 6)
		e.equal(must(must(jit.Bind[shape, int](area))(e).Call(background, square{4}))(e), 16)
		is(e, second(area.Call(background, nil)), op.NilRef)
		e.fails(area, "does not implement", oblong{})
		refused[*jit.ArgumentError](e, second(jit.Bind[fmt.Stringer, int](area)), "stands for jit_test.shape")
	})
}

func TestFunctionValuesAndExterns(t *testing.T) {
	onEngines(t, func(e engine) {
		calls := 0
		apply := e.compile(heapText, "Apply", jit.Extern("calls", &calls))
		e.fails(apply, "cannot use string as int", func(string) int { return 0 }, 1)
		e.returns(apply, list(func(n int) int { return n * calls * 10 }, 2), 20)
		is(e, second(apply.Call(background, nil, 1)), op.NilRef)
		e.equal(calls, 2)
	})
}

func TestNamesThatNeedABinding(t *testing.T) {
	type wrongArea interface{ Area() string }
	for _, c := range []struct {
		entry, words string
		options      []jit.Option
	}{
		{"IsSquare", `jit.Type("square"`, nil},
		{"Area", `jit.Type("Shape"`, nil},
		{"Unit", `jit.Type("square"`, shapeTypes[:1]},
		{"Private", `jit.Type("square"`, shapeTypes[:1]},
		{"Unit", "does not implement", []jit.Option{shapeTypes[0], jit.Type("square", reflect.TypeFor[struct{ Side int }]())}},
		{"IsSquare", "cannot use jit_test.oblong", []jit.Option{jit.Type("square", reflect.TypeFor[oblong]())}},
		{"Area", "cannot use string as int", []jit.Option{jit.Type("Shape", reflect.TypeFor[wrongArea]())}},
		{"Area", "has no method Area", []jit.Option{jit.Type("Shape", reflect.TypeFor[error]())}},
		{"Apply", "jit.Extern", nil},
		{"Apply", "cannot use *string", []jit.Option{jit.Extern("calls", new(string))}},
		{"Double", "nil in its copy", []jit.Option{jit.Static("x", 1)}},
	} {
		refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, heapText), c.entry, c.options...)), c.words)
	}
}

func TestCachedUnitsHaveTheirOwnBindings(t *testing.T) {
	e, cache := engine{t, nil}, jit.NewCache(1)
	var first, other int
	for _, calls := range []*int{&first, &other, &first} {
		e.returns(e.compile(heapText, "Apply", jit.Cached(cache), jit.Extern("calls", calls)), list(func(n int) int { return n }, 1), 1)
	}
	e.equal(list(first, other, cache.Stats().Misses), list(2, 1, uint64(1)))
}

func TestHeapLimit(t *testing.T) {
	onEngines(t, func(e engine) {
		limited := e.compile(heapText, "Alloc", jit.HeapLimit(1000))
		for range 2 {
			e.returns(limited, list(500), 500)
		}
		is(e, second(limited.Call(background, 501)), op.BadSize)
		is(e, second(must(jit.Bind[int, int](limited))(e).Call(background, 501)), op.BadSize)
		refused[*core.Trap](e, second(e.compile(heapText, "Alloc").Call(background, 1<<40)), "allocation size")
	})
}

func TestNarrowProfilesRefuseTheHeap(t *testing.T) {
	strict := second(jit.Compile(parse(t, heapText), "Alloc", jit.Static("n", 1), jit.Specializer(specialize.Strict, nil)))
	refused[*specialize.AdmissionError](t, strict, "")
	native(t)
	for _, entry := range []string{"Alloc", "Push"} {
		is(t, second(jit.Compile(parse(t, heapText), entry, jit.Attested(seal.Hash{}))), pipeline.ErrHeap)
	}
}

// More pointers are live than there are root words, so each call of the host pushes some and pops them again.
func TestManyPointersLiveAcrossCalls(t *testing.T) {
	const pointers = 40
	var made, sum strings.Builder
	for i := range pointers {
		fmt.Fprintf(&made, "p%d := fresh(n + %[1]d)\n", i)
		fmt.Fprintf(&sum, " + *p%d", i)
	}
	prog := parse(t, "func fresh(n int) *int\nfunc F(n int) int {\n"+made.String()+"return 0"+sum.String()+"\n}")
	fresh := func(n int) *int {
		runtime.GC()
		return &n
	}
	u := must(jit.Compile(prog, "F", jit.Grants{"fresh": fresh}))(t)
	defer u.Close()
	engine{t, nil}.returns(u, list(1), pointers*(pointers+1)/2)
}

// A wordy is an error of which the translation cannot tell whether it panics for nil.
type wordy struct{ Words []string }

func (w *wordy) Error() (text string) {
	for _, word := range w.Words {
		text += word
	}
	return text
}

type terse struct{ Text string }

func (t *terse) Error() string { return t.Text }

func TestNilPointerInAnErrorIsFormattedAsInGo(t *testing.T) {
	const src = `import "fmt"
		type wordy struct{ Words []string }
		func (w *wordy) Error() (text string) {
			for _, word := range w.Words { text += word }
			return text
		}
		type terse struct{ Text string }
		func (t *terse) Error() string { return t.Text }
		func Own(set bool) string {
			var t *terse
			if set { t = &terse{"c"} }
			list := []error{t, nil}
			return fmt.Errorf("%v %w", list[0], list[0]).Error() + fmt.Sprintf(" %s", list[1])
		}
		func Show(foreign error, set bool) string {
			var w *wordy
			if set { w = &wordy{[]string{"a", "b"}} }
			return fmt.Sprintf("%v %s", error(w), foreign)
		}`
	onEngines(t, func(e engine) {
		unit := e.compile(src, "Show", jit.Entries("Own"), jit.Type("wordy", reflect.TypeFor[wordy]()), jit.Type("terse", reflect.TypeFor[terse]()))
		own := must(unit.Entry("Own"))(e)
		e.returns(own, list(false), "<nil> <nil> %!s(<nil>)")
		e.returns(own, list(true), "c c %!s(<nil>)")
		e.returns(unit, list((*fs.PathError)(nil), false), "<nil> <nil>")
		e.returns(unit, list(io.EOF, true), "ab EOF")
		e.returns(unit, list(nil, true), "ab %!s(<nil>)")
	})
}
