package opt_test

import (
	"errors"
	"slices"
	"testing"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/opt"
)

// expectPolls checks that a run charges its polls at least about as much as it works, and returns the charge.
// It counts that as fuel, which the evaluator keeps.
func expectPolls(t *testing.T, optimized *mir.Program, array, args []int64) int64 {
	t.Helper()
	const steps = 100_000
	p := optimized.Clone()
	for _, f := range p.Funcs {
		for b := range mir.BlockID(len(f.Blocks)) {
			c := mir.Cursor{F: f, Block: b}
			for _, v := range slices.Clone(f.Blocks[b].Code) {
				if f.Instrs[v].Op == mir.Poll {
					charged := c.Emit(mir.Instr{Op: mir.CtxLoad, Type: mir.I64, Imm: abi.Fuel})
					c.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Fuel}, c.Op(mir.Add, charged, f.Instrs[v].Args[0]))
				}
			}
		}
	}
	env := eval.Env{MaxSteps: steps}
	err := eval.Run(p, &env, wordsOf(array, args), nil)
	if errors.Is(err, eval.ErrStepLimit) && env.Fuel < steps/4 {
		t.Errorf("on %v %v, %d blocks charged %d:\n%v", array, args, steps, env.Fuel, optimized)
	}
	return env.Fuel
}

func TestMinimalAndEvidence(t *testing.T) {
	for _, c := range []struct {
		name  string
		run   func(*mir.Program, opt.Options) (opt.Report, error)
		opts  opt.Options
		polls bool
	}{
		{"minimal", opt.Minimal, opt.Options{}, true},
		{"minimal evidence", opt.Minimal, opt.Options{Evidence: true}, false},
		{"evidence", opt.Run, opt.Options{Evidence: true}, false},
	} {
		p := readCase(t, "testdata/recursion.mir").program
		c.run(p, c.opts)
		if err := p.Check(); err != nil {
			t.Fatal(c.name, err)
		}
		if got := count(p, "poll"); got > 0 != c.polls {
			t.Errorf("%s: %d polls", c.name, got)
		}
		if f := p.Funcs[1]; f.Instrs[f.Blocks[0].Code[0]].Op != mir.StackCheck {
			t.Errorf("%s: no stack check opens\n%v", c.name, f)
		}
	}
}
