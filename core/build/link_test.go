//go:build amd64 || arm64

package build_test

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc"
)

func library(t *testing.T, b *build.Builder, name, src string) *build.Library {
	t.Helper()
	p, err := gosrc.Compile(name+".go", []byte("package p;"+src))
	if err != nil {
		t.Fatal(err)
	}
	return b.Link(name, p)
}

func TestLinkKeepsDataAndErrorsApart(t *testing.T) {
	const src = `import "errors"
		var errOdd = errors.New("MESSAGE")
		var table = [...]string{"MESSAGE", "x"}
		var verdicts = [2]error{nil, errOdd}
		func helper(i int) int { return len(table[i]) }
		func Size(i int) int { return helper(i) }
		func Check(n int) error { return verdicts[n&1] }
		func Length(err error) int {
			switch err {
			case nil:
				return -1
			case errOdd:
				return len(err.Error())
			}
			return -2
		}
		func Unused() int { return 1 }`
	b := build.New()
	f := b.Func("f", core.Int, core.Int, core.Int, core.Int, core.Int, core.Error, core.Error, core.Error)
	own := f.Sentinel("ErrOwn", "own")
	f.String("shifts the data")
	short, long := library(t, b, "short", strings.ReplaceAll(src, "MESSAGE", "odd")), library(t, b, "long", strings.ReplaceAll(src, "MESSAGE", "not even"))
	call := func(l *build.Library, name string, arg build.Value) build.Value { return l.Call(f, name, arg)[0] }
	odd, uneven := call(short, "Check", f.Int(1)), call(long, "Check", f.Int(3))
	f.Return(call(short, "Size", f.Int(0)), call(long, "Size", f.Int(0)),
		call(short, "Length", odd), call(long, "Length", uneven), call(long, "Length", own), odd, uneven, f.Sentinel("errOdd", "odd"))
	gives(t, b, nil, 3, 8, 3, 8, 1<<64-2, 2, 3, 2)

	p, _ := b.Program()
	if p.Func("short.Size") < 0 || p.Func("short.Unused") >= 0 {
		t.Errorf("want only the functions that are called, and got\n%v", p)
	}
	if parsed, err := core.Parse("linked.core", []byte(p.String())); err != nil || parsed.Hash() != p.Hash() {
		t.Errorf("the text does not read back: %v", err)
	}
}

func TestLinkedTrapHasItsOwnPosition(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.Int)
	f.At(core.Position{File: "query.sql", Line: 7})
	f.Return(library(t, b, "ratio", "\nfunc Of(x, y int) int { return x / y }").Call(f, "Of", f.Int(1), f.Int(0))...)
	_, err := run(t, b)
	trap, ok := errors.AsType[*core.Trap](err)
	if !ok || len(trap.Stack) != 2 || trap.Stack[0].File != "ratio.go" || trap.Stack[0].Line != 2 || trap.Stack[1].Line != 7 {
		t.Errorf("got %#v", err)
	}
}

type chain struct {
	Weight int32
	Next   *chain
}

func TestLibrariesShareRecordsWithGo(t *testing.T) {
	const record = "type chain struct { Weight int32; Next *chain }\n"
	b := build.New()
	f := b.Func("f", core.I32)
	maker := library(t, b, "maker", record+"func Push(c *chain, w int32) *chain { return &chain{w, c} }")
	adder := library(t, b, "adder", record+`func Sum(c *chain) (n int32) {
		add := func(w int32) { n += w }
		for ; c != nil; c = c.Next { add(c.Weight) }
		return n
	}`)
	last := f.New(build.TypeFor[chain](b))
	f.Store(f.FieldNamed(last, "Weight"), f.IntOf(core.I32, 40))
	f.Return(adder.Call(f, "Sum", maker.Call(f, "Push", last, f.IntOf(core.I32, 2))...)...)
	if params := adder.Params("Sum"); len(params) != 1 || !params[0].Equal(last.Type()) {
		t.Errorf("the parameters are %v", params)
	}
	gives(t, b, nil, 42)
}

