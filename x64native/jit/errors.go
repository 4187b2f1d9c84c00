package jit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/wx"
)

var (
	// ErrClosed is the error of a call to a unit that has been closed.
	ErrClosed = errors.New("jit: the unit is closed")
	// ErrNoUnit is the error of using a unit that did not come from a compilation, such as the nil of a failed one.
	ErrNoUnit = errors.New("jit: there is no unit")
	// ErrEmpty is the error of a call to a slot that holds no unit.
	ErrEmpty = errors.New("jit: the slot is empty")
	// ErrNoEntry is wrapped by the error for a name that is no function of the program, or no entry of the unit.
	ErrNoEntry = errors.New("jit: no such entry")
	// ErrOption is wrapped by the error for an option that makes no sense.
	ErrOption = errors.New("jit: bad option")
	// ErrUnsupported is wrapped by the error for a platform that cannot do what was asked.
	ErrUnsupported = errors.New("jit: not supported on this machine")
	// ErrStage is the error of a stage of the lifecycle that did not come from the one before it.
	ErrStage = errors.New("jit: the value did not come from the previous stage")
	// ErrUndecided is wrapped by the error of a call that compares two errors, of which
	// one may or may not be the Go variable that the other stands for. See [Error].
	ErrUndecided = marshal.ErrUndecided
	// ErrMappings is the refusal to map more when the process is near the kernel's limit on
	// mappings, or when its native stacks would take more than half of its limit on address space.
	ErrMappings = wx.ErrBudget
)

// ArgumentError reports a Go value or type that does not fit the program.
type ArgumentError struct {
	Func string // the entry or host function
	Name string // the parameter, result or static path; empty if the list as a whole is wrong
	Err  error
}

func (e *ArgumentError) Error() string {
	if e.Name == "" {
		return fmt.Sprintf("%s: %v", e.Func, e.Err)
	}
	return fmt.Sprintf("%s: %s: %v", e.Func, e.Name, e.Err)
}

// Unwrap returns the cause.
func (e *ArgumentError) Unwrap() error { return e.Err }

// CapabilityError is the refusal of a program that calls host functions which were not granted.
type CapabilityError struct {
	Missing []string // their names, in the order of the manifest
}

func (e *CapabilityError) Error() string {
	return "jit: the program calls host functions that were not granted: " + strings.Join(e.Missing, ", ")
}

// AttestationError is the refusal of code that is not the code named by [Attested].
type AttestationError struct{ Want, Got seal.Hash }

func (e *AttestationError) Error() string {
	return fmt.Sprintf("jit: the code has the hash %v, not the attested %v", e.Got, e.Want)
}

// HostError is the failure of a host function, which ended the call.
type HostError struct {
	Name string
	Err  error
}

func (e *HostError) Error() string { return "host function " + e.Name + ": " + e.Err.Error() }

// Unwrap returns what the host function returned.
func (e *HostError) Unwrap() error { return e.Err }
