package capsule

import (
	"sync"

	"github.com/residua/residua/core/seal"
)

// encoders holds the buffers of records that are only hashed.
var encoders = sync.Pool{New: func() any { return new(seal.Encoder) }}

func finish(e *seal.Encoder) seal.Hash {
	defer encoders.Put(e)
	return e.Sum()
}

// Sealed reports whether either capsule has a seal. Capsules that are never stored or sent need
// none, as the validator trusts no seal. The image that is composed of them then has only its CodeHash.
func (s *Set) Sealed() bool {
	return s.Body.Seal != seal.Hash{} || s.Transitions.Seal != seal.Hash{}
}

// Reseal sets the seals of both capsules from what they now hold.
func (s *Set) Reseal() {
	s.Transitions.Seal = s.TransitionsSeal()
	s.Body.Seal = s.BodySeal()
}

// TransitionsSeal computes what Transitions.Seal should be.
func (s *Set) TransitionsSeal() seal.Hash {
	e := s.record("residua:x64:transition-capsule:v1")
	s.Transitions.encode(e)
	return finish(e)
}

// BodySeal computes what Body.Seal should be. It covers Transitions.Seal.
func (s *Set) BodySeal() seal.Hash {
	e := s.record("residua:x64:body-capsule:v1")
	e.Hash(s.Transitions.Seal)
	s.Body.encode(e)
	return finish(e)
}

// PlanHash identifies the plan: the order and size of the fragments, the frames and the places of values.
func (s *Set) PlanHash() seal.Hash {
	e := s.record("residua:x64:plan:v1")
	encodeFragments(e, s.Body.Fragments)
	encodeFragments(e, s.Transitions.Fragments)
	e.Count(len(s.Certificate.Funcs))
	for _, f := range s.Certificate.Funcs {
		e.Naturals(f.Size, f.Spills, int32(len(f.Slots)), int32(len(f.MapAt)), int32(len(f.Maps)), int32(len(f.Homes)))
		e.Naturals(f.Slots...)
		e.Naturals(f.MapAt...)
		for _, h := range f.Maps {
			e.Naturals(int32(h.Value), int32(h.Place))
		}
		for _, h := range f.Homes {
			e.Naturals(int32(h.Value), int32(h.Block), h.Offset)
		}
	}
	return finish(e)
}

func (s *Set) record(domain string) *seal.Encoder {
	e := encoders.Get().(*seal.Encoder)
	e.Reset(domain, len(s.Body.Code)+8*(len(s.Body.Fragments)+len(s.Body.Fixups)))
	e.U8(uint8(s.Target))
	e.Version(s.Policy)
	v := s.Envelope
	e.U8(v.ArgWords)
	for _, part := range [...]bool{v.Saves, v.Floats, v.Polls, v.Traps, v.Wide} {
		e.Bool(part)
	}
	return e
}

func (c *Capsule) encode(e *seal.Encoder) {
	e.Bytes(c.Code)
	encodeFragments(e, c.Fragments)
	e.Count(len(c.Fixups))
	for _, f := range c.Fixups {
		e.Naturals(int32(f.Link), int32(f.Width), f.At, f.Base-f.At, f.Target)
	}
}

// encodeFragments leaves out a function and block that are those of the fragment before.
func encodeFragments(e *seal.Encoder, fragments []Fragment) {
	const stops, moves, flagBits = 1, 2, 2
	e.Count(len(fragments))
	last := new(Fragment)
	for i := range fragments {
		f := &fragments[i]
		head := int32(f.Kind) << flagBits
		if f.Stops {
			head |= stops
		}
		if f.Func == last.Func && f.Block == last.Block {
			e.Naturals(head, f.Index, f.Size)
		} else {
			e.Naturals(head|moves, f.Index, f.Size, f.Func, int32(f.Block))
		}
		last = f
	}
}

// Reseal sets CodeHash and Seal from what the image now holds.
func (m *Image) Reseal() {
	m.CodeHash = seal.Of(m.Code)
	m.Seal, _ = m.Digest()
}

// Digest computes what Seal should be, which covers CodeHash, and the size of the receipts in their canonical form.
func (m *Image) Digest() (sum seal.Hash, size int) {
	const fixedPart = 192
	e := encoders.Get().(*seal.Encoder)
	e.Reset("residua:x64:image:v1", fixedPart+4*len(m.Ranges)+11*len(m.Relocations)+3*len(m.FallsInto))
	e.Bool(m.Closed)
	e.Hash(m.Body)
	e.Hash(m.Transitions)
	e.Hash(m.CodeHash)
	t := m.Totals
	e.Naturals(m.Entry, t.Sites, t.Frontiers, t.Labels, t.BodyBytes, t.TransitionBytes, t.TerminalBytes)
	e.Int(t.Work)
	e.Count(len(m.Ranges))
	var last Range // most ranges follow on from it, in the image and in their capsule
	for _, r := range m.Ranges {
		if r.Offset == last.Offset+last.Size && r.Source == last.Source+last.Size {
			e.Naturals(0, r.Size)
		} else {
			e.Naturals(1, r.Size, r.Offset, r.Source)
		}
		last = r
	}
	e.Count(len(m.Relocations))
	for _, r := range m.Relocations {
		e.Naturals(int32(r.Link), int32(r.Width), r.At, r.Owner, r.Target)
	}
	e.Count(len(m.FallsInto))
	e.Naturals(m.FallsInto...)
	size = len(e.Encoded())
	return finish(e), size
}
