package runner

import (
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/machine"
)

// A WordFunc is a host function that converts its own values. It reads all of its arguments before it
// writes a result, as they may share memory, and holds the pointers in its results in the state's scope.
type WordFunc func(s *State, args, results []uint64) error

// wordFunc returns a host as the interpreter calls it, and as native code does if it has no direct call.
// A program may declare thousands, so each is prepared at its first call.
func (l *Linked) wordFunc(index int) WordFunc {
	var function any
	if index < len(l.Funcs) {
		function = l.Funcs[index]
	}
	if run, ok := function.(WordFunc); ok {
		return run
	}
	prepared := sync.OnceValue(func() WordFunc {
		return l.Links.onWords(&l.program.checked.Program.Hosts[index], function, l.hostCall(index))
	})
	return func(s *State, args, results []uint64) error { return prepared()(s, args, results) }
}

// OnWords returns a granted Go function, such as Funcs may hold, as a WordFunc.
func (l *Links) OnWords(declared *core.Host, function any) WordFunc {
	return l.onWords(declared, function, machine.Function(function, machine.Signature{Params: declared.Params, Results: declared.Results}))
}

func (l *Links) onWords(declared *core.Host, function any, direct *machine.Call) WordFunc {
	call := direct.FromGo(declared.Results)
	if call == nil {
		call = reflected{declared, function, &l.Bindings}.call
	}
	cancels, wrap := l.Cancels && declared.Kind == core.Granted, l.Wrap
	return func(s *State, args, results []uint64) error {
		if cancels {
			if err := s.Context.Err(); err != nil {
				return err
			}
		}
		err := call(s, args, results)
		if err != nil && wrap != nil {
			return wrap(declared.Name, err)
		}
		return err
	}
}
