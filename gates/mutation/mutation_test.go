package mutation

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/tools/support/conformance"
	"github.com/residua/residua/tools/support/mutate"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64process/contain"
	"github.com/residua/residua/x64target"
)

var exhaustive = flag.Bool("exhaustive", false, "try every mutant, not a sample")

// sample returns how many mutants of each kind to try, or 0 for all.
func sample() int {
	if *exhaustive {
		return 0
	}
	return 150
}

const workerSwitch = "RESIDUA_MUTATION_WORKER"

func TestMain(m *testing.M) {
	if os.Getenv(workerSwitch) == "" {
		m.Run()
	} else if err := mutate.Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	} else {
		os.Exit(0)
	}
}

type subject struct {
	name    string
	program *core.Program
	entry   string
	options []jit.Option
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func subjects() []subject {
	vm := must(gosrc.Compile("interp.go", []byte(corevm0.Source), "Run"))
	const tails = "testdata/tails.core"
	all := []subject{
		{"branch_mix", vm, "Run", []jit.Option{jit.Static("code", corevm0.BranchMix().Code)}},
		{"bounds", vm, "Run", []jit.Option{jit.Static("code", corevm0.Bounds().Code)}},
		{"tails", must(core.Parse(tails, must(os.ReadFile(tails)))), "start", nil},
		{"jump_table", vm, "Run", nil},
	}
	for _, k := range kernels.All() {
		switch k.Entry {
		case "Fib", "Quicksort", "Filter", "Upper", "NBody":
			all = append(all, subject{k.Name, must(gosrc.Compile(k.File, k.Source, k.Entry)), k.Entry, nil})
		}
	}
	return all
}

func TestNoMutantIsWrong(t *testing.T) {
	for _, s := range subjects() {
		for _, target := range x64target.Targets()[:pipeline.HostTarget()+1] {
			t.Run(s.name+"/"+target.String(), func(t *testing.T) {
				options := mutate.Options{
					Worker:  contain.Command{Path: must(os.Executable()), Env: []string{workerSwitch + "=1"}},
					Compile: append([]jit.Option{jit.Target(target)}, s.options...),
					Sample:  sample(),
				}
				report, err := mutate.Run(t.Context(), s.program, s.entry, options)
				if errors.Is(err, jit.ErrUnsupported) {
					t.Skip(err)
				} else if err != nil {
					t.Fatal(err)
				}
				t.Logf("%v, on %d calls", report, report.Calls)
				for _, wrong := range report.Wrong {
					t.Error(wrong)
				}
				if report.Rejected == 0 {
					t.Error("no mutant was rejected")
				}
			})
		}
	}
}

// These are the very bytes that the 51 conformance cases attest: branch_mix and Bounds.
func TestNoMutantOfAnEvidenceImageIsAccepted(t *testing.T) {
	var cases conformance.Suite
	for _, index := range []corevm0.Workload{corevm0.WorkloadBranchMix, corevm0.WorkloadBounds} {
		w := must(cases.Workload(uint8(index)))
		artifact := must(pipeline.Generate(must(core.Check(w.Program)), []int{w.Program.Func(w.Entry)}, pipeline.Options{Evidence: true}))
		if attested := must(evidence.Compile(cases.Scheme(), w)).Identity().Code; artifact.Image.CodeHash != attested {
			t.Fatalf("workload %d has the code %v, not the attested %v", index, artifact.Image.CodeHash, attested)
		}
		report := must(mutate.Images(artifact, sample()))
		t.Logf("workload %d, of %d bytes: %v", index, len(artifact.Image.Code), report)
		if report.Rejected != report.Flips || report.Flips == 0 || *exhaustive && report.Flips < 8*len(artifact.Image.Code) {
			t.Errorf("workload %d: %v: %v", index, report, report.Wrong)
		}
	}
}
