// Package compose, for tools that drive one stage of the compiler, lays out the fragments of two
// sealed capsules as one image and resolves their relative fields. It adds no instruction but the
// terminals: INT3 in a closed image, the envelope in an executable one. Either is only data until
// the validator accepts it.
package compose

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/support/envelope"
)

// Every error of this package wraps one of these.
var (
	ErrSeal       = errors.New("a capsule does not match its seal")
	ErrLimit      = errors.New("the image is past a limit")
	ErrOwnership  = errors.New("the fragments do not own the capsule's bytes")
	ErrRelocation = errors.New("a relative field cannot be resolved")
)

// Closed composes the image whose terminals are INT3.
func Closed(set *capsule.Set) (*capsule.Image, error) { return compose(set, true) }

// Executable composes the image whose terminals are the set's envelope, with its entry at offset 0.
func Executable(set *capsule.Set) (*capsule.Image, error) { return compose(set, false) }

const int3 = 0xcc

// A source is a capsule being read from start to end.
type source struct {
	*capsule.Capsule
	at, fragment, fixup int
}

type composer struct {
	set               *capsule.Set
	image             *capsule.Image
	body, transitions source
	falls             bool // whether control runs on from what has been placed
}

func compose(set *capsule.Set, closed bool) (*capsule.Image, error) {
	totals, err := survey(set, closed)
	if err != nil {
		return nil, err
	}
	if set.Sealed() && (set.TransitionsSeal() != set.Transitions.Seal || set.BodySeal() != set.Body.Seal) {
		return nil, ErrSeal
	}
	m := &capsule.Image{
		Closed: closed, Totals: totals, Body: set.Body.Seal, Transitions: set.Transitions.Seal,
		Code:        make([]byte, 0, totals.BodyBytes+totals.TransitionBytes+totals.TerminalBytes),
		Ranges:      make([]capsule.Range, len(set.Body.Fragments)),
		Relocations: make([]capsule.Relocation, 0, len(set.Body.Fixups)+len(set.Transitions.Fixups)),
		FallsInto:   make([]int32, 0, totals.Labels),
	}
	c := composer{set: set, image: m, body: source{Capsule: &set.Body}, transitions: source{Capsule: &set.Transitions}}
	if err := c.place(); err != nil {
		return nil, err
	}
	if err := c.relocate(); err != nil {
		return nil, err
	}
	m.Entry, m.CodeHash = m.Ranges[1].Offset, seal.Of(m.Code)
	if !set.Sealed() {
		return m, nil
	}
	if err := sealReceipts(m); err != nil {
		return nil, err
	}
	return m, nil
}

func sealReceipts(m *capsule.Image) error {
	var size int
	m.Seal, size = m.Digest()
	return within("bytes of receipts", size, capsule.MaxRecordBytes)
}

