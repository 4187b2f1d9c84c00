// Package seal, for programs that store or compare hashes, is the canonical encoding behind every hash and sealed
// record: big-endian fields after a NUL-terminated domain string, hashed with SHA-256.
package seal

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// Hash is a SHA-256 digest. It prints and marshals as lower-case hexadecimal.
type Hash [sha256.Size]byte

// Of hashes bytes as they are, with no domain.
func Of(data []byte) Hash { return sha256.Sum256(data) }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("a hash has %d hexadecimal digits, not %d", hex.EncodedLen(len(h)), len(text))
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Version is a major, minor and patch number.
type Version [3]uint16

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// An Encoder appends fields to a record. The zero Encoder has no domain.
type Encoder struct{ buf []byte }

// New starts a record in a domain, which it terminates with a NUL byte.
func New(domain string) *Encoder {
	buf := make([]byte, 0, 512)
	return &Encoder{append(append(buf, domain...), 0)}
}

// U8 appends one byte.
func (e *Encoder) U8(v uint8) { e.buf = append(e.buf, v) }

// u16 appends two bytes.
func (e *Encoder) u16(v uint16) { e.buf = binary.BigEndian.AppendUint16(e.buf, v) }

// U32 appends four bytes.
func (e *Encoder) U32(v uint32) { e.buf = binary.BigEndian.AppendUint32(e.buf, v) }

// U64 appends eight bytes.
func (e *Encoder) U64(v uint64) { e.buf = binary.BigEndian.AppendUint64(e.buf, v) }

// Int appends a number as a signed varint: the compact form, for the many
// small numbers of a program. Records with fixed-width fields do not use it.
func (e *Encoder) Int(v int64) { e.buf = binary.AppendVarint(e.buf, v) }

// Bool appends 0 or 1.
func (e *Encoder) Bool(v bool) {
	var b uint8
	if v {
		b = 1
	}
	e.U8(b)
}

// Count appends the length of a list as four bytes.
func (e *Encoder) Count(n int) { e.U32(uint32(n)) }

// Bytes appends a counted run of bytes.
func (e *Encoder) Bytes(b []byte) {
	e.Count(len(b))
	e.buf = append(e.buf, b...)
}

// Text appends a counted string.
func (e *Encoder) Text(s string) {
	e.Count(len(s))
	e.buf = append(e.buf, s...)
}

// Hash appends a digest.
func (e *Encoder) Hash(h Hash) { e.buf = append(e.buf, h[:]...) }

// Version appends three 16-bit numbers.
func (e *Encoder) Version(v Version) {
	for _, n := range v {
		e.u16(n)
	}
}

// Encoded returns the record so far, domain included.
func (e *Encoder) Encoded() []byte { return e.buf }

// Sum hashes the record so far.
func (e *Encoder) Sum() Hash { return Of(e.buf) }
