package cli

import (
	"flag"
	"fmt"
	"time"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/x64native/jit"
)

func demoCommand() command {
	return command{
		name: "demo", summary: "turn a bytecode interpreter written in Go into native code, and time it",
		details:  "Specializes the Go interpreter of the CoreVM0 stack machine to the guest program\nbranch_mix, runs it on 4 million elements, and times it beside that same\ninterpreter as built by Go.",
		examples: []string{"demo"},
		setup:    func(*flag.FlagSet) action { return demo },
	}
}

func demo(e *env, operands []string) error {
	if len(operands) > 0 {
		return errOperands
	}
	code := corevm0.BranchMix().Code
	array, reps := corevm0.LargeInput()
	start := time.Now()
	prog, err := gosrc.Compile("interp.go", []byte(corevm0.Source), "Run")
	if err != nil {
		return err
	}
	unit, err := jit.Compile(prog, "Run", jit.Static("code", code))
	if err != nil {
		return err
	}
	defer unit.Close()
	compiling := time.Since(start)

	var got []any
	var want float64
	times, err := e.least(3,
		timed(func() (err error) { got, err = unit.Call(e.ctx, array, reps); return err }),
		timed(func() error { want = corevm0.Run(code, array, reps); return nil }))
	if err != nil {
		return err
	}
	if got[0] != want {
		return fmt.Errorf("the compiled code gives %v, and the interpreter %v", got[0], want)
	}
	return e.print(
		map[string]any{"result": got[0], "engine": fmt.Sprint(unit.Engine()), "compileNs": compiling, "specializedNs": times[0], "interpreterNs": times[1]},
		fmt.Sprintf("%v\nGo interpreter  %8s\nspecialized     %8s  (%.1fx as fast, %v)\ncompiling       %8s  (from Go source)\n",
			got[0], brief(times[1]), brief(times[0]), float64(times[1])/float64(times[0]), unit.Engine(), brief(compiling)))
}
