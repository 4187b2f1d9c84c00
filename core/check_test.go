package core_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// admit parses and checks a program, with main as its entry if it has one.
func admit(name, src string) (*core.Checked, error) {
	p, err := core.Parse(name, []byte(src))
	if err != nil {
		return nil, err
	}
	checked, err := core.Check(p)
	if entry := p.Func("main"); err == nil && entry >= 0 {
		err = checked.CheckEntry(entry)
	}
	return checked, err
}

// eachCase visits the programs in testdata/check, which lines of "---" part. Each keeps its line numbers.
func eachCase(t testing.TB, visit func(name, src string)) {
	paths, _ := filepath.Glob("testdata/check/*.core")
	for _, path := range paths {
		lines := 0
		for src := range strings.SplitSeq(string(read(t, path)), "---\n") {
			visit(filepath.Base(path), strings.Repeat("\n", lines)+src)
			lines += strings.Count(src, "\n") + 1
		}
	}
}

// TestCheck expects each program to be refused on the line of its ERROR comment, or else to be accepted.
func TestCheck(t *testing.T) {
	eachCase(t, func(name, src string) {
		checked, err := admit(name, src)
		before, after, refused := strings.Cut(src, "// ERROR ")
		want, _, _ := strings.Cut(after, "\n")
		line := strings.Count(before, "\n") + 1
		var got *core.CompileError
		switch {
		case !refused && err != nil:
			t.Error(err)
		case !refused:
			roundTrip(t, checked.Program)
		case !errors.As(err, &got) || got.Pos.Line != line || !strings.Contains(got.Msg, want):
			t.Errorf("%s:%d: got %v, want %s", name, line, err, want)
		}
	})
}

func TestFacts(t *testing.T) {
	checked := mustCheck(t, "facts.core", []byte(`
func f(dst [][]int, src []int, unused []int) -> []int {
	row = load dst, 0
	n = copy row, src
	tail = reslice src, n, n
	return tail
}`))
	for param, want := range [][2]bool{{true, false}, {false, true}, {false, false}} {
		if got := [2]bool{checked.MayWrite(0, param), checked.MayReturn(0, param)}; got != want {
			t.Errorf("parameter %d: written and returned are %v, want %v", param, got, want)
		}
	}
	if got, want := checked.Effects(0), op.Bounds.Effect()|op.Writes; got != want {
		t.Errorf("effects are %#x, want %#x", got, want)
	}
}

func TestEscapingScratchMovesToTheHeap(t *testing.T) {
	p, err := core.Parse("escape.core", []byte(`
func f() -> **int {
	a: *int = scratch
	b: **int = scratch
	kept: **int = scratch
	store b, a
	store kept, a
	return b
}`))
	if err == nil {
		_, err = core.CheckEscaping(core.Limits{}, p)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []op.Op{op.New, op.New, op.Scratch} {
		if got := p.Funcs[0].Blocks[0].Instrs[i].Op; got != want {
			t.Errorf("instruction %d is %v, want %v", i, got, want)
		}
	}
}

func TestDeclarations(t *testing.T) {
	for src, want := range map[string]string{
		"data a [4]u8\ndata b string = &a+2:3":                       "needs 3 of u8 at byte 2 of [4]u8",
		"data a [4]int\ndata b *[]int = &a":                          "needs 1 of []int",
		"data a [4]int\ndata b *int = &a+4":                          "needs 1 of int at byte 4",
		"data a [2]{int, f64}\ndata b []int = &a:2":                  "needs 2 of int",
		"data a [4]int\ndata b []int = &a:3:2":                       "longer than its capacity",
		"data a [2]{u8, [3]int}\ndata b *[2]int = &a+48":             "",
		"data a [2]{u8, [3]int}\ndata b *[2]int = &a+56":             "needs 1 of [2]int",
		"data a [2]int\ndata b []int = &a+16:0":                      "",
		"method m(int)":                                              "must be an interface",
		"apply call(*int)":                                           "must be the opaque type",
		"concrete T int in int":                                      "cannot be held in",
		"extern x int\nextern x%2 bool":                              "declared as both",
		"func f(p " + strings.Repeat("*", 102) + "int) { return }":   "levels of nesting",
		"func f(p " + strings.Repeat("{", 1e6) + "int) { return }":   "levels of nesting",
		"func f(p " + strings.Repeat("[]", 100) + "int) { return }":  "",
		"func f(a [4000]int, b [100]int) { return }":                 "words in the parameters",
		"type t0 = {}\n" + doublings(40) + "func f(x t40) {return }": "terms in a type",
	} {
		if _, err := admit("a.core", src); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: got %v, want %q", src, err, want)
		}
	}
}

