package differential

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/opt"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// Interpreter is the reference engine.
func Interpreter(checked *core.Checked) Engine {
	p := interp.New(checked)
	return Engine{"Core interpreter", func(c *Call) error {
		return p.Run(&interp.Env{Host: c.host, Bindings: bindings()}, 0, c.Args, c.Results)
	}}
}

// bindings has the extern that a case may use.
func bindings() heap.Bindings {
	return heap.Bindings{Externs: map[string]reflect.Value{gen.ExternName: reflect.ValueOf(new(gen.ExternValue)).Elem()}}
}

// maxSteps ends the evaluation of a program that a fault has made endless.
const maxSteps = 10_000_000

// evaluator runs Machine IR that was made from a Core program. Every access must be checked against its region, and lie in it.
func evaluator(name string, src *core.Program, p *machineir.Program) Engine {
	checked, illFormed := core.Check(src)
	if illFormed == nil {
		illFormed = p.Check()
	}
	return Engine{name, func(c *Call) error {
		if illFormed != nil {
			return illFormed
		}
		env := eval.Env{MaxSteps: maxSteps, Data: p.Data.Load(), Bindings: bindings()}
		if err := env.Bindings.Fill(src, p.Data, env.Data); err != nil {
			return err
		}
		defer runtime.KeepAlive(&env) // A trap's operands may be in its roots.
		env.Exit = func(call machineir.ExitCall, words []uint64) error {
			if call.Kind == machineir.HostExit {
				return c.host(call.Index, words, words)
			}
			f, state := src.Funcs[call.Index], 0
			for _, v := range f.Blocks[call.Block].Instrs[call.Instr].Args[1:] {
				state += f.Types[v].NumWords()
			}
			results := words[:core.TupleOf(f.Results...).NumWords()]
			return interp.New(checked).Resume(&interp.Env{Host: c.host, Data: env.Data, Bindings: env.Bindings, Roots: env.Roots}, call.Index, call.Block, call.Instr, slices.Clone(words[:state]), results)
		}
		err := eval.Run(p, &env, c.Args, c.Results)
		if env.Unbounded > 0 {
			return fmt.Errorf("%d accesses are to regions of no stated size", env.Unbounded)
		}
		if r, ok := errors.AsType[*eval.Raised](err); ok {
			return Trap(src, p, r.Trap, r.Words, r.Stack[0])
		}
		return err
	}}
}

// optimizedEngine runs what the optimizer makes of a program's first function, whether or not that can be proved safe.
func optimizedEngine(name string, checked *core.Checked, features machineir.Features, keepChecks bool) Engine {
	p, o := lower.Program(checked.Program, []int{0}, lower.Options{Managed: checked.UsesHeap(0)}), opt.Options{Features: features}
	if keepChecks {
		o.KeepChecks = []string{p.Funcs[0].Name}
	}
	if _, err := opt.Run(p, o); err != nil {
		return Engine{name, func(*Call) error { return err }}
	}
	return evaluator(name, checked.Program, p)
}

// Trap returns the error for a trap of p at a position, given the operands of its message.
func Trap(src *core.Program, p *machineir.Program, t machineir.Trap, words []uint64, pos core.Pos) error {
	return &core.Trap{Code: t.Fault, Message: interp.Message(src, t.Format, t.Args, words), Pos: p.Positions.At(pos), Bounds: t.Bounds.Failure(words)}
}

// Engines compiles a program's first function for every engine: the interpreter
// first, Machine IR as lowered and with its checks kept, and then for each target Machine IR as optimized, as
// legalized, and as native code if this processor can run it. Where the compiler falls back, the code that it could not prove is run too.
func Engines(p *core.Program) ([]Engine, error) {
	checked, err := core.Check(p)
	if err != nil {
		return nil, err
	}
	engines := []Engine{Interpreter(checked), evaluator("lowered Machine IR", p, lower.Program(p, []int{0}, lower.Options{Managed: checked.UsesHeap(0)}))}
	engines = append(engines, optimizedEngine("Machine IR with its checks kept", checked, x64target.Baseline.Features(), true))
	if checked.UsesHeap(0) {
		e, err := unitEngine("interpreted unit", p, nil, jit.Interpret())
		if err != nil {
			return nil, err
		}
		engines = append(engines, e)
	}
	for _, target := range x64target.Targets() {
		var stages jit.Stages
		var native []Engine
		if runsNatively && target <= pipeline.HostTarget() {
			e, err := unitEngine(fmt.Sprint("native code for ", target), p, nil, jit.Target(target), jit.RequireNative(), jit.Trace(&stages))
			if err != nil {
				return nil, err
			}
			native = append(native, e)
		} else if _, _, err := pipeline.Compile(checked, []int{0}, pipeline.Options{Target: target, Stages: &stages.Stages}); err != nil {
			return nil, fmt.Errorf("%v: %w", target, err)
		}
		if stages.Artifact.Unproved != nil { // The fallback would hide a fault of the optimizer.
			engines = append(engines, optimizedEngine(fmt.Sprint("unproved Machine IR for ", target), checked, target.Features(), false))
		}
		engines = append(engines,
			evaluator(fmt.Sprint("optimized Machine IR for ", target), stages.Core, stages.Optimized),
			evaluator(fmt.Sprint("final Machine IR for ", target), stages.Core, stages.Artifact.Final))
		engines = append(engines, native...)
	}
	return engines, nil
}
