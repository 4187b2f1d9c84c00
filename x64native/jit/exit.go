package jit

import (
	"errors"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/internal/machine"
)

// errMissed is how native code refuses arguments that break an assumption. It has done nothing, and no caller sees it.
var errMissed = errors.New("broken assumption")

// A handler serves the exits and traps of one build for one linkage.
type handler struct {
	*linkage
	build *build
}

// Exit implements machine.Handler.
func (h *handler) Exit(at machine.Stop, index int) error {
	call, lanes := &h.build.exits[index], at.Lanes()
	switch call.Kind {
	case machineir.HostExit:
		if call.Index >= len(h.hosts) {
			return h.serveHidden(h.build.program, call.Index, at.State, lanes)
		}
		host := &h.hosts[call.Index]
		if host.needsWords(at.State) {
			return host.call(at.State, lanes, lanes, [][]uint64{at.Detach()})
		}
		return host.run(at.State, lanes, lanes)
	case machineir.MathExit:
		var x [3]float64
		for i := range op.Math(call.Index).Arity() {
			x[i] = math.Float64frombits(lanes[i])
		}
		lanes[0] = math.Float64bits(op.Math(call.Index).Eval(x[0], x[1], x[2]))
		return nil
	}
	return h.deoptimize(at, call)
}

// Trap implements machine.Handler.
func (h *handler) Trap(at machine.Stop) error {
	t := &h.build.traps[at.Site().Trap]
	if h.build.miss != "" && t.Format == h.build.miss {
		return errMissed
	}
	message := interp.Message(h.build.program.checked.Program, t.Format, t.Args, at.Lanes())
	return withStack(&core.Trap{Code: t.Fault, Message: message}, h.locate(h.stack(at)))
}

// stack returns the positions of the native frames, innermost first.
func (h *handler) stack(at machine.Stop) (stack []core.Position) {
	for _, site := range at.Sites(core.MaxTrapStack) {
		stack = h.build.positions.AppendChain(stack, site.Pos)
	}
	return stack
}

// deoptimize has the interpreter finish the activation whose safe point failed. Its callers go on natively.
func (h *handler) deoptimize(at machine.Stop, call *machineir.ExitCall) error {
	at.Deoptimized++
	p := h.build.program.checked.Program
	f := p.Funcs[call.Index]
	point := &f.Blocks[call.Block].Instrs[call.Instr]
	state, results := 0, 0
	for _, v := range point.Args[1:] {
		state += f.Types[v].NumLanes()
	}
	for _, t := range f.Results {
		results += t.NumLanes()
	}
	a := h.activate(h.build.program, at.State, at.Lanes()[:state], results)
	a.outer = at.Detach()
	trap, err := a.finish(a.program.interpreter.Resume(&a.env, call.Index, call.Block, call.Instr, a.args, a.results), at.State, at.Lanes())
	if trap == nil {
		return err
	}
	callers := h.stack(at)
	callers = callers[min(len(callers), len(p.Positions.AppendChain(nil, point.Pos))):]
	return withStack(trap, h.locate(append(trap.Stack, callers...)))
}