func doublings(n int) (src string) {
	for i := range n {
		src += fmt.Sprintf("type t%d = {t%d, t%d}\n", i+1, i, i)
	}
	return src
}

func TestTypedCauses(t *testing.T) {
	var limit *core.LimitError
	if _, err := core.Parse("big.core", make([]byte, core.MaxSourceSize+1)); !errors.As(err, &limit) || limit.Limit != core.MaxSourceSize {
		t.Errorf("a source past the limit gives %v", err)
	}
	if _, err := admit("a.core", "data d int\nfunc f() {\np: *int = data d\nclear p\nreturn\n}"); !errors.Is(err, core.ErrConstantWrite) {
		t.Errorf("a write to a constant gives %v", err)
	}
}

// chain returns a function of n diamonds, which passes views through block parameters and a machine in scratch.
func chain(n int) []byte {
	src := []byte("record vm {code []int, stack []int}\ndata d [4]int\nfunc f(c bool, arg []int) {\nm: *vm = scratch\njump b0(arg)\n")
	for i := range n {
		src = fmt.Appendf(src, `b%[1]d(s%[1]d []int):
	code%[1]d: []int = data d
	whole%[1]d: vm = make code%[1]d, s%[1]d
	store m, whole%[1]d
	at%[1]d = field m, stack
	stack%[1]d = load at%[1]d
	local%[1]d: *int = scratch
	x%[1]d = load local%[1]d
	store stack%[1]d, 0, x%[1]d
	branch c, b%[2]d(stack%[1]d), b%[1]d(s%[1]d)
`, i, i+1)
	}
	return slices.Concat(src, fmt.Appendf(nil, "b%d(last []int):\nreturn\n}", n))
}

func TestLargeFunction(t *testing.T) { mustCheck(t, "chain.core", chain(5000)) }

func TestInferenceIsBounded(t *testing.T) {
	const n = 2000 // Each of n views may point into each of n objects.
	var locals, blocks []byte
	for i := range n {
		locals = fmt.Appendf(locals, "x%d: *int = scratch\n", i)
		blocks = fmt.Appendf(blocks, "b%[1]d(p%[1]d *int):\nbranch true, b%[2]d(p%[1]d), b%[2]d(x%[1]d)\n", i, (i+1)%n)
	}
	if _, err := admit("web.core", fmt.Sprintf("func f() {\n%sjump b0(x0)\n%s}", locals, blocks)); !errors.As(err, new(*core.LimitError)) {
		t.Errorf("got %v, want a limit", err)
	}
}

func BenchmarkProgram(b *testing.B) {
	for _, n := range []int{1, 1000, 10000} {
		src := chain(n)
		p := mustCheck(b, "chain.core", src).Program
		for _, stage := range []struct {
			name string
			run  func()
		}{
			{"Parse", func() { core.Parse("chain.core", src) }},
			{"Check", func() { core.Check(p) }},
			{"Hash", func() { p.Hash() }},
			{"String", func() { _ = p.String() }},
		} {
			b.Run(fmt.Sprintf("%s/%d", stage.name, n), func(b *testing.B) {
				for b.ReportAllocs(); b.Loop(); {
					stage.run()
				}
			})
		}
	}
}
