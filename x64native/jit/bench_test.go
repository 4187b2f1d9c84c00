//go:build amd64 || arm64

package jit_test

import (
	"testing"

	"github.com/residua/residua/x64native/jit"
)

// These are for profiling; gates/bench compares calls with the peers'.

func benchmarkCall[In, Out any](b *testing.B, src string, in In, options ...jit.Option) {
	f := must(jit.Bind[In, Out](must(jit.Compile(parse(b, src), "F", options...))(b)))(b)
	for b.Loop() {
		f.Call(background, in)
	}
}

func BenchmarkCall(b *testing.B) {
	b.Run("words", func(b *testing.B) {
		benchmarkCall[struct{ a, b int }, int](b, "func F(a, b int) int { return a + b }", struct{ a, b int }{1, 2})
	})
	b.Run("narrow", func(b *testing.B) {
		benchmarkCall[struct{ a, b int32 }, int32](b, "func F(a, b int32) int32 { return a + b }", struct{ a, b int32 }{1, 2})
	})
	b.Run("float", func(b *testing.B) {
		benchmarkCall[float64, float64](b, "func F(x float64) float64 { return x / 3 }", 1)
	})
	b.Run("loop", func(b *testing.B) {
		benchmarkCall[[]int, int](b, "func F(s []int) (n int) { for _, x := range s { n += x }; return n }", []int{1})
	})
	b.Run("narrow loop", func(b *testing.B) {
		benchmarkCall[struct{ a, b int32 }, int32](b, "func F(a, b int32) int32 { for b > 0 { a, b = a*a, b>>1 }; return a }", struct{ a, b int32 }{3, 1})
	})
	b.Run("view", func(b *testing.B) { benchmarkCall[string, string](b, "func F(s string) string { return s[1:] }", "ab") })
	b.Run("recursion", func(b *testing.B) {
		benchmarkCall[int, int](b, "func F(n int) int { if n < 2 { return n }; return F(n-1) + F(n-2) }", 1)
	})
	b.Run("dynamic", func(b *testing.B) {
		u := must(jit.Compile(parse(b, programs), "At"))(b)
		for s := []int{1}; b.Loop(); {
			u.Call(background, s, 0)
		}
	})
}

// BenchmarkStatic measures what a call pays for having static values.
func BenchmarkStatic(b *testing.B) {
	code := make([]int, 100)
	b.Run("may share", func(b *testing.B) {
		benchmarkCall[[]int, int](b, "func F(code, mem []int) int { mem[0]++; return code[0] }", []int{1}, jit.Static("code", code))
	})
	b.Run("cannot share", func(b *testing.B) {
		benchmarkCall[[]int32, int](b, "func F(code []int, mem []int32) int { mem[0]++; return code[0] }", []int32{1}, jit.Static("code", code))
	})
	const src = "type VM struct{ code, mem []int }; func F(vm *VM) int { vm.mem[0]++; return vm.code[0] }"
	type vm struct{ code, mem []int }
	b.Run("empty field", func(b *testing.B) { benchmarkCall[*vm, int](b, src, &vm{nil, []int{1}}, jit.Static("vm.code", code)) })
	b.Run("equal field", func(b *testing.B) { benchmarkCall[*vm, int](b, src, &vm{code, []int{1}}, jit.Static("vm.code", code)) })
}

func BenchmarkCompile(b *testing.B) {
	prog := parse(b, recursions)
	for b.Loop() {
		must(jit.Compile(prog, "Temporaries"))(b)
	}
}

func BenchmarkHost(b *testing.B) {
	const src = `type Q struct { Table string; Row int32; Weight float64 }
func lookup(q Q) int
func F(n int) (sum int) { for i := range n { sum += lookup(Q{"t", int32(i), 1}) }; return sum }`
	type query struct {
		Table  string
		Row    int32
		Weight float64
	}
	grant := jit.Grant("lookup", func(q query) int { return len(q.Table) + int(q.Row) })
	for name, option := range map[string]jit.Option{"default": nil, "interpreter": jit.Interpret()} {
		f := must(jit.Bind[int, int](must(jit.Compile(parse(b, src), "F", grant, option))(b)))(b)
		b.Run(name, func(b *testing.B) { f.Call(background, b.N) })
	}
}
