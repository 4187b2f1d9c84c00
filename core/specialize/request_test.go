package specialize_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
)

const twoEntries = `core 1
record config {scale int, table []u8}
func run(c *config, n int) -> int {
	scale_ref = field c, scale
	scale = load scale_ref
	product = mul scale, n
	return product
}
func other(n int, flag bool) -> int {
	return n
}`

func number(n int) specialize.Value { return specialize.Scalar(core.Int, uint64(n)) }

func TestBadRequestsAreRefused(t *testing.T) {
	c := checked(t, "t.core", twoEntries)
	bytes := core.SliceOf(core.U8)
	short := specialize.Constant(core.Data{Type: bytes, Bytes: []byte{8: 9, 16: 9, 23: 0}, Links: []core.Link{{Target: 1}}},
		core.Data{Type: core.ArrayOf(2, core.U8), Bytes: []byte{1, 2}})
	type statics = []specialize.Static
	for want, r := range map[string]specialize.Request{
		"names no entry":                {Entries: []string{}},
		"no function missing":           {Entries: []string{"missing"}},
		"named twice":                   {Entries: []string{"run", "run"}},
		"no policy 9":                   {Policy: 9},
		`no parameter "m", only (c, n)`: {Static: statics{{Path: "m", Value: number(1)}}},
		`no field "size"`:               {Static: statics{{Path: "c.size", Value: number(1)}}},
		`no field "x"`:                  {Static: statics{{Path: "n.x", Value: number(1)}}},
		"there is no value":             {Static: statics{{Path: "n"}}},
		"of type f64, not int":          {Static: statics{{Path: "n", Value: specialize.Scalar(core.F64, 0)}}},
		"overlaps":                      {Static: statics{{Path: "n", Value: number(1)}, {Path: "n", Value: number(2)}}},
		"does not have the parts":       {Static: statics{{Path: "n", Value: specialize.Aggregate(core.Int)}}},
		"static c.table":                {Static: statics{{Path: "c.table", Value: short}}},
		"static flag":                   {Entries: []string{"other"}, Static: statics{{Path: "flag", Value: specialize.Scalar(core.Bool, 2)}}},
	} {
		if r.Entries == nil {
			r.Entries = []string{"run"}
		}
		_, err := specialize.Validate(c, r)
		if _, ok := errors.AsType[*specialize.RequestError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a request error with %q", err, want)
		}
	}
	if _, err := specialize.Validate(nil, specialize.Request{}); err == nil {
		t.Error("a request for no program was accepted")
	}
}

func TestStaticsBindInEveryEntryThatHasThem(t *testing.T) {
	c := checked(t, "t.core", twoEntries)
	r := specialize.Request{Entries: []string{"other", "run"}, Static: []specialize.Static{{Path: "n", Value: number(6)}, {Path: "c.scale", Value: number(7)}}}
	result, err := run(c, r)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		name, param string
		result      uint64
	}{{"other", "flag", 6}, {"run", "c", 42}} {
		f := result.Residual.Program.Funcs[i]
		if first := f.Blocks[0].Instrs[0]; f.Name != want.name || !slices.Equal(f.ParamNames, []string{want.param}) || first.Op != op.Const || first.Imm != want.result {
			t.Errorf("entry %d is not %v in\n%v", i, want, result.Residual.Program)
		}
	}
	slices.Reverse(r.Static)
	if again, _ := run(c, r); again.Hashes() != result.Hashes() {
		t.Error("the order of the static values changes a hash")
	}
	r.Static[0].Value = number(8)
	if other, _ := run(c, r); other.Hashes().Request == result.Hashes().Request || other.Hashes().Residual == result.Hashes().Residual {
		t.Error("a static value does not change the hashes")
	}
}

const endless = `core 1
func run(step int, n int) -> int {
	jump loop(0, 0)
loop(mode int, i int):
	key mode
	key i
	next = add i, step
	more = lt next, n
	branch more, loop(mode, next), done
done:
	return i
}`

