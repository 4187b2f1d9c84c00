//go:build amd64 || arm64

package differential

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// TestMisplacedAccessesAreStopped moves accesses of generated programs by a byte, one kind at a
// time. At each stage the gate's engine must stop some of each kind as outside their region.
func TestMisplacedAccessesAreStopped(t *testing.T) {
	kinds := map[string]func(in *machineir.Instr) bool{
		"slot":      func(in *machineir.Instr) bool { return in.View.Kind() == machineir.SlotView },
		"parameter": func(in *machineir.Instr) bool { return in.View.Kind() == machineir.ParamView },
		"vector":    func(in *machineir.Instr) bool { return in.Type.IsVector() },
		"masked":    func(in *machineir.Instr) bool { return in.Op == machineir.StoreMasked },
	}
	missing := map[[2]string]bool{}
	for kind := range kinds {
		missing[[2]string{"lowered", kind}] = kind == "slot" || kind == "parameter"
		missing[[2]string{"optimized", kind}], missing[[2]string{"final", kind}] = true, true
	}
	maps.DeleteFunc(missing, func(_ [2]string, wanted bool) bool { return !wanted })
	for n := uint64(0); n < 1000 && len(missing) > 0; n++ {
		_, cases, err := gen.VectorLoop(n, 6)
		if err != nil {
			t.Fatal(err)
		}
		for _, test := range append(cases, gen.Numbered(n, gen.All)) {
			stages := stagesOf(t, test.Program)
			for key := range missing {
				_, err := observe(test, evaluator(key[0], test.Program, misplace(stages[key[0]], kinds[key[1]], 2*int64(n%2)-1)))
				if access, ok := errors.AsType[*eval.AccessError](err); ok && access.Violation == eval.OutOfRegion {
					delete(missing, key)
				}
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("never stopped: %v", slices.Collect(maps.Keys(missing)))
	}
}

func stagesOf(t *testing.T, p *core.Program) map[string]*machineir.Program {
	checked, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	var s pipeline.Stages
	if _, _, err := pipeline.Compile(checked, []int{0}, pipeline.Options{Target: x64target.AVX512, Stages: &s}); err != nil {
		t.Fatal(err)
	}
	return map[string]*machineir.Program{"lowered": s.Lowered, "optimized": s.Optimized, "final": s.Artifact.Final}
}

// misplace returns a copy of a program in which the chosen accesses to plain data are moved by some bytes.
func misplace(p *machineir.Program, chosen func(*machineir.Instr) bool, by int64) *machineir.Program {
	p = p.Clone()
	for _, f := range p.Funcs {
		for v := range f.Instrs {
			if in := &f.Instrs[v]; in.Op.Is(machineir.Addresses) && in.Op.Is(machineir.HasImm) && in.Memory == machineir.Plain && chosen(in) {
				in.Imm += by
			}
		}
	}
	return p
}
