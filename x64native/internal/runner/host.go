package runner

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/rewrite"
)

// A WordFunc is a host function that converts its own values. It reads all of its arguments before it
// writes a result, as they may share memory, and holds the pointers in its results in the state's scope.
type WordFunc func(s *State, args, results []uint64) error

// A host is a host function that is ready to be called with words.
type host struct {
	run    WordFunc
	params []*core.Type
	lends  bool // whether it may be shown scratch that holds pointers
}

func (l *Linked) newHost(declared *core.Host, index int) host {
	var function any
	if index < len(l.Funcs) {
		function = l.Funcs[index]
	}
	if run, ok := function.(WordFunc); ok {
		return host{run, declared.Params, !declared.MayKeep() && slices.ContainsFunc(declared.Params, rewrite.Nested)}
	}
	return host{run: reflected{declared, function, &l.Bindings}.call, params: declared.Params}
}

// keep serves a hidden host. It must drop nothing: until the next real host, the
// code may use views that only their containers keep alive.
func (p *Program) keep(index int, s *State, args []uint64) {
	if hidden := &p.checked.Program.Hosts[index]; hidden.Name == rewrite.KeepElements {
		s.Scope.HoldElements(hidden.Params[0], args)
	} else {
		s.Scope.Hold(hidden.Params[0], args)
	}
}

// needsWords reports whether call looks at its words.
func (h *host) needsWords(s *State) bool { return h.lends || s.Scope.Full() }

// call is run, after any sweep that is due. words is all that the run holds besides args.
func (h *host) call(s *State, args, results []uint64, words [][]uint64) error {
	if s.Scope.Full() {
		// The sweep may drop the containers that the arguments were loaded from.
		rest := args
		for _, t := range h.params {
			s.Scope.Hold(t, rest)
			rest = rest[t.NumLanes():]
		}
		s.Scope.Sweep(args, words)
	}
	if h.lends {
		s.Scope.Lend(words)
		defer s.Scope.Repay()
	}
	return h.run(s, args, results)
}