// place copies each fragment into the image, and notes where its fields now are.
func (c *composer) place() error {
	for i, f := range c.set.Body.Fragments {
		var err error
		switch {
		case f.Kind.IsTerminal():
			c.terminal(i, f.Kind)
		case f.Kind == capsule.Transition:
			err = c.expand(i, f)
		default:
			err = c.copy(i, f, &c.body)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range [...]*source{&c.body, &c.transitions} {
		if s.at != len(s.Code) || s.fixup != len(s.Fixups) {
			return fmt.Errorf("%w: %d bytes and %d fixups are left over", ErrOwnership, len(s.Code)-s.at, len(s.Fixups)-s.fixup)
		}
	}
	if left := len(c.transitions.Fragments) - c.transitions.fragment; left != 0 {
		return fmt.Errorf("%w: the body does not place %d transitions", ErrOwnership, left)
	}
	return nil
}

func (c *composer) terminal(i int, kind capsule.Kind) {
	m := c.image
	put := func(i int, code []byte) {
		m.Ranges[i] = capsule.Range{Offset: int32(len(m.Code)), Size: int32(len(code) - len(m.Code))}
		m.Code = code
	}
	switch {
	case !m.Closed:
		put(i, envelope.Append(m.Code, c.set.Envelope, kind))
	case kind == capsule.ReturnTerminal:
		put(0, append(m.Code, int3))
		fallthrough
	case kind == capsule.TrapTerminal:
		put(i, append(m.Code, int3))
	}
}

// expand copies the transition that fragment i of the body refers to.
func (c *composer) expand(i int, reference capsule.Fragment) error {
	s := &c.transitions
	if s.fragment == len(s.Fragments) {
		return fmt.Errorf("%w: fragment %d refers to a transition that is missing", ErrOwnership, i)
	}
	f := s.Fragments[s.fragment]
	s.fragment++
	if f.Kind != capsule.Transition || f.Func != reference.Func || f.Block != reference.Block || f.Index != reference.Index || f.Size == 0 {
		return fmt.Errorf("%w: fragment %d refers to another transition than the next", ErrOwnership, i)
	}
	return c.copy(i, f, s)
}

func (c *composer) copy(i int, f capsule.Fragment, s *source) error {
	m := c.image
	if f.Size < 0 || int(f.Size) > len(s.Code)-s.at {
		return fmt.Errorf("%w: the %v that is fragment %d runs past its capsule", ErrOwnership, f.Kind, i)
	}
	r := capsule.Range{Offset: int32(len(m.Code)), Size: f.Size, Source: int32(s.at)}
	m.Ranges[i], m.Code = r, append(m.Code, s.Code[s.at:s.at+int(f.Size)]...)
	s.at += int(f.Size)
	for free := int(r.Source); s.fixup < len(s.Fixups) && int(s.Fixups[s.fixup].At) < s.at; s.fixup++ {
		x := s.Fixups[s.fixup]
		if int(x.At) < free || int(x.At)+int(x.Width) > s.at || x.Base < r.Source || int(x.Base) > s.at {
			return fmt.Errorf("%w: the field at %d is not within fragment %d, or overlaps another", ErrRelocation, x.At, i)
		}
		free = int(x.At) + int(x.Width)
		m.Relocations = append(m.Relocations, capsule.Relocation{Link: x.Link, Width: x.Width, At: r.Offset + x.At - r.Source, Owner: int32(i)})
	}
	switch {
	case f.Kind == capsule.Label && c.falls:
		m.FallsInto = append(m.FallsInto, int32(i))
	case f.Kind == capsule.Prologue || f.Size > 0 && f.Kind != capsule.Padding:
		c.falls = !f.Stops
	}
	return nil
}

// relocate fills in every field, now that all fragments have their offsets.
func (c *composer) relocate() error {
	m, fragments := c.image, c.set.Body.Fragments
	body, transitions := c.set.Body.Fixups, c.set.Transitions.Fixups
	for i := range m.Relocations {
		r, fixups := &m.Relocations[i], &body
		if fragments[r.Owner].Kind == capsule.Transition {
			fixups = &transitions
		}
		x := (*fixups)[0]
		*fixups = (*fixups)[1:]
		if x.Target < 0 || int(x.Target) >= len(fragments) || !mayRefer(x.Link, fragments[x.Target].Kind) {
			return fmt.Errorf("%w: the field at %d has no target of its kind", ErrRelocation, r.At)
		}
		r.Target = m.Ranges[x.Target].Offset
		switch distance := r.Target - (r.At + x.Base - x.At); { // Offsets are far too small to overflow.
		case x.Width == 4:
			binary.LittleEndian.PutUint32(m.Code[r.At:], uint32(distance))
		case x.Width == 1 && distance == int32(int8(distance)):
			m.Code[r.At] = byte(distance)
		default:
			return fmt.Errorf("%w: the %d bytes at %d cannot hold %d", ErrRelocation, x.Width, r.At, distance)
		}
	}
	return nil
}

// mayRefer reports whether a field may name a kind of fragment.
func mayRefer(link capsule.Link, to capsule.Kind) bool {
	switch link {
	case capsule.Jump:
		return to == capsule.Label || to == capsule.Prologue || to == capsule.ReturnTerminal ||
			to == capsule.Site || to == capsule.Transition || to == capsule.Padding // where a yield resumes
	case capsule.Branch:
		return to == capsule.Label || to == capsule.Transition || to == capsule.TrapExit || to == capsule.YieldStub
	case capsule.Call:
		return to == capsule.Prologue || to == capsule.TrapTerminal
	case capsule.Case:
		return to == capsule.Label || to == capsule.Transition
	case capsule.Address:
		return to == capsule.Table || to == capsule.Constant
	}
	return false
}
