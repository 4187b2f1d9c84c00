package build_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

func TestControl(t *testing.T) {
	want := uint64(0)
outer:
	for i := range uint64(9) {
		for j := uint64(0); ; j++ {
			switch j {
			case 1, 3:
				continue
			case 6:
				continue outer
			default:
				want = want*5 + j
			}
			if j > i || i > 6 && j == 4 {
				break
			}
		}
		want += 1000
	}

	b := build.New()
	f := b.Func("f", core.Int)
	sum := f.Var("sum", f.Int(0))
	f.Range(f.Int(9), func(i build.Value) {
		outer, j := f.Loop(), f.Var("j", f.Int(0))
		f.For(nil, func() { f.Set(j, f.Add(f.Get(j), f.Int(1))) }, func() {
			f.Switch(f.Get(j),
				build.Clause{Values: []int64{1, 3}, Body: f.Continue},
				build.Default(func() { f.Set(sum, f.Add(f.Mul(f.Get(sum), f.Int(5)), f.Get(j))) }),
				build.When(6, func() { f.Goto(outer.Next) }),
			)
			f.If(f.OrElse(f.Gt(f.Get(j), i), func() build.Value {
				return f.AndThen(f.Gt(i, f.Int(6)), func() build.Value { return f.Eq(f.Get(j), f.Int(4)) })
			}), f.Break)
		})
		f.Set(sum, f.Add(f.Get(sum), f.Int(1000)))
	})
	f.Return(f.Get(sum))
	if got, err := run(t, b); err != nil || got[0] != want {
		t.Errorf("got %v, %v, want %d", got, err, want)
	}
}

func TestLeavingAConditionalMidway(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.Int)
	x := f.Var("x", f.Int(0))
	f.Forever(func() {
		f.Set(x, f.Choose(f.Lt(f.Get(x), f.Int(3)), func() build.Value { return f.Add(f.Get(x), f.Int(1)) }, func() build.Value {
			f.Break()
			return f.Int(9)
		}))
		f.If(f.Gt(f.Get(x), f.Int(5)), f.Break)
	})
	f.Return(f.Get(x))
	if got, err := run(t, b); err != nil || got[0] != 3 {
		t.Errorf("got %v, %v, want 3", got, err)
	}
}

