package jit

import (
	"context"
	"sync/atomic"
)

// Slot is a place that callers go through to reach the current version of an
// entry. Each call runs wholly on one version, and takes no lock. The zero Slot is empty.
type Slot[In, Out any] struct {
	current atomic.Pointer[Func[In, Out]]
}

// Publish checks a unit's types as [Bind] does, and makes it the current version.
// It returns the unit that it replaced, or nil. That one can be closed at once:
// calls that have begun on it finish, and no caller of the slot sees [ErrClosed].
func (s *Slot[In, Out]) Publish(u *Unit) (previous *Unit, err error) {
	f, err := Bind[In, Out](u)
	if err != nil {
		return nil, err
	}
	if u.current.Load() == nil {
		return nil, ErrClosed
	}
	return s.current.Swap(f).Unit(), nil
}

// Invalidate withdraws the native code of the current version, as [Unit.Invalidate] does.
func (s *Slot[In, Out]) Invalidate() {
	if u := s.Unit(); u != nil {
		u.Invalidate()
	}
}

// Clear empties the slot, and returns the unit that it held, or nil.
func (s *Slot[In, Out]) Clear() *Unit { return s.current.Swap(nil).Unit() }

// Unit returns the current version, or nil.
func (s *Slot[In, Out]) Unit() *Unit { return s.current.Load().Unit() }

// Call calls the current version, or fails with [ErrEmpty].
func (s *Slot[In, Out]) Call(ctx context.Context, in In) (out Out, err error) {
	for f := s.current.Load(); f != nil; {
		// A bare ErrClosed means that the call has not begun.
		out, err = f.Call(ctx, in)
		if err == nil || err != ErrClosed {
			return out, err
		}
		closed := f
		f = s.current.Load()
		if f == closed {
			return out, err
		}
	}
	return out, ErrEmpty
}
