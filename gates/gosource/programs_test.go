//go:build amd64 || arm64

package gosource

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/pprof"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/gates/gosource/testdata/programs"
	"github.com/residua/residua/x64native/jit"
)

func compilePrograms(t *testing.T, entries ...string) *core.Program {
	t.Helper()
	paths, _ := filepath.Glob("testdata/programs/*.go")
	var files []gosrc.File
	for _, path := range paths {
		files = append(files, gosrc.File{Name: filepath.Base(path), Source: readFile(t, path)})
	}
	prog, err := gosrc.CompileFiles(files, entries...)
	if err != nil {
		t.Fatal(err)
	}
	return prog
}

func TestProgramsAgreeWithGo(t *testing.T) {
	needAMD64(t)
	for method := range reflect.TypeFor[programs.Case]().Methods() {
		t.Run(method.Name, func(t *testing.T) {
			entry := "Case." + method.Name
			agree(t, compilePrograms(t, entry), entry, method.Func, *rounds)
		})
	}
}

// onEachEngine runs a test on an entry of testdata/programs.
func onEachEngine(t *testing.T, prog *core.Program, entry string, test func(*testing.T, *jit.Unit), options ...jit.Option) {
	for _, engine := range engines {
		t.Run(entry+"/"+engine.name, func(t *testing.T) {
			unit, err := jit.Compile(prog, entry, append(options, engine.options...)...)
			if err != nil {
				t.Fatal(err)
			}
			defer unit.Close()
			test(t, unit)
		})
	}
}

func growStack(depth int) int {
	var padding [128]int
	if depth > 0 {
		padding[depth%128] = growStack(depth - 1)
	}
	return padding[depth%128]
}

func TestCallbackThatCollectsAndGrowsItsStack(t *testing.T) {
	visit := jit.Grant("visit", func(i int) int {
		if i%10 == 1 {
			runtime.GC() // which also shrinks the stack again
		}
		return i + growStack(500)
	})
	prog := compilePrograms(t, "SumVisits", "SumHundredVisits")
	for entry, args := range map[string][]any{"SumVisits": {100}, "SumHundredVisits": nil} {
		onEachEngine(t, prog, entry, func(t *testing.T, unit *jit.Unit) {
			if results, err := unit.Call(t.Context(), args...); err != nil || results[0] != 5050 {
				t.Errorf("got %v, %v", results, err)
			}
		}, visit)
	}
}

func TestResultsHoldUnderProfilingAndClose(t *testing.T) {
	needAMD64(t)
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	const steps, callers = 200_000, 3
	want := programs.Churn(steps)
	onEachEngine(t, compilePrograms(t, "Churn"), "Churn", func(t *testing.T, unit *jit.Unit) {
		called, stopped := make(chan bool), make(chan error)
		for range callers {
			go func() {
				for {
					results, err := unit.Call(context.Background(), steps)
					if err != nil || results[0] != want {
						stopped <- err
						return
					}
					select {
					case called <- true:
					default:
					}
				}
			}()
		}
		for range 5 {
			select {
			case <-called:
			case err := <-stopped:
				t.Fatalf("a call gave a wrong result, or %v", err)
			}
		}
		unit.Close()
		for range callers {
			if err := <-stopped; !errors.Is(err, jit.ErrClosed) {
				t.Errorf("a call gave a wrong result, or %v", err)
			}
		}
	})
}
