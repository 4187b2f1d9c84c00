package differential

import (
	"errors"
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// Interpreter is the reference engine.
func Interpreter(checked *core.Checked) Engine {
	p := interp.New(checked)
	return Engine{"Core interpreter", func(c *Call) error { return p.Run(&interp.Env{Host: c.host}, 0, c.Args, c.Results) }}
}

// maxSteps ends the evaluation of a program that a fault has made endless.
const maxSteps = 10_000_000

// MachineIR evaluates Machine IR that was made from a Core program.
func MachineIR(name string, src *core.Program, p *machineir.Program) Engine {
	illFormed := p.Check()
	return Engine{name, func(c *Call) error {
		if illFormed != nil {
			return illFormed
		}
		exit := func(call machineir.ExitCall, lanes []uint64) error { return c.host(call.Index, lanes, lanes) }
		err := eval.Run(p, &eval.Env{Exit: exit, MaxSteps: maxSteps}, c.Args, c.Results)
		if r, ok := errors.AsType[*eval.Raised](err); ok {
			return Trap(src, p, r.Trap, r.Lanes, r.Stack[0])
		}
		return err
	}}
}

// Trap returns the error for a trap of p at a position, given the operands of its message.
func Trap(src *core.Program, p *machineir.Program, t machineir.Trap, lanes []uint64, pos core.Pos) error {
	return &core.Trap{Code: t.Fault, Message: interp.Message(src, t.Format, t.Args, lanes), Pos: p.Positions.At(pos)}
}

// Engines compiles a program's first function for every engine: the interpreter
// first, Machine IR as lowered, and then for each target Machine IR as optimized and as legalized.
func Engines(p *core.Program) ([]Engine, error) {
	checked, err := core.Check(p)
	if err != nil {
		return nil, err
	}
	engines := []Engine{Interpreter(checked), MachineIR("lowered Machine IR", p, lower.Program(p, []int{0}, lower.Options{}))}
	for _, target := range x64target.Targets() {
		var stages pipeline.Stages
		if _, _, err := pipeline.Compile(checked, []int{0}, pipeline.Options{Target: target, Stages: &stages}); err != nil {
			return nil, fmt.Errorf("%v: %w", target, err)
		}
		engines = append(engines,
			MachineIR(fmt.Sprint("optimized Machine IR for ", target), p, stages.Optimized),
			MachineIR(fmt.Sprint("final Machine IR for ", target), p, stages.Artifact.Final))
	}
	return engines, nil
}
