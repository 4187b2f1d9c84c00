// Package wx maps verified code, never writable and executable at once, and the stacks that it runs on.
//
// A mapping goes through its states in one order: unmapped, read-write,
// read-execute, unmapped. Its bytes are read back and hashed after the copy and
// again after the change of protection, and it has an address only once both
// hashes equal that of the verified image. [Map] gives an image a mapping of its
// own. An [Arena] takes the same steps, and lets many images share one.
package wx

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64image"
)

// MaxCodeBytes is the size of the largest image that is mapped.
const MaxCodeBytes = 64 << 20

// State is the state of a mapping. Its numbers are stable: evidence records hold them.
type State uint8

// The states.
const (
	Unmapped State = iota
	ReadWrite
	ReadExecute
)

// Step is a step in the life of a mapping.
type Step uint8

// The steps, in order.
const (
	Admit Step = iota
	Allocate
	HashCopy
	Protect
	HashProtected
	Release
)

func (s Step) String() string {
	return [...]string{
		"admitting the image", "mapping memory", "reading back the copy",
		"making the code executable", "reading back the executable code", "unmapping the code",
	}[s]
}

// The causes of an Error, besides the error of a system call.
var (
	ErrUnsupported = errors.New("native code runs only on linux/amd64")
	ErrDenied      = errors.New("the process may not make memory executable")
	ErrUnverified  = errors.New("the image has not been verified")
	ErrCodeLimit   = fmt.Errorf("the image is larger than %d bytes", MaxCodeBytes)
	ErrHash        = errors.New("the bytes are not those that were verified")
	ErrUnmapped    = errors.New("the code is not mapped")
)

// Error is the failure of a step.
type Error struct {
	Step Step
	Err  error
}

func (e *Error) Error() string { return e.Step.String() + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// A Seam lets a test inject faults. It is called before each step from Allocate
// on, with the mapped memory if there is any, and its error fails that step.
type Seam func(step Step, memory []byte) error

// Mapping is executable code in memory.
type Mapping struct {
	Image *x64image.Verified
	// Trace lists the states so far, from the first Unmapped on.
	Trace []State
	// Copied and Protected are the hashes that were read back in ReadWrite and in ReadExecute.
	Copied, Protected seal.Hash

	hint         uintptr             // the address to ask for
	size, offset int                 // of the memory, and of the image in it
	fill         func(memory []byte) // if not nil, writes what else the memory is to hold
	memory       []byte              // an arena may supply it, writable and zero
	seam         Seam
}

// Map maps an image. The seam is nil outside tests. Every error is an *Error, and leaves nothing mapped.
func Map(image *x64image.Verified, seam Seam) (*Mapping, error) {
	if err := admit(image); err != nil {
		return nil, err
	}
	m := &Mapping{Image: image, size: image.Len(), seam: seam}
	if err := m.open(); err != nil {
		return nil, err
	}
	return m, nil
}

func admit(image *x64image.Verified) error {
	switch {
	case !Supported:
		return &Error{Admit, ErrUnsupported}
	case !image.Valid():
		return &Error{Admit, ErrUnverified}
	case image.Len() > MaxCodeBytes:
		return &Error{Admit, ErrCodeLimit}
	}
	return nil
}

// open takes every step up to the release.
func (m *Mapping) open() error {
	m.Trace = append(make([]State, 0, 4), Unmapped)
	for step := Allocate; step < Release; step++ {
		if err := m.take(step); err != nil {
			return m.abandon(err)
		}
	}
	return nil
}

// abandon unmaps the memory after a failure, and returns that failure whatever happens.
func (m *Mapping) abandon(err error) error {
	if m.memory != nil {
		_ = Free(m.memory)
	}
	return err
}

// Address returns the address of the entry, or 0 once the code is unmapped.
func (m *Mapping) Address() uintptr { return addressOf(m.memory) }

func addressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

// Unmap releases the memory. Nothing may be running in it.
func (m *Mapping) Unmap() error { return m.take(Release) }

func (m *Mapping) take(step Step) (err error) {
	if m.seam != nil {
		err = m.seam(step, m.memory)
	}
	if err == nil {
		err = m.perform(step)
	}
	if err != nil {
		return &Error{step, err}
	}
	return nil
}

func (m *Mapping) perform(step Step) (err error) {
	switch step {
	case Allocate:
		if m.memory == nil {
			m.memory, err = allocate(m.hint, m.size)
		}
		if err != nil {
			return err
		}
		m.Trace = append(m.Trace, ReadWrite)
		if m.fill != nil {
			m.fill(m.memory)
		}
		m.Image.CopyTo(m.memory[m.offset:])
	case HashCopy:
		err = m.readBack(&m.Copied)
	case Protect:
		err = protect(m.memory)
		if err == nil {
			m.Trace = append(m.Trace, ReadExecute)
		}
	case HashProtected:
		err = m.readBack(&m.Protected)
	case Release:
		if m.memory == nil {
			return ErrUnmapped
		}
		err = Free(m.memory)
		if err == nil {
			m.memory, m.Trace = nil, append(m.Trace, Unmapped)
		}
	}
	return err
}

func (m *Mapping) readBack(hash *seal.Hash) error {
	*hash = seal.Of(m.memory[m.offset:][:m.Image.Len()])
	if *hash != m.Image.CodeHash() {
		return ErrHash
	}
	return nil
}
