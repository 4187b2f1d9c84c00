package gosrc_test

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/support/goldentest"
)

// The Core of each file shows the names, keys, hosts and memory that later stages rely on.
func TestShape(t *testing.T) {
	for _, file := range readFiles(t, "shape/*.go") {
		first, _, _ := strings.Cut(string(file.Source), "\n")
		entries := strings.Fields(strings.TrimPrefix(first, "// Entries:"))
		compile := func(src []byte) string {
			prog, err := gosrc.Compile(file.Name, src, entries...)
			if err != nil {
				t.Fatal(err)
			}
			return prog.String()
		}
		got, path := compile(file.Source), "testdata/shape/"+strings.TrimSuffix(file.Name, ".go")+".core"
		goldentest.Check(t, path, got)
		saved := append([]byte("\ufeff"), bytes.ReplaceAll(bytes.TrimSpace(file.Source), []byte("\n"), []byte("\r\n"))...)
		if compile(saved) != got {
			t.Errorf("%s compiles differently with a byte order mark, CRLF and no final newline", file.Name)
		}
	}
}

func TestTrapStackGoesThroughInlinedCalls(t *testing.T) {
	prog, err := gosrc.Compile("a.go", []byte(`package p
func tail(n int) []int {
	return []int{1, 2}[n:]
}
func count(n int) int { return len(tail(n)) }
func F(n int) int {
	return count(n)
}`), "F")
	if err != nil {
		t.Fatal(err)
	}
	trap, ok := errors.AsType[*core.Trap](interpreter(t, prog).Run(&interp.Env{}, 0, []uint64{3}, make([]uint64, 1)))
	if !ok {
		t.Fatal("no trap")
	}
	var got []string
	for _, at := range trap.Stack {
		got = append(got, fmt.Sprint(at.Func, " ", at))
	}
	if want := []string{"tail a.go:3:20", "count a.go:5:40", "F a.go:7:14"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorsFromGoAreNotLookedInto(t *testing.T) {
	prog, err := gosrc.Compile("a.go", []byte(`package p
import ("errors"; "io")
func F(err error, use int) int {
	switch {
	case use == 0 && errors.Is(err, io.EOF):
	case use == 1 && err.Error() == "":
	case use == 2:
		panic(err)
	case err == io.EOF || errors.Is(err, nil):
	default:
		return 1
	}
	return 0
}`), "F")
	if err != nil {
		t.Fatal(err)
	}
	for use, want := range []string{"panic: errors.Is cannot", "panic: the message of", "panic: <an error from Go>", "1"} {
		var result [1]uint64
		err := interpreter(t, prog).Run(&interp.Env{}, 0, []uint64{1 << 31, uint64(use)}, result[:])
		if got := outcome(result[0], err); !strings.HasPrefix(got, want) {
			t.Errorf("use %d gives %s, want %s", use, got, want)
		}
	}
}

// BenchmarkCompile sets compiling beside parsing and type-checking alone.
func BenchmarkCompile(b *testing.B) {
	for _, statements := range []int{5, 5000} {
		src := []byte("package p\nfunc F(s []int, n int) int {\n" +
			strings.Repeat("for i := range s { if s[i] > n { n += s[i] * 3 } }\n", statements) + "return n }")
		b.Run(fmt.Sprint("gosrc/", statements), func(b *testing.B) {
			for b.Loop() {
				if _, err := gosrc.Compile("a.go", src, "F"); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("types/", statements), func(b *testing.B) {
			for b.Loop() {
				fset := token.NewFileSet()
				file, _ := parser.ParseFile(fset, "a.go", src, parser.SkipObjectResolution)
				info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
				if _, err := new(types.Config).Check("p", fset, []*ast.File{file}, info); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
