//go:build amd64 || arm64

package differential

import (
	"encoding/binary"
	"math"
	"runtime"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/x64native/jit"
)

// vmEngines returns the Go interpreter's source on the Core interpreter, and then every engine of its residual for the code.
func vmEngines(t *testing.T, code []corevm0.Instr) (*core.Program, []Engine) {
	source, err := gosrc.Compile("vm.go", []byte(corevm0.Source), "Run")
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(source)
	if err != nil {
		t.Fatal(err)
	}
	var stages jit.Stages
	if _, err := jit.Translate(source, "Run", jit.Static("code", code), jit.Interpret(), jit.Trace(&stages)); err != nil {
		t.Fatal(err)
	}
	engines, err := Engines(stages.Core)
	if err != nil {
		t.Fatal(err)
	}
	unspecialized := Engine{"unspecialized Core", func(c *Call) error {
		defer runtime.KeepAlive(code)
		view := []uint64{uint64(uintptr(unsafe.Pointer(&code[0]))), uint64(len(code)), uint64(len(code))}
		return interp.New(checked).Run(new(interp.Env), source.Func("Run"), append(view, c.Args...), c.Results)
	}}
	return stages.Core, append([]Engine{unspecialized}, engines...)
}

func TestConformanceCases(t *testing.T) {
	t.Parallel()
	for _, workload := range []corevm0.Workload{corevm0.WorkloadBranchMix, corevm0.WorkloadBounds} {
		residual, engines := vmEngines(t, workload.Program().Code)
		for _, c := range corevm0.Cases() {
			if c.Workload != workload {
				continue
			}
			array, _ := binary.Append(nil, binary.LittleEndian, c.Array) // Floats have a fixed size.
			test := gen.Case{Program: residual, Buffers: [][]byte{array}, Args: []gen.Arg{{Len: len(c.Array), Cap: len(c.Array)}, {Bits: uint64(c.Reps)}}}
			if err := Compare(test, engines); err != nil {
				t.Errorf("case %d: %v", c.Ordinal, err)
			}
			want := outcome{Fault: op.Bounds}
			if value, err := workload.Program().Eval(c.Array, c.Reps); math.IsNaN(value) {
				want = outcome{Results: []uint64{op.F64.CanonicalNaN()}}
			} else if err == nil {
				want = outcome{Results: []uint64{math.Float64bits(value)}}
			}
			if got, err := observe(test, engines[0]); err != nil || got.summary() != want.summary() {
				t.Errorf("case %d: got %s, %v; the Go interpreter gives %s", c.Ordinal, got.summary(), err, want.summary())
			}
		}
	}
}