func TestLibrariesKeepTheirDynamicTypes(t *testing.T) {
	const src = `type shape interface{ area() int }
		type square struct{ FIELDS int }
		func (s square) area() int { return s.side * SCALE }
		func pick(n int) shape { if n > 0 { return square{side: n} }; return nil }
		func Area(n int) int { return pick(n).area() }`
	b := build.New()
	f := b.Func("f", core.Int, core.Int)
	one := library(t, b, "one", strings.NewReplacer("FIELDS", "side", "SCALE", "2").Replace(src))
	two := library(t, b, "two", strings.NewReplacer("FIELDS", "pad, side", "SCALE", "3").Replace(src))
	f.Return(one.Call(f, "Area", f.Int(5))[0], two.Call(f, "Area", f.Int(5))[0])
	gives(t, b, nil, 10, 15)
}

func TestMisuseOfLibraries(t *testing.T) {
	for want, mistake := range map[string]func(*build.Builder, *build.Func, *build.Library){
		"the library lib has no function Thrice": func(_ *build.Builder, f *build.Func, l *build.Library) { l.Call(f, "Thrice") },
		"f64 as argument 1 of lib.Twice":         func(_ *build.Builder, f *build.Func, l *build.Library) { l.Call(f, "Twice", f.Float(1)) },
		"not linked into this program": func(_ *build.Builder, f *build.Func, _ *build.Library) {
			library(t, build.New(), "other", "func F() {}").Call(f, "F")
		},
		"program": func(b *build.Builder, f *build.Func, _ *build.Library) { b.Link("none", nil).Call(f, "F") },
	} {
		b := build.New()
		mistake(b, b.Func("f"), library(t, b, "lib", "func Twice(n int) int { return 2 * n }"))
		if _, err := b.Program(); !errors.As(err, new(*core.CompileError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTypeOfHasGoLayout(t *testing.T) {
	type inner struct {
		Flag bool
		Z    complex64
	}
	type row struct {
		ID      uint16
		Name    string
		Pair    [2]inner
		Rows    []row
		Head    *chain
		Index   map[string]any
		Reader  io.Reader
		Failure error
		Last    int8
	}
	b := build.New()
	got, want := build.TypeFor[row](b), reflect.TypeFor[row]()
	if b.Err() != nil || got.Size() != int64(want.Size()) || got != build.TypeFor[[]row](b).Elem() || got != got.Field(3).Type.Elem() {
		t.Fatalf("got %v of %d bytes, and the error %v", got, got.Size(), b.Err())
	}
	var types []string
	for i := range want.NumField() {
		types = append(types, got.Field(i).Type.String())
		if field := want.Field(i); got.Field(i).Name != field.Name || got.Offset(i) != int64(field.Offset) {
			t.Errorf("%s is at %d, and Go has %s at %d", got.Field(i).Name, got.Offset(i), field.Name, field.Offset)
		}
	}
	if !slices.Equal(types, []string{"u16", "string", "[2]inner", "[]row", "*chain", `opaque "map[string]any"`, `interface "Reader"`, `interface "error"`, "i8"}) {
		t.Errorf("the fields have the types %q", types)
	}

	type endless []endless
	build.TypeFor[endless](b)
	if b.Err() == nil || !strings.Contains(b.Err().Error(), "refers to itself") {
		t.Errorf("got the error %v", b.Err())
	}
}

func TestStoredTextWithNamesakesStillOpens(t *testing.T) {
	p, err := core.Parse("old.core", []byte(`core 1
func f(x int, x%2 int) -> int {
	y = call f%2(x, x%2)
	return y
}
func f%2(x int, x%2 int) -> int {
	y = sub x, x%2
	return y
}`))
	if err != nil {
		t.Fatal(err)
	}
	b := build.New()
	f := b.Func("f", core.Int)
	f.Return(b.Link("old", p).Call(f, "f", f.Int(5), f.Int(3))...)
	gives(t, b, nil, 2)
}