func TestExhaustedBudgetNamesTheKey(t *testing.T) {
	c, budget := checked(t, "t.core", endless), specialize.DefaultBudget()
	budget[specialize.Variants] = 5000
	r := specialize.Request{Entries: []string{"run"}, Static: []specialize.Static{{Path: "step", Value: number(3)}}, Budget: &budget}
	_, err := run(c, r)
	if e, ok := errors.AsType[*specialize.BudgetError](err); !ok || e.Variable != "i" || e.Pos.Line != 3 || !errors.Is(err, specialize.Variants) ||
		!strings.Contains(err.Error(), "more than 5000 variants: i kept changing at t.core:3:2") {
		t.Errorf("got %v", err)
	}
	r.Budget = nil
	result, err := run(c, r)
	if err != nil {
		t.Fatal(err)
	} else if e := result.Report.Overrun; e == nil || e.Limit > 2e6 || !strings.Contains(result.Report.String(), "directives were ignored\n\ti kept changing at t.core:3:2") {
		t.Errorf("without a budget: got %v", result.Report)
	}
	r.IgnoreKeys = true
	if result, err := run(c, r); err != nil || result.Report.Loops[0].Versions != 1 {
		t.Errorf("inference did not generalize: %v, %v", result, err)
	}
}

// A countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestContextStopsTheWork(t *testing.T) {
	for _, polls := range []int{0, 20} {
		r := specialize.Request{
			Entries: []string{"run"}, Static: []specialize.Static{{Path: "step", Value: number(3)}},
			Context: &countdown{context.Background(), polls},
		}
		if _, err := run(checked(t, "t.core", endless), r); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled after %d polls: got %v", polls, err)
		}
	}
}

// A handler that is reached by a tail call reads no opcode itself, and must not be generalized for that.
func TestLongThreadedGuest(t *testing.T) {
	text, err := os.ReadFile("testdata/threaded.core")
	if err != nil {
		t.Fatal(err)
	}
	source, _, _ := strings.Cut(strings.Replace(string(text), "dmj", strings.Repeat("dm", 200)+"j", 1), "---- residual")
	c := checked(t, "t.core", source)
	if result, err := run(c, requestFor(c, source)); err != nil || len(result.Residual.Program.Data) > 0 {
		t.Errorf("the guest remains: %v", err)
	}
}

func TestPositionsKeepTheirCalls(t *testing.T) {
	c := checked(t, "t.core", `core 1
func run(x int, y int) -> int {
	q = call outer(x, y)
	return q
}
func outer(x int, y int) -> int {
	q = call inner(x, y)
	return q
}
func inner(x int, y int) -> int {
	q = div x, y
	return q
}`)
	result, err := run(c, specialize.Request{Entries: []string{"run"}, Static: []specialize.Static{{Path: "x", Value: number(1)}}})
	if err != nil {
		t.Fatal(err)
	}
	p := result.Residual.Program
	var lines []int
	for _, pos := range p.Positions.AppendChain(nil, p.Funcs[0].Blocks[0].Instrs[1].Pos) {
		lines = append(lines, pos.Line)
	}
	if !slices.Equal(lines, []int{11, 7, 3}) {
		t.Errorf("the division is at lines %v in\n%v", lines, p)
	}
}

// Each loop is within its own allowance, but together they are past the ration of work.
func TestTooMuchWorkFallsBackOnInferringNothing(t *testing.T) {
	const loops = 400
	var text strings.Builder
	text.WriteString("core 1\nfunc run(n int) -> int {\n jump l0(0)\n")
	for i := range loops {
		fmt.Fprintf(&text, "l%d(i%[1]d int):\n j%[1]d = add i%[1]d, 1\n more%[1]d = lt j%[1]d, n\n branch more%[1]d, l%[1]d(j%[1]d), l%d(0)\n", i, i+1)
	}
	fmt.Fprintf(&text, "l%d(last int):\n return j0\n}", loops)
	c := checked(t, "t.core", text.String())
	for n, plain := range map[int]bool{10: false, 1000: true} {
		result, err := run(c, specialize.Request{Entries: []string{"run"}, Static: []specialize.Static{{Path: "n", Value: number(n)}}})
		if err != nil {
			t.Fatal(err)
		}
		got := []uint64{0}
		if err := interp.New(result.Residual).Run(new(interp.Env), 0, nil, got); err != nil || got[0] != uint64(n) || result.Report.Plain != plain {
			t.Errorf("n = %d: got %v (error: %v), plain %t", n, got, err, result.Report.Plain)
		}
	}
}
