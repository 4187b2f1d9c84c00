package jit

import (
	"context"
	"runtime"

	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/runner"
)

// Call runs the entry with a Go value for each remaining parameter, and returns its results.
//
// A number of any type does for a numeric parameter that holds it exactly (a float32
// also takes one that it prints the same, such as 0.1), nil for
// a pointer, slice or error, a []any for a tuple, record or array, and a [Variant]
// for a sum. Slices, strings and pointers are borrowed. [GoType] gives the results' types.
//
// The error is a *core.Trap, a [*HostError], an [*ArgumentError], that of the
// context, or [ErrClosed]. A panic in a host function passes through.
func (u *Unit) Call(ctx context.Context, args ...any) ([]any, error) {
	if !u.exists() {
		return nil, ErrNoUnit
	}
	if len(args) != len(u.params.values) {
		return nil, u.params.miscount("the call has %d", len(args))
	}
	s := machine.State{Context: ctx, Fuel: u.fuel}
	defer s.Scope.Close()
	words := make([]uint64, u.params.words+u.resultRoom())
	rest := words
	for i, p := range u.params.values {
		if err := u.realm.Encode(&s.Scope, args[i], p.Type, rest[:p.Type.NumWords()]); err != nil {
			return nil, u.params.refuse(i, err)
		}
		rest = rest[p.Type.NumWords():]
	}
	for i, r := range u.results.values {
		if _, err := u.realm.GoType(&s.Scope, r.Type); err != nil {
			return nil, u.results.refuse(i, err)
		}
	}
	if err := u.run(&s, words[:u.params.words], rest); err != nil {
		return nil, err
	}
	results := make([]any, len(u.results.values))
	for i, r := range u.results.values {
		var err error
		results[i], err = u.realm.Decode(&s.Scope, r.Type, rest)
		if err != nil {
			return nil, u.results.refuse(i, err)
		}
		rest = rest[r.Type.NumWords():]
	}
	runtime.KeepAlive(args)
	return results, nil
}

// resultRoom is the size of a buffer for the results.
func (u *Unit) resultRoom() int { return max(u.results.words, runner.ResultWords) }

// run is a call in words, on whichever engine is current.
func (u *Unit) run(s *machine.State, args, results []uint64) error {
	v := u.current.Load()
	if v == nil {
		return ErrClosed
	}
	if s.Context == nil {
		s.Context = context.Background()
	} else if err := s.Context.Err(); err != nil {
		return err
	}
	if u.admission != nil {
		if err := u.admit(&s.Scope, args); err != nil {
			return err
		}
		if u.admission.exposes {
			return u.runExposed(v, s, args, results)
		}
	}
	return u.runAdmitted(v, s, args, results)
}

func (u *Unit) runAdmitted(v *version, s *machine.State, args, results []uint64) error {
	if v.entry.Machine == nil {
		return u.runCold(s, args, results)
	}
	err := runner.ErrMissed
	if len(v.guard.alignments) == 0 || v.guard.aligned(args) {
		err = v.entry.Call(s, args, results)
	}
	if err != nil || s.Deoptimized > 0 {
		return u.settle(v.entry.Machine, s, args, results, err)
	}
	return nil
}

// settle deals with a native call that failed or left its speculation.
func (u *Unit) settle(e *machine.Entry, s *machine.State, args, results []uint64, err error) error {
	if s.Deoptimized > 0 || err == runner.ErrMissed {
		u.counts.deoptimized.Add(uint64(s.Deoptimized))
		if u.tiers != nil {
			u.tiers.failed(u, e)
		}
	}
	if err != runner.ErrMissed {
		return err
	}
	u.counts.missed.Add(1)
	return u.runInterpreted(s, args, results)
}

func (u *Unit) runCold(s *machine.State, args, results []uint64) error {
	err := u.runInterpreted(s, args, results)
	if u.tiers != nil {
		u.tiers.called()
	}
	return err
}

// runInterpreted runs the entry with its generic meaning, and adds to the profile of a tiered unit.
func (u *Unit) runInterpreted(s *machine.State, args, results []uint64) error {
	u.counts.interpreted.Add(1)
	return u.linked.Interpreted(u.index).Interpret(s, args, results, u.tiers.observe(u, args))
}
