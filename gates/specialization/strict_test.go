//go:build amd64 || arm64

package specialization

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/jit"
)

// arrays loads two elements, the first for nothing, through a helper with an effect
// and two without: one whose control is static and one whose control is not.
const arrays = `core 1
type mode = sum{plain, shifted i64}
func run(setting {i64, mode}, xs span[const f64], i i64) -> f64, i64 effects(bounds) {
	first = extract setting, 0
	how = extract setting, 1
	dead = call at(xs, first)
	moved = call shift(how, i)
	j = call clamp(moved)
	x = load xs, j
	n = len xs
	positive = gt x, 0.0
	branch positive, done(x), done(0.0)
done(y f64):
	return y, n
}
func at(xs span[const f64], i i64) -> f64 effects(bounds) {
	x = load xs, i
	return x
}
func shift(how mode, i i64) -> i64 effects() {
	case how, plain, shifted
plain:
	return i
shifted:
	by = payload how, shifted
	j = call plus(i, by)
	return j
}
func plus(a i64, b i64) -> i64 effects() {
	c = add a, b
	return c
}
func clamp(i i64) -> i64 effects() {
	large = gt i, 5
	branch large, most, same
most:
	return 5
same:
	return i
}`

func parse(t *testing.T, text string) *core.Checked {
	t.Helper()
	p, err := core.Parse("strict.core", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	return checked
}

func strictly(c *core.Checked, budget *specialize.Budget, static ...specialize.Static) (*specialize.Result, error) {
	v, err := specialize.Validate(c, specialize.Request{Entries: []string{"run"}, Static: static, Policy: specialize.Strict, Budget: budget})
	if err != nil {
		return nil, err
	}
	return v.Run()
}

// specializeArrays specializes arrays to a dead load of element 1 and a shift by 2.
func specializeArrays(t *testing.T, budget *specialize.Budget) (*specialize.Result, error) {
	c := parse(t, arrays)
	setting, _ := specialize.TypeOf(c.Program, "run", "setting")
	value := specialize.Aggregate(setting, specialize.Scalar(core.I64, 1), specialize.Variant(setting.Field(1).Type, 1, specialize.Scalar(core.I64, 2)))
	return strictly(c, budget, specialize.Static{Path: "setting", Value: value})
}

// outcome describes a call's results, or its trap with the lines that led there.
func outcome(t *testing.T, p *core.Program, entry string, args ...any) string {
	t.Helper()
	unit, err := jit.Compile(p, entry, jit.Interpret())
	if err != nil {
		t.Fatal(err)
	}
	defer unit.Close()
	results, err := unit.Call(context.Background(), args...)
	if trap, ok := errors.AsType[*core.Trap](err); ok {
		return fmt.Sprint(trap.Code.String(), " at ", trap.Pos.Line)
	} else if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(results...)
}

func TestLoadsKeepTheirBoundsEffectAndOrder(t *testing.T) {
	result, err := specializeArrays(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	source := parse(t, arrays+`
func fixed(xs span[const f64], i i64) -> f64, i64 {
	how: mode = inject 2, shifted
	setting = make 1, how
	tailcall run(setting, xs, i)
}`)
	seen := map[string]bool{}
	for n := range 8 {
		for _, i := range []int64{math.MinInt64, -3, -2, 0, 1, 3, 9, math.MaxInt64} {
			xs := []float64{1.5, -2, 3, math.Inf(1), 5, 6, 7}[:n]
			got, want := outcome(t, result.Residual.Program, "run", xs, i), outcome(t, source.Program, "fixed", xs, i)
			seen[want] = true
			if got != want {
				t.Errorf("run(%v, %d) = %s, want %s", xs, i, got, want)
			}
		}
	}
	if !seen["bounds at 17"] || !seen["bounds at 9"] || !seen["3 7"] {
		t.Errorf("the inputs miss a trap or a result: %v", seen)
	}
}

func TestOnlyPureHelpersUnderStaticControlUnfold(t *testing.T) {
	result, err := specializeArrays(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range result.Residual.Program.Funcs {
		name, _, _ := strings.Cut(f.Name, ".")
		got = append(got, fmt.Sprint(name, len(f.Params()), f.Effects == op.Bounds.Effect(), f.InferEffects))
	}
	if want := "[run2 true false at1 true false clamp1 false false]"; fmt.Sprint(got) != want {
		t.Errorf("the functions, with their parameters and effects, are %v, want %s", got, want)
	}
}

func TestAdmission(t *testing.T) {
	recursion := func(n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("func f%d(x i64) {\n more = gt x, 0\n branch more, again, on\nagain:\n less = sub x, 1\n tailcall f%[1]d(less)\non:\n tailcall f%d(x)\n}\n", i, i+1)
		}
		return text + fmt.Sprintf("func f%d(x i64) {\n return\n}\nfunc run(x i64) {\n tailcall f0(x)\n}", n)
	}
	loops := func(name string, n int, last string) string {
		text := "func " + name + "(x i64) {\n jump l0\n"
		for i := range n {
			text += fmt.Sprintf("l%d:\n more%[1]d = gt x, 0\n branch more%[1]d, l%[1]d, l%d\n", i, i+1)
		}
		return text + fmt.Sprintf("l%d:\n %s\n}\n", n, last)
	}
	array := specialize.Elements(core.SpanOf(core.F64), make([]byte, 8))
	for name, test := range map[string]struct {
		text   string
		static specialize.Value
		want   error
	}{
		"two recursive components":   {text: recursion(2)},
		"three recursive components": {text: recursion(3), want: specialize.ErrRecursion},
		"two loops":                  {text: loops("run", 2, "return")},
		"three loops":                {text: loops("run", 3, "return"), want: specialize.ErrRecursion},
		"loops in two functions":     {text: loops("run", 2, "tailcall g(x)") + loops("g", 1, "return"), want: specialize.ErrRecursion},
		"a loop and two recursions":  {text: recursion(2)[:strings.Index(recursion(2), "func run")] + loops("run", 1, "tailcall f0(x)"), want: specialize.ErrRecursion},
		"loops within one recursion": {text: loops("run", 3, "tailcall run(x)")},
		"a switch":                   {text: "func run(x i64) {\n switch x, 1: a, default: b\na:\n return\nb:\n return\n}", want: specialize.ErrOperation},
		"a raised bounds trap":       {text: "func run() {\n raise bounds\n}", want: specialize.ErrOperation},
		"an unreachable misfit":      {text: "func run() {\n return\n}\nfunc other(x u8) {\n return\n}"},
		"a static array":             {"func run(x span[const f64]) {\n return\n}", array, specialize.ErrStaticArray},
		"a static array in a tuple": {"func run(x {span[const f64]}) {\n return\n}",
			specialize.Aggregate(core.TupleOf(array.Type()), array), specialize.ErrStaticArray},
		"a mutable array":        {text: "func run(x span[f64]) {\n return\n}", want: specialize.ErrType},
		"an array of integers":   {text: "func run(x span[const i64]) {\n return\n}", want: specialize.ErrType},
		"a narrow type in a sum": {text: "func run(x sum{a, b i32}) {\n return\n}", want: specialize.ErrType},
		"a declared effect":      {text: "func run() effects(overflow) {\n return\n}", want: specialize.ErrEffect},
		"a division":             {text: "func run(x i64) {\n y = div 1, x\n return\n}", want: specialize.ErrEffect},
		"a host call":            {text: "host h()\nfunc run() {\n host h()\n return\n}", want: specialize.ErrEffect},
		"another operation":      {text: "func run(x f64) {\n y = sqrt x\n return\n}", want: specialize.ErrOperation},
	} {
		c := parse(t, "core 1\n"+test.text)
		r := specialize.Request{Entries: []string{"run"}}
		if test.static.Type() != nil {
			r.Static = []specialize.Static{{Path: "x", Value: test.static}}
		}
		_, err := strictly(c, nil, r.Static...)
		if _, typed := errors.AsType[*specialize.AdmissionError](err); !errors.Is(err, test.want) || err != nil && (!typed || !strings.Contains(err.Error(), test.want.Error())) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
		if _, err := specialize.Validate(c, r); err != nil {
			t.Errorf("%s, under the default policy: %v", name, err)
		}
	}
}

// checkBudgets holds a specialization, which uses at least two of everything, to each limit in turn.
func checkBudgets(t *testing.T, run func(*specialize.Budget) (*specialize.Result, error)) {
	t.Helper()
	free, err := run(nil)
	if err != nil {
		t.Fatal(err)
	}
	usage := free.Report.Usage
	if exact, err := run(&usage); err != nil || exact.Report.Usage != usage || exact.Hashes().Residual != free.Hashes().Residual {
		t.Fatalf("the exact usage %v does not give the same result: %v", usage, err)
	}
	for i, used := range usage {
		d := specialize.Dimension(i)
		for limit, want := range map[int64]error{used - 1: d, 0: specialize.ErrBadBudget, specialize.MaxBudget()[d]: nil, specialize.MaxBudget()[d] + 1: specialize.ErrBadBudget} {
			budget := usage
			budget[d] = limit
			if result, err := run(&budget); used < 2 || !errors.Is(err, want) || (result == nil) == (want == nil) {
				t.Errorf("%d of %d %s: got %v, want %v", limit, used, d.String(), err, want)
			}
		}
	}
}

func TestStrictBudgets(t *testing.T) {
	checkBudgets(t, func(b *specialize.Budget) (*specialize.Result, error) { return specializeArrays(t, b) })
}
