package opt_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/support/goldentest"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/opt"
)

const separator = "-- optimized --\n"

// A testCase is a file of testdata: a program, then the separator and the optimized program. Comments in the first say:
//
//	// run [ARRAY] [ARGS]     both give the same outcome on the array's address and length, then the arguments
//	// endless [ARRAY] [ARGS] the optimized program polls as it runs on and on
//	// brief [ARRAY] [ARGS]   it charges its polls little
//	// pass NAME              only this pass runs, with no clean-up
//	// vectors BYTES          the target has vectors
//	// count OP N             so many of this instruction or transfer are left in blocks that are not cold
type testCase struct {
	input   string
	program *mir.Program
}

func readCase(t *testing.T, file string) (c testCase) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	c.input, _, _ = strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), separator)
	c.program, err = mir.Parse([]byte(c.input))
	if err == nil {
		err = c.program.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// directive returns what follows a word at the start of a comment, or "".
func (c testCase) directive(word string) string {
	_, rest, _ := strings.Cut("\n"+c.input, "\n// "+word+" ")
	argument, _, _ := strings.Cut(rest, "\n")
	return argument
}

// transformed returns what the optimizer, or the one pass that the case names, makes of the program.
func (c testCase) transformed(t *testing.T) *mir.Program {
	bytes, _ := strconv.Atoi(c.directive("vectors"))
	features, pass := mir.Features{VectorBytes: bytes}, c.directive("pass")
	if pass == "" {
		q, _ := optimized(t, c.program, features)
		return q
	}
	q := c.program.Clone()
	if !opt.RunPass(q, pass, features) {
		t.Fatalf("there is no pass %q", pass)
	}
	if err := q.Check(); err != nil {
		t.Fatalf("%v\n%v", err, q)
	}
	return q
}

func TestEachPassHasAFile(t *testing.T) {
	for _, name := range opt.PassNames() {
		c := readCase(t, "testdata/passes/"+strings.ReplaceAll(name, " ", "_")+".mir")
		if c.directive("pass") != name || c.transformed(t).String() == c.program.String() {
			t.Errorf("the file of %q does not show it at work", name)
		}
	}
}

// TestCancel cancels after each pass in turn.
func TestCancel(t *testing.T) {
	for _, file := range []string{"testdata/recursion.mir", "testdata/version.mir"} {
		p := readCase(t, file).program
		for limit := 1; ; limit++ {
			ctx, cancel := context.WithCancel(t.Context())
			ran := 0
			_, err := opt.Run(p.Clone(), opt.Options{Context: ctx, AfterPass: func(string) {
				ran++
				if ran == limit {
					cancel()
				}
			}})
			cancel()
			if ran < limit && err == nil {
				break
			}
			if ran != limit || !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, canceled after pass %d: %d passes ran, and the error is %v", file, limit, ran, err)
			}
		}
	}
}

func count(p *mir.Program, name string) (n int) {
	for _, f := range p.Funcs {
		for b, block := range f.Blocks {
			if block.Cold {
				continue
			}
			for _, v := range block.Code {
				if f.Instrs[v].Op.String() == name {
					n++
				}
			}
			if strings.HasPrefix(f.EndString(mir.BlockID(b)), name) {
				n++
			}
		}
	}
	return n
}

func TestFiles(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.mir")
	alone, _ := filepath.Glob("testdata/passes/*.mir")
	for _, file := range append(files, alone...) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			c := readCase(t, file)
			q := c.transformed(t)
			for line := range strings.Lines(c.input) {
				if directive, ok := strings.CutPrefix(line, "// "); ok {
					obey(t, strings.Fields(directive), c.program, q)
				}
			}
			goldentest.Check(t, file, c.input+separator+q.String())
		})
	}
}

func obey(t *testing.T, words []string, p, q *mir.Program) {
	var array, args []int64
	switch words[0] {
	case "count":
		if got := fmt.Sprint(count(q, words[1])); got != words[2] {
			t.Errorf("%s of %s are left, want %s", got, words[1], words[2])
		}
	case "run", "endless", "brief":
		if json.Unmarshal([]byte(words[1]), &array) != nil || json.Unmarshal([]byte(words[2]), &args) != nil {
			t.Fatalf("malformed: %v", words)
		}
		if words[0] != "run" {
			most := map[string]int64{"endless": 100_000_000, "brief": 100}[words[0]]
			if charged := expectPolls(t, q, array, args); charged > most {
				t.Errorf("%v: charged %d", words, charged)
			}
			return
		}
		want, wantErr := outcome(p, array, args, 1e6)
		if got, err := outcome(q, array, args, 1e6); got != want || err != nil || wantErr != nil {
			t.Errorf("%v:\n got %s (%v)\nwant %s (%v)", words, got, err, want, wantErr)
		}
	}
}