func TestDataAndSums(t *testing.T) {
	b := build.New()
	option := core.SumOf(core.Field{Name: "none", Type: core.Unit}, core.Field{Name: "some", Type: core.I16})
	f, find := b.Func("f", core.I16, core.Error), b.Func("find", option)
	word := find.Param("word", core.String)
	words, numbers := find.Strings([]string{"", "one", "two"}), build.Table(find, []int16{0, -1, -2})
	find.Range(find.Len(words), func(i build.Value) {
		find.If(find.Equal(find.LoadAt(words, i), word), func() { find.Return(find.Inject(option, 1, find.LoadAt(numbers, i))) })
	})
	find.Return(find.Zero(option))
	f.Case(f.Call(find, f.String("two"))[0], nil, func(n build.Value) { f.Return(n, f.Sentinel("ErrTwo", "two")) })
	f.Panic("not found")
	if got, err := run(t, b); err != nil || int64(got[0]) != -2 || got[1] != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestKeysAndNames(t *testing.T) {
	b := build.New()
	f := b.Func("f")
	pc, fixed := f.Var("pc", f.Int(0)), f.Var("fixed", f.Int(7))
	f.Forever(func() {
		f.Set(pc, f.Add(f.Get(pc), f.Int(1)))
		f.Key(f.Loop().Header, "pc", pc)
		f.Key(f.Loop().Header, "fixed", fixed)
	})
	p, err := b.Program()
	if want := "b1(pc%2 int):\n\tkey pc%2 as pc\n\tkey fixed as fixed\n"; err != nil || !strings.Contains(p.String(), want) {
		t.Errorf("got %v and\n%v\nwant in it\n%s", err, p, want)
	}
}

func TestErrors(t *testing.T) {
	for want, mistake := range map[string]func(b *build.Builder, f *build.Func){
		"add needs operands of one type, not int and f64": func(_ *build.Builder, f *build.Func) { f.Add(f.Int(1), f.Float(1)) },
		"cannot assign bool to the variable x":            func(_ *build.Builder, f *build.Func) { f.Set(f.Var("x", f.Int(0)), f.Bool(true)) },
		"the constant 256 does not fit u8":                func(_ *build.Builder, f *build.Func) { f.IntOf(core.U8, 256) },
		"branch needs bool as operand 1, not int":         func(_ *build.Builder, f *build.Func) { f.If(f.Int(1), nil) },
		"pair has no field z": func(_ *build.Builder, f *build.Func) {
			pair := f.Scratch(core.RecordOf("pair", core.Field{Name: "x", Type: core.Int}))
			f.Store(f.FieldNamed(pair, "x"), f.ExtractNamed(f.Load(pair), "z"))
		},
		"outside a loop":            func(_ *build.Builder, f *build.Func) { f.Break() },
		"never started":             func(_ *build.Builder, f *build.Func) { f.Goto(f.NewBlock()) },
		"missing return":            func(*build.Builder, *build.Func) {},
		"a value of g is used in f": func(b *build.Builder, f *build.Func) { f.Return(b.Func("g").Int(1)) },
		"has the case 1 twice": func(_ *build.Builder, f *build.Func) {
			f.Switch(f.Int(0), build.When(1, nil), build.When(1, nil))
		},
		"f has two parameters named n": func(_ *build.Builder, f *build.Func) {
			for _, name := range []string{"_", "", "n", "_", "", "n"} {
				f.Param(name, core.Int)
			}
		},
		"core.SliceOf(T)": func(_ *build.Builder, f *build.Func) {
			f.StoreAt(f.Param("xs", core.SpanOf(core.Int)), f.Int(0), f.Int(1))
		},
		"find needs bytes to search": func(_ *build.Builder, f *build.Func) { f.Find(f.String("a"), f.Int(1)) },
		"is not computed on every path": func(_ *build.Builder, f *build.Func) {
			var v build.Value
			f.If(f.Param("c", core.Bool), func() { v = f.Int(1) })
			f.Return(v)
		},
	} {
		b := build.New()
		f := b.Func("f", core.Int)
		f.At(core.Position{File: "rule.txt", Line: 3, Col: 9})
		mistake(b, f)
		var got *core.CompileError
		if _, err := b.Program(); !errors.As(err, &got) || got.Pos.String() != "rule.txt:3:9" || !strings.Contains(got.Msg, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestErrorWithoutPosition(t *testing.T) {
	b := build.New()
	f := b.Func("f")
	f.Sqrt(f.Int(4))
	f.Neg(f.Bool(true))
	if err := b.Err(); err == nil || !strings.Contains(err.Error(), "build_test.go:") || !strings.Contains(err.Error(), "sqrt") {
		t.Errorf("got %v, want the first error, at its call", err)
	}
}

func TestMistakesPointAtTheirCalls(t *testing.T) {
	here := func() int {
		_, _, line, _ := runtime.Caller(1)
		return line
	}
	for want, mistake := range map[string]func(b *build.Builder, f *build.Func) (line int){
		"there are two functions named f": func(b *build.Builder, _ *build.Func) int {
			b.Func("f")
			return here() - 1
		},
		"half is used here, but is not computed on every path": func(_ *build.Builder, f *build.Func) int {
			var half build.Value
			n := f.Param("n", core.Int)
			f.If(f.Gt(n, f.Int(0)), func() {
				half = f.Name("half", f.Div(n, f.Int(2)))
				f.If(f.Gt(half, f.Int(9)), func() { f.Return(half) })
			})
			f.Return(f.Neg(half))
			return here() - 1
		},
		"a value of type int is used here": func(_ *build.Builder, f *build.Func) int {
			var last build.Value
			f.Range(f.Int(3), func(i build.Value) { last = f.Neg(i) })
			f.Return(last)
			return here() - 1
		},
	} {
		b := build.New()
		line := mistake(b, b.Func("f", core.Int))
		_, err := b.Program()
		if got, ok := errors.AsType[*core.CompileError](err); !ok || got.Pos.Line != line || !strings.Contains(got.Msg, want) {
			t.Errorf("got %v, want %s at line %d", err, want, line)
		}
	}
}

// TestAnyCalls makes random calls, finishing the program part of the way through. None may panic.
func TestAnyCalls(t *testing.T) {
	for seed := range uint64(4000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		b := build.New()
		f := b.Func("f")
		pool := []any{
			f, b.Func("g"), f.Param("n", core.Int), f.Param("c", core.Bool), f.Param("s", core.SliceOf(core.U8)), f.NewBlock(), f.Var("x", f.Int(1)),
			core.Int, core.String, core.RefTo(nil), new(core.Type), core.RefTo(core.Bool), 1, -1, uint64(1), "Sin", op.Load, op.Op(rng.IntN(100)),
			b.Host("h", nil), func() {}, f.Break, func() build.Value { return f.Bool(true) }, func(build.Value) {},
		}
		pick := func(want reflect.Type) reflect.Value {
			fitting := slices.DeleteFunc(slices.Clone(pool), func(x any) bool { return reflect.TypeOf(x) != want })
			if len(fitting) == 0 || rng.IntN(12) == 0 {
				return reflect.Zero(want)
			}
			return reflect.ValueOf(fitting[rng.IntN(len(fitting))])
		}
		for range 6 {
			receiver := reflect.ValueOf([]any{f, f, f, b}[rng.IntN(4)])
			method := receiver.Method(rng.IntN(receiver.NumMethod()))
			var args []reflect.Value
			for param := range method.Type().Ins() {
				if method.Type().IsVariadic() && len(args) == method.Type().NumIn()-1 {
					param = param.Elem()
				}
				args = append(args, pick(param))
			}
			for _, result := range method.Call(args) {
				pool = append(pool, result.Interface())
			}
		}
		if _, err := b.Program(); err != nil && !errors.As(err, new(*core.CompileError)) {
			t.Fatalf("seed %d: %T: %v", seed, err, err)
		}
	}
}
