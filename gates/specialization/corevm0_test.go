//go:build amd64 || arm64

package specialization

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/core/support/goldentest"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/corevm0/definitional"
	"github.com/residua/residua/corpus/support/guests"
)

// agreeOnCoreVM0 compares the residual of the definitional interpreter with the Go interpreter.
func agreeOnCoreVM0(t *testing.T, p *corevm0.Program, residual *core.Program, array []float64, reps int64) error {
	got, want := outcome(t, residual, definitional.Entry, []any{array, reps}[:len(p.Args)]...), "bounds"
	if value, err := p.Eval(array, reps); err == nil {
		want = fmt.Sprint(value)
	}
	got, _, _ = strings.Cut(got, " at ")
	if got != want {
		return fmt.Errorf("on %v; %d: got %s, want %s", array, reps, got, want)
	}
	return nil
}

func TestDefinitionalResidualsOnTheCases(t *testing.T) {
	for _, p := range []*corevm0.Program{corevm0.FourOpcode(), corevm0.Bounds(), corevm0.BranchMix()} {
		s, err := definitional.Compile(p)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range corevm0.Cases() {
			if err := agreeOnCoreVM0(t, p, s.Residual.Program, c.Array, c.Reps); err != nil {
				t.Errorf("%d instructions, case %d: %v", len(p.Code), c.Ordinal, err)
			}
		}
	}
}

func TestDefinitionalResidualsOfRandomPrograms(t *testing.T) {
	eachProgram(t, 30, func(n uint64) error {
		p, array, reps := guests.CoreVM0(int(n))
		s, err := definitional.Compile(p)
		if err != nil {
			return err
		}
		if err := definitional.CheckErased(s.Residual.Program); err != nil {
			return err
		}
		return agreeOnCoreVM0(t, p, s.Residual.Program, array, reps)
	})
}

func TestGoInterpreterLosesFetchAndDispatch(t *testing.T) {
	p, err := gosrc.Compile("vm.go", []byte(corevm0.Source), "Run")
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	code, _ := specialize.TypeOf(p, "Run", "code")
	var memory []byte
	for _, in := range corevm0.BranchMix().Code {
		memory = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(memory, uint64(in.Op)), uint64(in.Arg))
	}
	checkBudgets(t, func(b *specialize.Budget) (*specialize.Result, error) {
		v, err := specialize.Validate(checked, specialize.Request{
			Entries: []string{"Run"}, Static: []specialize.Static{{Path: "code", Value: specialize.Elements(code, memory)}}, Budget: b,
		})
		if err != nil {
			return nil, err
		}
		result, err := v.Run()
		if err == nil {
			err = definitional.CheckErased(result.Residual.Program)
		}
		return result, err
	})
}

// The strict policy's hashes and usage are the same on every run and every platform.
func TestLockedVector(t *testing.T) {
	var got strings.Builder
	describe := func(name string, r *specialize.Result) {
		h := r.Hashes()
		fmt.Fprintf(&got, "%s\n  policy    %v\n  request   %v\n  residual  %v\n  usage     %v\n", name, h.Policy, h.Request, h.Residual, r.Report.Usage)
	}
	result, err := specializeArrays(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	describe("arrays", result)
	for i, p := range []*corevm0.Program{corevm0.FourOpcode(), corevm0.BranchMix()} {
		s, err := definitional.Compile(p)
		if err != nil {
			t.Fatal(err)
		}
		describe([]string{"four opcodes", "branch_mix"}[i], s.Result)
		b := s.Binding
		fmt.Fprintf(&got, "  program   %v\n  image     %v\n  semantics %v\n  artifact  %v\n  binding   %v\n", b.Program, b.Image, b.Semantics, b.Artifact, b.Hash())
	}
	goldentest.Check(t, "testdata/locked.txt", got.String())
}
