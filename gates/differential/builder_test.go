//go:build amd64 || arm64

package differential

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// These tests hold the loops that only the builder can write.

// built returns the program of one function f, after a trip through the text form, and what the optimizer says of its loops on AVX2.
func built(t *testing.T, result *core.Type, body func(f *build.Func) build.Value) (*core.Program, string) {
	b := build.New()
	f := b.Func("f", result)
	f.Return(body(f))
	p, err := b.Program()
	if err == nil {
		p, err = core.Parse("f.core", []byte(p.String()))
	}
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(p)
	var stages pipeline.Stages
	if err == nil {
		_, _, err = pipeline.Compile(checked, []int{0}, pipeline.Options{Target: x64target.AVX2, Stages: &stages})
	}
	if err != nil {
		t.Fatal(err)
	}
	return p, stages.Report.Format(stages.Optimized.Positions)
}

// agreeOnSpans compares every engine on spans of n words, which start at the given words of one buffer.
func agreeOnSpans(t *testing.T, engines []Engine, p *core.Program, words []uint64, n int, starts ...int) {
	t.Helper()
	buffer, _ := binary.Append(nil, binary.LittleEndian, words)
	c := gen.Case{Program: p, Buffers: [][]byte{buffer}}
	for _, start := range starts {
		c.Args = append(c.Args, gen.Arg{Offset: 8 * start, Len: n, Cap: n})
	}
	if err := Compare(c, engines); err != nil {
		t.Fatalf("%d words at %v: %v", n, starts, err)
	}
}

func enginesOf(t *testing.T, p *core.Program) []Engine {
	engines, err := Engines(p)
	if err != nil {
		t.Fatal(err)
	}
	return engines
}

func TestSumHasItsStatedOrder(t *testing.T) {
	p, report := built(t, core.F64, func(f *build.Func) build.Value {
		x, y, sum := f.Param("x", core.SpanOf(core.F64)), f.Param("y", core.SpanOf(core.F64)), f.Sum(core.F64)
		f.Range(f.Len(x), func(i build.Value) { f.AddTerm(sum, i, f.Mul(f.LoadAt(x, i), f.LoadAt(y, i))) })
		return f.Total(sum)
	})
	if !strings.Contains(report, "loop: vectorized") {
		t.Errorf("the report is %s", report)
	}
	unit, err := jit.Compile(p, "f")
	if err != nil {
		t.Fatal(err)
	}
	defer unit.Close()
	random, engines := rand.New(rand.NewPCG(1, 0)), enginesOf(t, p)
	for _, n := range []int{0, 1, 7, 31, 32, 33, 100, 1003} {
		x, words := make([]float64, 2*n), make([]uint64, 2*n+1)
		for i := range x {
			x[i] = math.Ldexp(random.NormFloat64(), random.IntN(20))
			words[i] = math.Float64bits(x[i])
		}
		partials := make([]float64, 32)
		for i := range n {
			partials[i%32] += float64(x[i] * x[n+i])
		}
		for ; len(partials) > 1; partials = partials[:len(partials)/2] {
			for k, upper := range partials[len(partials)/2:] {
				partials[k] += upper
			}
		}
		if got, err := unit.Call(t.Context(), x[:n], x[n:]); err != nil || got[0] != partials[0] {
			t.Errorf("%d terms give %v, %v, want %v", n, got, err, partials[0])
		}
		agreeOnSpans(t, engines, p, words, n, 0, n)
	}
}

func TestAssumeApart(t *testing.T) {
	const outputs, inputs, n = 5, 4, 50
	program := func(assume func(f *build.Func, views []build.Value)) (*core.Program, string) {
		return built(t, core.I64, func(f *build.Func) build.Value {
			var views []build.Value
			for i := range outputs + inputs {
				views = append(views, f.Param("", core.ViewOf(op.Span, core.I64, i < outputs)))
			}
			assume(f, views)
			f.Range(f.Len(views[0]), func(i build.Value) {
				for k, out := range views[:outputs] {
					f.StoreAt(out, i, f.Add(f.LoadAt(views[outputs+k%inputs], i), f.LoadAt(views[outputs], f.Int(0))))
				}
			})
			return f.LoadAt(views[outputs], f.Int(0))
		})
	}
	for name, test := range map[string]struct {
		assume     func(f *build.Func, views []build.Value)
		vectorized bool
	}{
		"all":  {func(f *build.Func, views []build.Value) { f.AssumeApart(views...) }, true},
		"some": {func(f *build.Func, views []build.Value) { f.AssumeApart(views[0], views[outputs]) }, false},
		"on one path": {func(f *build.Func, views []build.Value) {
			f.If(f.Gt(f.Len(views[0]), f.Int(n)), func() { f.AssumeApart(views...) })
		}, false},
		"the opposite": {func(f *build.Func, views []build.Value) {
			f.If(f.Apart(views[1], views[outputs]), func() { f.Panic("apart") })
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			p, report := program(test.assume)
			if strings.Contains(report, "loop: vectorized") != test.vectorized {
				t.Errorf("the report is %s", report)
			}
			words, engines := make([]uint64, n*(outputs+inputs+1)), enginesOf(t, p)
			var starts []int
			for i := range words {
				words[i] = uint64(i * i)
				if i%n == 0 && len(starts) < outputs+inputs {
					starts = append(starts, i)
				}
			}
			agreeOnSpans(t, engines, p, words, n, starts...)
			for moved := range starts {
				for _, onto := range []int{1, outputs} {
					overlapping := slices.Clone(starts)
					overlapping[moved] = starts[onto] - 3
					agreeOnSpans(t, engines, p, words, n, overlapping...)
				}
			}
		})
	}
}

func TestCheckedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, elem := range []*core.Type{core.I64, core.U64} {
		for name, term := range map[string]func(f *build.Func, x, y build.Value) build.Value{
			"product": (*build.Func).MulChecked,
			"scaled":  func(f *build.Func, x, _ build.Value) build.Value { return f.MulChecked(x, f.IntOf(elem, 1000)) },
			"sum":     nil,
		} {
			p, report := built(t, elem, func(f *build.Func) build.Value {
				out, x, y := f.Param("out", core.ViewOf(op.Span, elem, true)), f.Param("x", core.SpanOf(elem)), f.Param("y", core.SpanOf(elem))
				sum := f.Var("sum", f.Zero(elem))
				f.Range(f.Len(out), func(i build.Value) {
					if term == nil {
						f.Set(sum, f.AddChecked(f.Get(sum), f.LoadAt(x, i)))
					} else {
						f.StoreAt(out, i, term(f, f.LoadAt(x, i), f.LoadAt(y, i)))
					}
				})
				return f.Get(sum)
			})
			if !strings.Contains(report, "loop: vectorized") {
				t.Errorf("%s of %v: the report is %s", name, elem, report)
			}
			const n = 24
			engines, words := enginesOf(t, p), make([]uint64, 3*n)
			for range 200 {
				for i := range words {
					words[i] = random.Uint64N(1 << 20)
				}
				// One pair has a product near a limit, or halves that are near theirs.
				at, bits := random.IntN(n), random.IntN(65)
				for i, width := range []int{bits, max(61+random.IntN(5)-bits, 0)} {
					x := uint64(1)<<width - 2 + random.Uint64N(4) + random.Uint64N(2)*(random.Uint64()>>(64-min(width, 64)))
					words[n+i*n+at] = x * (1 - 2*random.Uint64N(2))
				}
				agreeOnSpans(t, engines, p, words, n, 0, n, 2*n)
			}
		}
	}
}

// TestLongConjunction has AVX-512 compare under a mask many times in a row, each time with a load that nothing else uses.
func TestLongConjunction(t *testing.T) {
	const terms, n = 20, 100
	p, _ := built(t, core.I64, func(f *build.Func) build.Value {
		x, count := f.Param("x", core.SpanOf(core.I64)), f.Var("count", f.Int(0))
		f.Range(f.Sub(f.Len(x), f.Int(terms)), func(i build.Value) {
			all, bound := f.Bool(true), f.LoadAt(x, i)
			for k := range int64(terms) {
				bound = f.Add(bound, f.Xor(bound, f.Int(k+1))) // which keeps the terms in a chain
				all = f.And(all, f.Gt(f.LoadAt(x, f.Add(i, f.Int(k))), bound))
			}
			f.If(all, func() { f.Set(count, f.Add(f.Get(count), f.Int(5))) })
		})
		return f.Get(count)
	})
	checked, err := core.Check(p)
	if err == nil {
		_, _, err = pipeline.Compile(checked, []int{0}, pipeline.Options{Target: x64target.AVX512})
	}
	if err != nil {
		t.Fatal(err)
	}
	agreeOnSpans(t, enginesOf(t, p), p, make([]uint64, n), n, 0)
}

// TestFilterThatAppends has a sparse loop leave for Go, which moves the slice that it stores to, between the tests of one block.
func TestFilterThatAppends(t *testing.T) {
	p, report := built(t, core.I64, func(f *build.Func) build.Value {
		x, kept, hash := f.Param("x", core.SpanOf(core.I64)), f.Var("kept", f.Zero(core.SliceOf(core.I64))), f.Var("hash", f.Int(0))
		f.Range(f.Len(x), func(i build.Value) {
			f.If(f.Lt(f.LoadAt(x, i), f.Int(30)), func() { f.Set(kept, f.Append(f.Get(kept), i)) })
		})
		f.Range(f.Len(f.Get(kept)), func(i build.Value) { f.Set(hash, f.Add(f.Mul(f.Get(hash), f.Int(31)), f.LoadAt(f.Get(kept), i))) })
		return f.Get(hash)
	})
	if !strings.Contains(report, "vectorized: the filter") {
		t.Errorf("the report is %s", report)
	}
	unit, err := jit.Compile(p, "f")
	if err != nil {
		t.Fatal(err)
	}
	defer unit.Close()
	random, x, want := rand.New(rand.NewPCG(1, 0)), make([]int64, 100_003), int64(0)
	for i := range x {
		x[i] = random.Int64N(100)
		if x[i] < 30 {
			want = want*31 + int64(i)
		}
	}
	if got, err := unit.Call(t.Context(), x); err != nil || got[0] != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
