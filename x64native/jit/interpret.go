package jit

import (
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/x64native/internal/machine"
)

// An activation is one run of the interpreter. It works on its own copy of the
// caller's state and lanes, so that those can stay on the caller's stack.
type activation struct {
	env           interp.Env
	state         machine.State
	linkage       *linkage
	program       *runnable
	args, results []uint64
	outer         []uint64   // the native frames that wait for the results, if any
	words         [][]uint64 // a buffer
	hostFailed    bool
}

var activations = sync.Pool{New: func() any {
	a := new(activation)
	a.env.Host = a.host
	return a
}}

func (l *linkage) activate(p *runnable, s *machine.State, args []uint64, results int) *activation {
	a := activations.Get().(*activation)
	a.linkage, a.program, a.hostFailed = l, p, false
	a.state.Context, a.state.Scope = s.Context, s.Scope
	a.env.Ctx, a.env.Fuel, a.env.Data, a.env.Stack = s.Context, s.Fuel, l.residual.data, max(l.stack, 1)
	a.args, a.results = append(a.args[:0], args...), slices.Grow(a.results[:0], results)[:results]
	return a
}

// finish hands back the state and the results, and gives up the activation. It
// tells the program's own trap, whose stack is yet to be located, from any other error.
func (a *activation) finish(err error, s *machine.State, results []uint64) (trap *core.Trap, _ error) {
	s.Fuel, s.Scope = a.env.Fuel, a.state.Scope
	if err == nil {
		copy(results, a.results)
	} else if !a.hostFailed {
		trap, _ = err.(*core.Trap)
	}
	a.state, a.linkage, a.program, a.outer = machine.State{}, nil, nil, nil
	a.env.Ctx, a.env.Data, a.env.Profile = nil, nil, nil
	clear(a.words[:cap(a.words)])
	activations.Put(a)
	return trap, err
}

func (a *activation) host(index int, args, results []uint64) error {
	if index >= len(a.linkage.hosts) {
		return a.linkage.serveHidden(a.program, index, &a.state, args)
	}
	host := &a.linkage.hosts[index]
	a.words = append(a.words[:0], a.outer)
	if host.needsWords(&a.state) {
		a.env.Words(func(words []uint64) { a.words = append(a.words, words) })
	}
	err := host.call(&a.state, args, results, a.words)
	a.hostFailed = err != nil
	return err
}

// interpret runs an entry with its generic meaning, and adds to the profile unless that is nil.
func (u *Unit) interpret(s *machine.State, args, results []uint64, profile *interp.Profile) error {
	u.counts.interpreted.Add(1)
	a := u.activate(u.residual.generic, s, args, u.results.lanes)
	a.env.Profile = profile
	trap, err := a.finish(a.program.interpreter.Run(&a.env, u.residual.entries[u.index], a.args, a.results), s, results)
	if trap != nil {
		return withStack(trap, u.locate(trap.Stack))
	}
	return err
}
