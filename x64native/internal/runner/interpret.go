package runner

import (
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
)

// An activation is one run of the interpreter. It works on its own copy of the
// caller's state and words, so that those can stay on the caller's stack.
type activation struct {
	env           interp.Env
	state         State
	linked        *Linked
	program       *Program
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

func (l *Linked) activate(p *Program, s *State, args []uint64, results int) *activation {
	a := activations.Get().(*activation)
	a.linked, a.program, a.hostFailed = l, p, false
	a.state.Context, a.state.Scope = s.Context, s.Scope
	a.env.Ctx, a.env.Fuel, a.env.Data, a.env.Stack = s.Context, s.Fuel, l.Data, l.Stack
	if p.managed {
		a.env.Bindings, a.env.Budget, a.env.Roots = l.Bindings, s.Budget, a.state.Scope.Roots()
	}
	a.args, a.results = append(a.args[:0], args...), slices.Grow(a.results[:0], results)[:results]
	return a
}

// finish hands back the state and the results, and gives up the activation. It
// tells the program's own trap, whose stack is yet to be located, from any other error.
func (a *activation) finish(err error, s *State, results []uint64) (trap *core.Trap, _ error) {
	s.Fuel, s.Budget, s.Scope = a.env.Fuel, a.env.Budget, a.state.Scope
	if err == nil {
		copy(results, a.results)
	} else if !a.hostFailed {
		trap, _ = err.(*core.Trap)
	}
	a.state, a.linked, a.program, a.outer = State{}, nil, nil, nil
	a.env.Forget()
	clear(a.words[:cap(a.words)])
	activations.Put(a)
	return trap, err
}

func (a *activation) host(index int, args, results []uint64) error {
	if a.program.sweepsErrors && a.state.Scope.ErrorsFull() {
		a.words = append(a.words[:0], a.outer)
		a.env.Words(func(words []uint64) { a.words = append(a.words, words) })
		a.state.Scope.SweepErrors(a.words...)
	}
	if !a.program.managed {
		a.state.Scope.Trim()
	}
	err := a.linked.hosts[index](&a.state, args, results)
	a.hostFailed = err != nil
	return err
}

// Interpret is Call on the interpreter, whether or not the entry has native code. It adds to the profile unless that is nil.
func (e Entry) Interpret(s *State, args, results []uint64, profile *interp.Profile) error {
	l, p := e.linked, e.linked.program
	fn := p.entries[e.index]
	s.Budget = l.Budget
	a := l.activate(p, s, args, countWords(p.checked.Program.Funcs[fn].Results))
	a.env.Profile = profile
	trap, err := a.finish(p.interpreter.Run(&a.env, fn, a.args, a.results), s, results)
	if trap != nil {
		return l.report(trap, trap.Stack)
	}
	return err
}
