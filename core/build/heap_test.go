//go:build amd64 || arm64

package build_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

func gives(t *testing.T, b *build.Builder, args []uint64, want ...uint64) {
	t.Helper()
	if got, err := run(t, b, args...); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and the error %v, want %v", got, err, want)
	}
}

func TestAppendAndConcat(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.Bool, core.Int)
	bytes := f.Append(f.Alloc(core.U8, f.Int(0), f.Int(1)), f.IntOf(core.U8, 'a'), f.IntOf(core.U8, 'b'))
	bytes = f.AppendAll(bytes, f.String("cd"))
	f.Return(f.Equal(f.Concat(bytes, f.String("!")), f.String("abcd!")), f.Len(f.AppendAll(bytes, bytes)))
	gives(t, b, nil, 1, 8)
}

func TestAtomics(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.Int, core.Int, core.Bool, core.Int)
	cell := f.New(core.Int)
	f.AtomicStore(cell, f.Int(2))
	f.Return(f.AtomicAdd(cell, f.Int(3)), f.AtomicSwap(cell, f.Int(6)), f.AtomicCas(cell, f.Int(6), f.Int(9)), f.AtomicLoad(cell))
	gives(t, b, nil, 5, 5, 1, 9)
}

func TestExtern(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.Int)
	f.Return(f.Load(f.Extern(b.Extern("limit", core.RefTo(core.Int)))))
	if _, err := run(t, b); !errors.Is(err, heap.ErrUnbound) {
		t.Errorf("got the error %v", err)
	}
	p, _ := b.Program()
	checked, _ := core.Check(p)
	limit, results := new(42), make([]uint64, 1)
	env := &interp.Env{Bindings: heap.Bindings{Externs: map[string]reflect.Value{"limit": reflect.ValueOf(&limit).Elem()}}}
	if err := interp.New(checked).Run(env, 0, nil, results); err != nil || results[0] != 42 {
		t.Errorf("got %v and the error %v", results, err)
	}
}

func TestMethodGoesByTheTypeThatIsHeld(t *testing.T) {
	shape, square, line := core.InterfaceNamed("Shape"), build.Concrete{Name: "square", Type: core.Int}, build.Concrete{Name: "line", Type: core.Int}
	b := build.New()
	f := b.Func("f", core.Int)
	area, which := b.Method(shape, "Area", []*core.Type{core.Int}, core.Int), f.Param("which", core.Int)
	shapes := f.Append(f.Zero(core.SliceOf(shape)), f.Box(shape, square, f.Int(3)), f.Box(shape, line, f.Int(3)), f.Zero(shape))
	f.Return(f.CallMethod(area, f.LoadAt(shapes, which), f.Int(100))...)
	for _, c := range []build.Concrete{square, line} {
		m := b.Func(c.Name+".Area", core.Int)
		side, plus := m.Param("side", core.Int), m.Param("plus", core.Int)
		if c == square {
			side = m.Mul(side, side)
		}
		m.Return(m.Add(side, plus))
		area.Implement(c, m)
	}
	gives(t, b, []uint64{0}, 109)
	gives(t, b, []uint64{1}, 103)
	if _, err := run(t, b, 2); !errors.Is(err, op.NilRef) {
		t.Errorf("got the error %v", err)
	}
}

func TestClosuresShareWhatTheyCapture(t *testing.T) {
	b := build.New()
	f, add := b.Func("f", core.Int, core.Bool), b.Func("add", core.Int)
	total, step := add.Param("total", core.RefTo(core.Int)), add.Param("step", core.Int)
	add.Store(total, add.Add(add.Load(total), add.Mul(step, add.Param("times", core.Int))))
	add.Return(add.Load(total))

	call, cell := b.Method(core.InterfaceNamed("func(int) int"), "call", []*core.Type{core.Int}, core.Int), f.New(core.Int)
	ones, tens := f.Closure(call, add, cell, f.Int(1)), f.Closure(call, add, cell, f.Int(10))
	f.CallMethod(call, ones, f.Int(2))
	f.Return(f.CallMethod(call, tens, f.Int(3))[0], f.EqualAny(f.Assert(core.Any, ones), f.Assert(core.Any, tens)))
	gives(t, b, nil, 32, 0)
}

func TestMisuseOfTheHeap(t *testing.T) {
	number := build.Concrete{Name: "number", Type: core.Int}
	for words, misuse := range map[string]func(*build.Builder, *build.Func){
		"needs an interface": func(_ *build.Builder, f *build.Func) { f.Is(f.Int(1), number) },
		"is both": func(_ *build.Builder, f *build.Func) {
			f.Unbox(f.Box(core.Any, number, f.Int(1)), build.Concrete{Name: "number", Type: core.F64})
		},
		"two implementations": func(b *build.Builder, f *build.Func) {
			m := b.Method(core.Any, "M", nil)
			m.Implement(number, f)
			m.Implement(number, b.Func("g"))
		},
		"the method is nil":  func(_ *build.Builder, f *build.Func) { f.CallMethod(nil, f.Zero(core.Any)) },
		"was not declared":   func(_ *build.Builder, f *build.Func) { f.Extern(build.New().Extern("x", core.Int)) },
		"extern x has a nil": func(b *build.Builder, _ *build.Func) { b.Extern("x", nil) },
	} {
		b := build.New()
		misuse(b, b.Func("f"))
		if _, err := b.Program(); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got the error %v, want one that says %q", err, words)
		}
	}
}
