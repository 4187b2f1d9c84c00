package vectorize_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/goldentest"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/opt"
)

// TestLoops optimizes each function in testdata for vectors of 16, 32 and 64
// bytes. The comment on each loop says how many iterations then run at once, or
// why it stays scalar, and how many of its operations are packed; and the result must behave as the function did before.
func TestLoops(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.go")
	if len(files) == 0 {
		t.Fatal("no test data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			src, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			syntax, err := parser.ParseFile(token.NewFileSet(), file, src, 0)
			if err != nil {
				t.Fatal(err)
			}
			outcomes := map[int][]string{}
			for _, decl := range syntax.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok {
					t.Run(f.Name.Name, func(t *testing.T) { testFunc(t, file, src, f.Name.Name, outcomes) })
				}
			}
			lines := strings.Split(string(src), "\n")
			for i, line := range lines {
				lines[i], _, _ = strings.Cut(line, " //")
				if outcomes[i+1] != nil {
					lines[i] += " // " + strings.Join(slices.Compact(outcomes[i+1]), " | ")
				}
			}
			goldentest.Check(t, file, strings.Join(lines, "\n"))
		})
	}
}

func testFunc(t *testing.T, file string, src []byte, name string, outcomes map[int][]string) {
	source, err := gosrc.Compile(file, src, name)
	if err != nil {
		t.Fatal(err)
	}
	_, err = core.Check(source)
	if err != nil {
		t.Fatal(err)
	}
	entry := slices.IndexFunc(source.Funcs, func(f *core.Func) bool { return f.Name == name })
	plain := lower.Program(source, []int{entry}, lower.Options{})
	for _, bytes := range []int{16, 32, 64} {
		p := plain.Clone()
		report, _ := opt.Run(p, opt.Options{Features: mir.Features{VectorBytes: bytes}, AfterPass: func(pass string) {
			if err := p.Check(); err != nil {
				t.Fatalf("%d bytes, after %s: %v", bytes, pass, err)
			}
		}})
		for _, l := range report.Loops {
			for _, note := range l.Notes {
				line := p.Positions.At(l.Pos).Line
				if _, outcome, ok := strings.Cut(note, "vectorized: "); ok {
					outcomes[line] = append(outcomes[line], strings.TrimSuffix(outcome, " iterations at once"))
				} else if lanes, ok := strings.CutPrefix(note, "packed: "); ok && len(outcomes[line]) > 0 {
					outcomes[line][len(outcomes[line])-1] += ", packs " + strings.TrimSuffix(lanes, " operations at once")
				}
			}
		}
		for seed := range uint64(24) {
			if want, got := call(plain, source.Funcs[entry], seed), call(p, source.Funcs[entry], seed); want != got {
				t.Fatalf("%d bytes, seed %d: %s", bytes, seed, cmp.Diff(want, got))
			}
		}
	}
}

// call runs a program on arguments drawn from a seed, and describes all that it did.
// The slices lie in one buffer: for a third of the seeds they overlap, and for another third one is short.
func call(p *mir.Program, f *core.Func, seed uint64) string {
	const room = 8 << 10
	random := rand.New(rand.NewPCG(seed, 0))
	memory, n := make([]uint64, 4*room/8+64), 1+random.IntN(300)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&memory[0])), 8*len(memory))
	var args []uint64
	for i, param := range f.Params() {
		t := f.Types[param]
		if t.Kind() != op.Slice {
			args = append(args, number(random, t.Kind())&^(1<<63))
			continue
		}
		size, at, length := int(t.Elem().Size()), i*room, n*(1+i*i)
		if seed%3 == 1 {
			at = size * random.IntN(40)
		} else if seed%3 == 2 && i > 0 {
			length = random.IntN(n)
		}
		length = min(length, room/size)
		for j := range length {
			x := number(random, t.Elem().Kind())
			copy(bytes[at+j*size:][:size], unsafe.Slice((*byte)(unsafe.Pointer(&x)), 8))
		}
		args = append(args, uint64(uintptr(unsafe.Pointer(&bytes[at]))), uint64(length), uint64(length))
	}
	results := make([]uint64, len(f.Results))
	err := eval.Run(p, &eval.Env{}, args, results)
	if raised, ok := errors.AsType[*eval.Raised](err); ok {
		return fmt.Sprintf("%v at %v\n%x", err, p.Positions.At(raised.Stack[0]), memory)
	}
	return fmt.Sprintf("%v %v\n%x", results, err, memory)
}

func number(random *rand.Rand, k op.Kind) uint64 {
	if k.IsFloat() {
		return k.FloatBits(random.NormFloat64())
	}
	if random.IntN(50) == 0 && k.Bits() < 64 {
		return k.Wrap(-random.Uint64N(100))
	}
	return k.Wrap(random.Uint64N(128))
}
