package gosrc_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/gosrc/testdata/heap"
	"github.com/residua/residua/core/gosrc/testdata/run"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

func readFiles(t testing.TB, pattern string) (files []gosrc.File) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, gosrc.File{Name: filepath.Base(path), Source: src})
	}
	return files
}

func interpreter(t *testing.T, prog *core.Program) *interp.Program {
	t.Helper()
	checked, err := core.Check(prog)
	if err != nil {
		t.Fatal(err)
	}
	return interp.New(checked)
}

// outcomeInGo describes a result or a panic in the words that outcome uses.
func outcomeInGo(call func() int) (text string) {
	defer func() {
		r := recover()
		if _, ok := r.(runtime.Error); r != nil && !ok {
			text = fmt.Sprint("panic: ", r)
		} else if ok {
			text = op.Bounds.Error()
			for words, fault := range map[string]op.Fault{
				"called using nil": op.NilRef, "interface conversion": op.WrongType, "uncomparable": op.WrongType,
			} {
				if strings.Contains(fmt.Sprint(r), words) {
					text = fault.Error()
				}
			}
			for _, fault := range []op.Fault{op.NilRef, op.DivideByZero, op.NegativeShift} {
				if strings.Contains(fmt.Sprint(r), fault.Error()) {
					text = fault.Error()
				}
			}
		}
	}()
	return fmt.Sprint(call())
}

func outcome(result uint64, err error) string {
	if errors.Is(err, op.BadSize) { // Without the heap, a bad length for make is a bad bound.
		return op.Bounds.Error()
	}
	if trap, ok := errors.AsType[*core.Trap](err); ok {
		return (&core.Trap{Code: trap.Code, Message: trap.Message}).Error()
	} else if err != nil {
		return err.Error()
	}
	return fmt.Sprint(int64(result))
}

func TestProgramsAgreeWithGo(t *testing.T) {
	if prog := agreeWithGo(t, "run/*.go", reflect.ValueOf(run.Case{})); len(prog.Concretes) > 0 {
		t.Error("a program that needs no heap was translated as one that does")
	}
}

func TestHeapProgramsAgreeWithGo(t *testing.T) {
	agreeWithGo(t, "heap/*.go", reflect.ValueOf(heap.Case{}))
}

// agreeWithGo compiles some files, and compares each method of their type Case with that of cases.
func agreeWithGo(t *testing.T, pattern string, cases reflect.Value) *core.Program {
	if runtime.GOARCH != "amd64" {
		t.Skip("the results to match are those of amd64")
	}
	var entries []string
	for method := range cases.Type().Methods() {
		entries = append(entries, "Case."+method.Name)
	}
	prog, err := gosrc.CompileFiles(readFiles(t, pattern), entries...)
	if err != nil {
		t.Fatal(err)
	}
	engine, inputs := interpreter(t, prog), []int64{0, 1, 2, 3, 7, -1, 200, math.MinInt64}
	for i, entry := range entries {
		t.Run(entry, func(t *testing.T) {
			inGo := cases.Method(i).Interface().(func(x, y int) int)
			for _, x := range inputs {
				for _, y := range inputs {
					var result [1]uint64
					err := engine.Run(&interp.Env{}, prog.Func(entry), []uint64{uint64(x), uint64(y)}, result[:])
					if got, want := outcome(result[0], err), outcomeInGo(func() int { return inGo(int(x), int(y)) }); got != want {
						t.Fatalf("(%d, %d) gives %s, but in Go %s", x, y, got, want)
					}
				}
			}
		})
	}
	return prog
}
