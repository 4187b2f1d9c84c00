package seal

import (
	"crypto/sha256"
	"hash"
)

// A Stream gives the hash that an Encoder would, for data too large to be held.
type Stream struct {
	Encoder
	drained hash.Hash
}

// NewStream starts a stream in a domain.
func NewStream(domain string) *Stream { return &Stream{*New(domain), sha256.New()} }

// Drain hashes and forgets what has been encoded, once there is enough of it.
func (s *Stream) Drain() {
	const enough = 16 << 10
	if len(s.buf) >= enough {
		s.flush()
	}
}

func (s *Stream) flush() {
	s.drained.Write(s.buf)
	s.buf = s.buf[:0]
}

// Sum returns the hash of all that has been encoded.
func (s *Stream) Sum() Hash {
	s.flush()
	return Hash(s.drained.Sum(nil))
}
