//go:build amd64 || arm64

package jit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

type mathArgs struct{ Out, X, Y []float64 }

// mathCalls has each function that lowering can spell out, as source and as a loop in Go.
var mathCalls = []struct {
	call string
	loop func(out, x, y []float64)
}{
	{"Log(x[i])", func(out, x, _ []float64) {
		for i := range out {
			out[i] = math.Log(x[i])
		}
	}},
	{"Log2(x[i])", func(out, x, _ []float64) {
		for i := range out {
			out[i] = math.Log2(x[i])
		}
	}},
	{"Log10(x[i])", func(out, x, _ []float64) {
		for i := range out {
			out[i] = math.Log10(x[i])
		}
	}},
	{"Exp(x[i])", func(out, x, _ []float64) {
		for i := range out {
			out[i] = math.Exp(x[i])
		}
	}},
	{"Sin(x[i])", func(out, x, _ []float64) {
		for i := range out {
			out[i] = math.Sin(x[i])
		}
	}},
	{"Cos(x[i])", func(out, x, _ []float64) {
		for i := range out {
			out[i] = math.Cos(x[i])
		}
	}},
	{"Hypot(x[i], y[i])", func(out, x, y []float64) {
		for i := range out {
			out[i] = math.Hypot(x[i], y[i])
		}
	}},
	{"FMA(x[i], y[i], -x[i])", func(out, x, y []float64) {
		for i := range out {
			out[i] = math.FMA(x[i], y[i], -x[i])
		}
	}},
}

// bindMath compiles a loop of one call. A step of 2 keeps it scalar.
func bindMath(t testing.TB, call string, step int, options ...jit.Option) *jit.Func[mathArgs, struct{}] {
	src := fmt.Sprintf("package p; import \"math\"; func F(out, x, y []float64) { for i := 0; i < len(out); i += %d { out[i] = math.%s } }", step, call)
	prog := must(gosrc.Compile("p.go", []byte(src), "F"))(t)
	return must(jit.Bind[mathArgs, struct{}](must(jit.Compile(prog, "F", options...))(t)))(t)
}

// mathEdges returns the values at which the functions change their ways, with their neighbors and negations.
func mathEdges() (edges []float64) {
	for _, x := range []float64{
		0, 0x1p-1074, 0x1p-1022, 1e-200, 0.5, math.Sqrt2 / 2, 1, math.Sqrt2, math.Pi / 4, math.Pi / 2, math.Pi, 708.4, 1023.5 * math.Ln2,
		709.782712893384, 710, 744.44, 1075.5 * math.Ln2, 1000, 1 << 29, 1 << 31, 1e200, math.MaxFloat64, math.Inf(1), math.NaN(),
	} {
		for _, offset := range []int64{-1, 0, 1} {
			near := math.Float64frombits(math.Float64bits(x) + uint64(offset))
			edges = append(edges, near, -near)
		}
	}
	return edges
}

func mathInputs(n int) (x, y []float64) {
	edges := mathEdges()
	for _, a := range edges {
		x, y = append(x, slices.Repeat([]float64{a}, len(edges))...), append(y, edges...)
	}
	r := rand.New(rand.NewPCG(1, 2))
	random := func() float64 {
		switch r.IntN(4) {
		case 0:
			return math.Float64frombits(r.Uint64())
		case 1:
			return 1600*r.Float64() - 800
		}
		return math.Ldexp(r.NormFloat64(), r.IntN(64)-32)
	}
	for range n {
		x, y = append(x, random()), append(y, random())
	}
	return x, y
}

func TestMathHasGosBits(t *testing.T) {
	native(t)
	x, y := mathInputs(200_000)
	got, want := make([]float64, len(x)), make([]float64, len(x))
	for _, c := range mathCalls {
		c.loop(want, x, y)
		computesNaNs := c.call[0] == 'F' // Their payloads depend on the order of the instruction's operands.
		for _, target := range x64target.Targets()[:pipeline.HostTarget()+1] {
			for step := 1; step <= 2; step++ {
				f := bindMath(t, c.call, step, jit.Target(target))
				clear(got)
				for i := range step {
					must(f.Call(background, mathArgs{got[i:], x[i:], y[i:]}))(t)
				}
				for i := range got {
					if math.Float64bits(got[i]) != math.Float64bits(want[i]) && !(computesNaNs && math.IsNaN(got[i]) && math.IsNaN(want[i])) {
						t.Fatalf("%v, step %d: %s of %x and %x is %#x, want %#x", target, step, c.call, x[i], y[i], math.Float64bits(got[i]), math.Float64bits(want[i]))
					}
				}
			}
		}
	}
}

func TestFMANeedsNoExitFromAVX2Up(t *testing.T) {
	native(t)
	for _, target := range x64target.Targets()[:pipeline.HostTarget()+1] {
		var stages jit.Stages
		bindMath(t, "FMA(x[i], y[i], 1)", 1, jit.Target(target), jit.Trace(&stages))
		exits := slices.ContainsFunc(stages.Artifact.Final.Exits, func(e machineir.ExitCall) bool { return e.Kind == machineir.MathExit })
		if exits != (target == x64target.Baseline) {
			t.Errorf("%v: the exits are %v", target, stages.Artifact.Final.Exits)
		}
	}
}

func BenchmarkMath(b *testing.B) {
	args := mathArgs{make([]float64, 1000), make([]float64, 1000), make([]float64, 1000)}
	for i := range args.X {
		args.X[i], args.Y[i] = 0.5+float64(i)/100, float64(i%7)
	}
	for _, c := range mathCalls {
		name, _, _ := strings.Cut(c.call, "(")
		b.Run(name+"/go", func(b *testing.B) {
			for b.Loop() {
				c.loop(args.Out, args.X, args.Y)
			}
		})
		b.Run(name+"/residua", func(b *testing.B) {
			f := bindMath(b, c.call, 1)
			for b.Loop() {
				must(f.Call(background, args))(b)
			}
		})
	}
}
