package capsule

import "github.com/residua/residua/core/seal"

// Reseal sets the seals of both capsules from what they now hold.
func (s *Set) Reseal() {
	s.Transitions.Seal = s.TransitionsSeal()
	s.Body.Seal = s.BodySeal()
}

// TransitionsSeal computes what Transitions.Seal should be.
func (s *Set) TransitionsSeal() seal.Hash {
	e := s.record("residua:x64:transition-capsule:v1")
	s.Transitions.encode(e)
	return e.Sum()
}

// BodySeal computes what Body.Seal should be. It covers Transitions.Seal.
func (s *Set) BodySeal() seal.Hash {
	e := s.record("residua:x64:body-capsule:v1")
	e.Hash(s.Transitions.Seal)
	s.Body.encode(e)
	return e.Sum()
}

// PlanHash identifies the plan: the order and size of the fragments, the frames and the places of values.
func (s *Set) PlanHash() seal.Hash {
	e := s.record("residua:x64:plan:v1")
	encodeFragments(e, s.Body.Fragments)
	encodeFragments(e, s.Transitions.Fragments)
	e.Count(len(s.Certificate.Funcs))
	for _, f := range s.Certificate.Funcs {
		encodeInts(e, f.Size, f.Spills, int32(len(f.Slots)), int32(len(f.MapAt)), int32(len(f.Maps)), int32(len(f.Homes)))
		encodeInts(e, f.Slots...)
		encodeInts(e, f.MapAt...)
		for _, h := range f.Maps {
			encodeInts(e, int32(h.Value), int32(h.Place))
		}
		for _, h := range f.Homes {
			encodeInts(e, int32(h.Value), int32(h.Block), h.Offset)
		}
	}
	return e.Sum()
}

func (s *Set) record(domain string) *seal.Encoder {
	e := seal.New(domain)
	e.U8(uint8(s.Target))
	e.Version(s.Policy)
	v := s.Envelope
	e.U8(v.Lanes)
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
		e.U8(uint8(f.Link))
		e.U8(f.Width)
		encodeInts(e, f.At, f.Base-f.At, f.Target)
	}
}

func encodeFragments(e *seal.Encoder, fragments []Fragment) {
	e.Count(len(fragments))
	for _, f := range fragments {
		e.U8(uint8(f.Kind))
		e.Bool(f.Stops)
		encodeInts(e, f.Func, int32(f.Block), f.Index, f.Size)
	}
}

func encodeInts(e *seal.Encoder, numbers ...int32) {
	for _, n := range numbers {
		e.Int(int64(n))
	}
}

// Reseal sets CodeHash and Seal from what the image now holds.
func (m *Image) Reseal() {
	m.CodeHash = seal.Of(m.Code)
	m.Seal = seal.Of(m.Record())
}

// Record returns the receipts in the canonical form that Seal is the hash of. It covers CodeHash.
func (m *Image) Record() []byte {
	e := seal.New("residua:x64:image:v1")
	e.Bool(m.Closed)
	e.Hash(m.Body)
	e.Hash(m.Transitions)
	e.Hash(m.CodeHash)
	t := m.Totals
	encodeInts(e, m.Entry, t.Sites, t.Frontiers, t.Labels, t.BodyBytes, t.TransitionBytes, t.TerminalBytes)
	e.Int(t.Work)
	e.Count(len(m.Ranges))
	for _, r := range m.Ranges {
		encodeInts(e, r.Offset, r.Size, r.Source)
	}
	e.Count(len(m.Relocations))
	for _, r := range m.Relocations {
		e.U8(uint8(r.Link))
		e.U8(r.Width)
		encodeInts(e, r.At, r.Owner, r.Target)
	}
	e.Count(len(m.FallsInto))
	encodeInts(e, m.FallsInto...)
	return e.Encoded()
}
