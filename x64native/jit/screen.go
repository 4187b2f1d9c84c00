package jit

import (
	"cmp"
	"errors"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/screen"
)

// A loss is a screen.Loss that the specializer may yet make harmless.
type loss struct {
	host int
	err  error
}

func refusedStatic(entry string, r *screen.Refusal) error {
	if r == nil {
		return nil
	}
	return &ArgumentError{entry, "static " + r.Path, r.Err}
}

// planScreens finds what the calls of each entry must check for the static values to be as good as their originals.
func (r *request) planScreens(statics []screen.Static) error {
	for i, fn := range indexes(r.source, r.entries) {
		s, losses := screen.New(r.source, fn, statics)
		r.screens[i] = s
		for _, l := range losses {
			err := refusedStatic(r.entries[i], &l.Refusal)
			if l.Host < 0 && l.Host != screen.Stored {
				return err
			}
			r.losses = append(r.losses, loss{l.Host, err})
		}
	}
	return nil
}

// refuseLosses refuses a static value that has lost something which can be seen, given what remains after specialization.
func (r *request) refuseLosses(res *residual) error {
	for _, l := range r.losses {
		if l.host == screen.Stored && res.generic.UsesHeap() || slices.Contains(res.hosts, l.host) {
			return l.err
		}
	}
	return nil
}

// An admission is what an entry checks before each call.
type admission struct {
	screen  *screen.Screen // or nil
	watches bool           // whether the screen is also asked after each host call
	exposes bool           // whether it is also asked at the end of the call
	errors  bool           // whether errors must be told apart beforehand, as attested code cannot ask
}

func (l *linkage) admissionOf(entry int) *admission {
	a := admission{screen: l.screens[entry], errors: l.attested != nil && l.residual.comparesErrors}
	a.watches = a.screen != nil && len(l.residual.hosts) > 0 && a.screen.Watches()
	a.exposes = a.screen != nil && a.screen.Exposes()
	if a == (admission{}) {
		return nil
	}
	return new(a)
}

// isSimple reports whether there is nothing to do but check the arguments with a screen. a may be nil.
func (a *admission) isSimple() bool { return a == nil || !a.watches && !a.exposes && !a.errors }

// runExposed runs an admitted call in which Go may change the original of a static value.
func (u *Unit) runExposed(v *version, s *machine.State, args, results []uint64) error {
	exposure := u.admission.screen.Expose(args)
	err := u.runAdmitted(v, s, args, results)
	refusal := refusedStatic(u.params.owner, exposure.Close())
	if refusal != nil && err != nil {
		return errors.Join(err, refusal)
	}
	return cmp.Or(err, refusal)
}

// admit checks the arguments of a call, in a unit that has an admission.
func (u *Unit) admit(s *marshal.Scope, args []uint64) error {
	a := u.admission
	if a.errors {
		if err := u.realm.CheckComparisons(s); err != nil {
			return err
		}
	}
	if a.screen == nil {
		return nil
	}
	if a.watches {
		memo := s.Memo()
		memo.Entry, memo.Words = u.index, a.screen.Watch(memo.Words[:0], args)
	}
	return refusedStatic(u.params.owner, a.screen.Check(args))
}

// watches reports whether the screens are to be asked after each call of a host.
func (l *linkage) watches(host *core.Host) bool {
	return slices.ContainsFunc(l.screens, func(s *screen.Screen) bool { return s != nil && (s.Watches() || s.ChecksResults(host.Name)) })
}

// watchStatics makes a host function end the call if it has changed a static field, or returns the original of a static value.
func (l *linkage) watchStatics(run runner.WordFunc, declared *core.Host) runner.WordFunc {
	if !l.watches(declared) {
		return run
	}
	thorough := slices.ContainsFunc(declared.Params, runner.Nested)
	var checkers []int
	for i, s := range l.screens {
		if s != nil && s.ChecksResults(declared.Name) {
			checkers = append(checkers, i)
		}
	}
	return func(s *machine.State, args, results []uint64) error {
		if err := run(s, args, results); err != nil {
			return err
		}
		for _, i := range checkers {
			if refusal := l.screens[i].CheckResults(declared.Name, results); refusal != nil {
				return refusedStatic(l.entries[i], refusal)
			}
		}
		if memo := s.Scope.Memo(); len(memo.Words) > 0 {
			return refusedStatic(l.entries[memo.Entry], l.screens[memo.Entry].Recheck(&memo.Words, thorough))
		}
		return nil
	}
}
