package runner

import (
	"errors"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/internal/machine"
)

// ErrMissed is the error of a call that raised [Options.Miss].
var ErrMissed = errors.New("broken assumption")

// Native returns the entry with the given index in native code, which it validates and maps if need be. The code is that of
// the linked program, or of a variant with the same hosts and data. An error that matches wx.ErrDenied leaves the interpreter.
func (l *Linked) Native(code *Code, index int) (Entry, error) {
	mapped, err := code.load()
	if err != nil {
		return Entry{}, err
	}
	f := code.program.checked.Program.Funcs[code.program.entries[index]]
	c := machine.Config{
		Selector: index, Args: countWords(typesOf(f, f.Params())), Results: countWords(f.Results), Transfer: code.transfer,
		Data: l.Data, Stack: l.Stack, Metered: l.Metered, Handler: &handler{l, code}, TrapViews: code.trapViews,
		Calls: l.directCalls(code), Heap: code.heap,
	}
	if code.program != l.program { // A variant's frames hold the state of its safe points, and a profile changes what it inlines.
		c.Stack = int(min(interp.Room(code.program.checked.Program, c.Stack), math.MaxInt))
	}
	native, err := machine.NewEntry(mapped, c)
	return Entry{native, l, index}, err
}

// A handler serves the exits and traps of native code.
type handler struct {
	*Linked
	code *Code
}

// Exit implements machine.Handler.
func (h *handler) Exit(at machine.Stop, index int) error {
	call, words := &h.code.exits[index], at.Words()
	switch call.Kind {
	case machineir.HostExit:
		if h.code.program.sweepsErrors && at.Scope.ErrorsFull() {
			at.Scope.SweepErrors(words, at.Detach())
		}
		at.Scope.Trim()
		return h.hosts[call.Index](at.State, words, words)
	case machineir.MathExit:
		var x [3]float64
		for i := range op.Math(call.Index).Arity() {
			x[i] = math.Float64frombits(words[i])
		}
		words[0] = math.Float64bits(op.Math(call.Index).Eval(x[0], x[1], x[2]))
		return nil
	}
	return h.deoptimize(at, call)
}

// Trap implements machine.Handler.
func (h *handler) Trap(at machine.Stop) error {
	t := &h.code.traps[at.Site().Trap]
	if h.code.miss != "" && t.Format == h.code.miss {
		return ErrMissed
	}
	message := interp.Message(h.code.program.checked.Program, t.Format, t.Args, at.Words())
	return h.report(&core.Trap{Code: t.Fault, Message: message, Bounds: t.Bounds.Failure(at.Words())}, h.stack(at))
}

// Fail implements machine.Handler.
func (h *handler) Fail(at machine.Stop, exit int, err error) error {
	if exit != machine.NoExit && h.code.exits[exit].Kind == machineir.HostExit {
		return h.hostError(h.code.exits[exit].Index, err)
	}
	fault, traps := errors.AsType[op.Fault](err)
	if !traps {
		return err
	}
	return h.report(&core.Trap{Code: fault}, h.stack(at))
}

// stack returns the positions of the native frames, innermost first.
func (h *handler) stack(at machine.Stop) (stack []core.Position) {
	for _, site := range at.Sites(core.MaxTrapStack) {
		stack = h.code.positions.AppendChain(stack, site.Pos)
	}
	return stack
}

// deoptimize has the interpreter finish the activation whose safe point failed. Its callers go on natively.
func (h *handler) deoptimize(at machine.Stop, call *machineir.ExitCall) error {
	at.Deoptimized++
	at.Scope.Trim()
	p := h.code.program
	f := p.checked.Program.Funcs[call.Index]
	point := &f.Blocks[call.Block].Instrs[call.Instr]
	state := 0
	for _, v := range point.Args[1:] {
		state += f.Types[v].NumWords()
	}
	a := h.activate(p, at.State, at.Words()[:state], countWords(f.Results))
	if at.Scope.HoldsErrors() {
		a.outer = at.Detach()
	}
	trap, err := a.finish(p.interpreter.Resume(&a.env, call.Index, call.Block, call.Instr, a.args, a.results), at.State, at.Words())
	if trap == nil {
		return err
	}
	callers := h.stack(at)
	callers = callers[min(len(callers), len(p.checked.Program.Positions.AppendChain(nil, point.Pos))):]
	return h.report(trap, append(trap.Stack, callers...))
}