// TestTypeWords compares two words of the data. The text of Machine IR cannot name concrete types.
func TestTypeWords(t *testing.T) {
	const code = "func \"entry\"\nb0:\nv1: ptr = data\nv2: i64 = load v1 #8\nv3: i64 = load v1 #%d\nv4: i32 = cmp.ne v2, v3\nctxstore v4 #0\nreturn\n"
	for name, test := range map[string]struct {
		offset int
		folds  bool
	}{
		"another name": {16, true}, "a namesake": {24, false}, "before the types": {0, false}, "after them": {32, false}, "across two": {20, false},
	} {
		p, err := mir.Parse(fmt.Appendf(nil, code, test.offset))
		if err != nil {
			t.Fatal(err)
		}
		p.Source = &core.Program{Concretes: []core.Concrete{{Name: "A"}, {Name: "B"}, {Name: "A"}}}
		p.Data.Bytes, p.Data.TypeWords, p.Data.HasTypeWords = make([]byte, 40), 8, true
		opt.RunPass(p, "simplify", mir.Features{})
		if folded := count(p, "cmp") == 0; folded != test.folds || folded && !strings.Contains(p.String(), "i32 = const #1\n") {
			t.Errorf("%s: got\n%v", name, p)
		}
	}
}

// TestDivision tries the dividends where a multiplier that is slightly off shows: around multiples near the ends of the range.
func TestDivision(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	divisors := []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, math.MaxUint32, 1000000007, 641, 6700417}
	for d := int64(-12); d <= 40; d++ {
		divisors = append(divisors, d, r.Int64()>>r.IntN(63), 1<<r.IntN(63)+d%2)
	}
	for _, typ := range []mir.Type{mir.I32, mir.I64} {
		for _, o := range []mir.Op{mir.DivS, mir.DivU, mir.RemS, mir.RemU} {
			for _, d := range divisors {
				d = typ.Wrap(d)
				if d != 0 && d != -1 {
					testDivision(t, o, typ, d, pick[int64](r, -1, -1, math.MaxInt64, math.MaxUint32, math.MaxInt32, math.MaxUint16))
				}
			}
		}
	}
}

func testDivision(t *testing.T, o mir.Op, typ mir.Type, d, mask int64) {
	f := mir.NewFunc("divide", 8)
	c := mir.Cursor{F: f, Block: f.NewBlock()}
	x := c.OpImm(mir.And, f.NewParam(0, mir.I64), mask)
	if typ == mir.I32 {
		x = c.Convert(mir.Narrow, typ, x)
	}
	c.Emit(mir.Instr{Op: mir.CtxStore}, c.OpImm(o, x, d))
	c.End(mir.End{Kind: mir.Return})
	q, _ := optimized(t, &mir.Program{Funcs: []*mir.Func{f}}, mir.Features{})
	if count(q, o.String()) > 0 {
		t.Fatalf("the division is still there:\n%v", q)
	}
	for _, end := range []int64{0, d, -1, mask, math.MaxInt64, math.MinInt64, math.MaxInt32, math.MinInt32} {
		rest, _ := mir.Fold(mir.RemU, typ, typ, end, d)
		if o.Is(mir.Signed) {
			rest, _ = mir.Fold(mir.RemS, typ, typ, end, d)
		}
		for _, x := range []int64{end, end - rest - 1, end - rest, end - rest + 1} {
			var got [1]uint64
			err := eval.Run(q, &eval.Env{}, []uint64{uint64(x)}, got[:])
			if want, _ := mir.Fold(o, typ, typ, x&mask, d); err != nil || typ.Wrap(int64(got[0])) != want {
				t.Fatalf("%v %v of %d and %d gives %d (%v), want %d:\n%v", typ, o, x&mask, d, got[0], err, want, q)
			}
		}
	}
}

// TestGrowth takes programs whose naive treatment is exponential: ten calls at each of
// ten levels of functions that fold to nothing, and an index that doubles forty times.
func TestGrowth(t *testing.T) {
	src := "package p\nfunc f0(x int) int { var a [2]int; if x > 0 { a[1] = x }; return x + a[0] }\n"
	for level := range 10 {
		src += fmt.Sprintf("func f%d(x int) int {%s return x }\n", level+1, strings.Repeat(fmt.Sprintf(" x = f%d(x);", level), 10))
	}
	src += "func F(a []int, n int) { for i := range f10(n) { x := i;" + strings.Repeat(" x += x; a[x] = 0;", 40) + " } }"
	program, err := gosrc.Compile("p.go", []byte(src), "F")
	if err != nil {
		t.Fatal(err)
	}
	q, _ := optimized(t, lower.Program(program, []int{program.Func("F")}, lower.Options{}), mir.Features{VectorBytes: 32})
	if f := q.Funcs[0]; len(q.Funcs) > 1 || len(f.Instrs) > 2000 || len(f.Slots) > 0 {
		t.Errorf("%d functions, %d instructions and %d slots", len(q.Funcs), len(f.Instrs), len(f.Slots))
	}
}
