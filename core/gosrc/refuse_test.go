package gosrc_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
)

// Each line that ends in "// ERROR text" must be refused with that text, and no other line may be.
func TestRefusals(t *testing.T) {
	for _, file := range readFiles(t, "refuse/*.go") {
		t.Run(file.Name, func(t *testing.T) {
			want := map[int]string{}
			for i, line := range strings.Split(string(file.Source), "\n") {
				if _, text, ok := strings.Cut(line, "// ERROR "); ok {
					want[i+1] = text
				}
			}
			var entries []string
			if bytes.Contains(file.Source, []byte("func Entry")) {
				entries = []string{"Entry"}
			}
			for _, err := range gosrc.Check([]gosrc.File{file}, entries...) {
				if text, ok := want[err.Pos.Line]; !ok || err.Pos.File != file.Name || !strings.Contains(err.Msg, text) {
					t.Errorf("unexpected: %v", err)
				}
				delete(want, err.Pos.Line)
			}
			for line, text := range want {
				t.Errorf("line %d: missing: %s", line, text)
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	const kernel = "package p\nfunc F() {}\nfunc G[T any]() {}\nfunc H()\n"
	for _, test := range []struct{ src, entry, want string }{
		{"", "F", "a.go:1:1: syntax error: expected 'package'"},
		{"package p\nfunc F( {}", "F", "a.go:2:9: syntax error"},
		{"\xff\xfep\x00a\x00", "F", "a.go:1:1: syntax error"},
		{"package p\rfunc F() {}\r", "F", "a.go:1: lines end in a carriage return alone"},
		{"package p\nfunc F(a [1 << 16]byte) {}", "F", "a.go:2:8: passing a value as large as [65536]byte"},
		{"package p\nvar n int\nfunc init() { set() }\nfunc set() { n = 1 }", "set", "a.go:4:14: writing a package-level variable after init"},
		{kernel, "Run", "a.go: there is no function Run; package p has F, G, H"},
		{kernel, "F(", "there is no function"},
		{kernel, "int", "there is no function"},
		{kernel, "G", "a.go:3:6: G is generic"},
		{kernel, "H", "a.go:4:6: H is a host function"},
		{kernel + "func F() {}", "F", "a.go:5:6: F redeclared"},
		{"package p\nconst c int8 = 300\nfunc F() int8 { return c }", "F", "a.go:2:16: cannot use 300"},
		{"package p\ntype T struct{ x missing }\nfunc F(t T) { t.x++ }", "F", "a.go:2:18: undefined: missing"},
		{"package p\nfunc F(f func()) {}", "F", "a.go:2:8: a func() in a parameter or result of an entry"},
		{"package p\nimport \"slices\"\nfunc F(s []struct{}) bool {\nreturn slices.Contains([]*struct{}{nil}, &s[0]) }", "F", "a.go:4:23: comparing pointers"},
	} {
		_, err := gosrc.Compile("a.go", []byte(test.src), test.entry)
		if _, typed := errors.AsType[*core.CompileError](err); !typed || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q, %s: got %v, want %s", test.src, test.entry, err, test.want)
		}
	}
}

func TestLimits(t *testing.T) {
	doubling := "func a0() []int { return []int{1} }\n"
	for i := range 20 {
		doubling += strings.NewReplacer("@", string(rune('a'+i+1)), "#", string(rune('a'+i))).Replace("func @0() []int { #0(); return #0() }\n")
	}
	for name, src := range map[string]string{
		"size":     strings.Repeat("\n", gosrc.MaxSourceSize),
		"nesting":  "func F() int { return " + strings.Repeat("(", gosrc.MaxNesting) + "1" + strings.Repeat(")", gosrc.MaxNesting) + "}",
		"frame":    "func F(i int) int { var a [1 << 24]int; return a[i] }",
		"type":     "func F(a *[1 << 40]int) {}",
		"data":     "var a [1 << 26]int\nfunc F(i int) int { return a[i] }",
		"cycle":    "type T []T\nfunc F(t T) {}",
		"inlining": doubling + "func F() { u0() }",
	} {
		_, err := gosrc.Compile("a.go", []byte("package p\n"+src), "F")
		if _, ok := errors.AsType[*core.LimitError](err); !ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, file := range append(readFiles(f, "refuse/*.go"), readFiles(f, "run/*.go")...) {
		for decl := range strings.SplitSeq(string(file.Source), "\n\n") {
			f.Add([]byte("package p\nfunc mix(v ...int) int { return len(v) }\ntype Case struct{}\n" + decl))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		files := []gosrc.File{{Name: "a.go", Source: src}}
		refusals := gosrc.Check(files)
		if _, err := gosrc.CompileFiles(files); err != nil {
			refusals = append(refusals, err.(*core.CompileError))
		}
		for _, err := range refusals {
			if errors.Is(err, gosrc.ErrInternal) {
				t.Fatal(err)
			}
		}
	})
}
