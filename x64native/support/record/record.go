// Package record, only for Residua's own evidence packages, gives a sealed record its canonical
// bytes. A record lists its fields once, and that list serves to encode it, decode it, hash it, and
// name the first field in which two records differ.
package record

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
)

// Layout lists a record's fields, in order, to a Fields.
type Layout func(*Fields)

// Fields is one walk over a record, which either reads its fields or fills them in.
type Fields struct {
	out     *seal.Encoder // nil while decoding
	rest    []byte
	err     error
	path    string
	trace   *[]field // set while comparing
	sealing bool     // set while hashing
}

type field struct{ name, value string }

// Encode returns the record's bytes.
func Encode(layout Layout) []byte {
	f := Fields{out: new(seal.Encoder)}
	layout(&f)
	return f.out.Encoded()
}

// Digest returns the hash of the record's bytes in a domain, without its own seals.
func Digest(domain string, layout Layout) seal.Hash {
	f := Fields{out: seal.New(domain), sealing: true}
	layout(&f)
	return f.out.Sum()
}

// Decode fills in a record from exactly its canonical bytes.
func Decode(data []byte, layout Layout) error {
	f := Fields{rest: data}
	layout(&f)
	switch {
	case f.err != nil:
		return f.err
	case len(f.rest) > 0:
		return failure.MalformedRecord.With("%d bytes follow it", len(f.rest))
	case !bytes.Equal(Encode(layout), data):
		return failure.MalformedRecord.With("its encoding is not canonical")
	}
	return nil
}

// Compare returns a *failure.Mismatch for the first field that differs, or nil.
func Compare(got, want Layout) error {
	var a, b []field
	got(&Fields{out: new(seal.Encoder), trace: &a})
	want(&Fields{out: new(seal.Encoder), trace: &b})
	// Lists are counted, so records that agree so far have the same field next.
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return &failure.Mismatch{Field: b[i].name, Got: a[i].value, Want: b[i].value}
		}
	}
	return nil
}

// In lists a part of the record, whose fields are named below name.
func (f *Fields) In(name string, layout Layout) {
	outer := f.path
	f.path += name + "."
	layout(f)
	f.path = outer
}

func (f *Fields) note(name, format string, value any) {
	if f.trace != nil {
		*f.trace = append(*f.trace, field{f.path + name, fmt.Sprintf(format, value)})
	}
}

// take returns the next n bytes of the input, or zeros once it has run out.
func (f *Fields) take(name string, n int) []byte {
	if len(f.rest) < n {
		f.fail(failure.MalformedRecord.With("it ends inside %s%s", f.path, name))
		return make([]byte, n)
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *Fields) fail(err error) {
	f.rest = nil
	if f.err == nil {
		f.err = err
	}
}

// U8 lists a byte.
func U8[T ~uint8](f *Fields, name string, p *T) {
	f.note(name, "%d", *p)
	if f.out != nil {
		f.out.U8(uint8(*p))
	} else {
		*p = T(f.take(name, 1)[0])
	}
}

// U32 lists a 32-bit number.
func U32(f *Fields, name string, p *uint32) {
	f.note(name, "%d", *p)
	if f.out != nil {
		f.out.U32(*p)
	} else {
		*p = binary.BigEndian.Uint32(f.take(name, 4))
	}
}

// U64 lists a 64-bit word.
func U64[T ~uint64](f *Fields, name string, p *T) {
	f.note(name, "%#x", uint64(*p))
	if f.out != nil {
		f.out.U64(uint64(*p))
	} else {
		*p = T(binary.BigEndian.Uint64(f.take(name, 8)))
	}
}

// Bool lists a truth value.
func Bool(f *Fields, name string, p *bool) {
	f.note(name, "%v", *p)
	if f.out != nil {
		f.out.Bool(*p)
	} else {
		*p = f.take(name, 1)[0] != 0
	}
}

// Hash lists a digest.
func Hash(f *Fields, name string, p *seal.Hash) {
	f.note(name, "%v", p)
	if f.out != nil {
		f.out.Hash(*p)
	} else {
		*p = seal.Hash(f.take(name, len(p)))
	}
}

// Seal lists a digest of the record itself. [Digest] leaves it out, unless
// the record is a part of the one that is being hashed.
func Seal(f *Fields, name string, p *seal.Hash) {
	if !f.sealing || f.path != "" {
		Hash(f, name, p)
	}
}

// Version lists three 16-bit numbers.
func Version(f *Fields, name string, p *seal.Version) {
	f.note(name, "%v", p)
	if f.out != nil {
		f.out.Version(*p)
		return
	}
	for i := range p {
		p[i] = binary.BigEndian.Uint16(f.take(name, 2))
	}
}

// List lists a count and then the items, each of which takes at least a byte.
func List[T any](f *Fields, name string, p *[]T, item func(f *Fields, name string, p *T)) {
	n := uint32(len(*p))
	U32(f, name+".count", &n)
	if f.out == nil {
		if uint64(n) > uint64(len(f.rest)) {
			f.fail(failure.MalformedRecord.With("%s%s cannot have %d items", f.path, name, n))
			n = 0
		}
		*p = append([]T(nil), make([]T, n)...)
	}
	for i := range *p {
		item(f, fmt.Sprintf("%s[%d]", name, i), &(*p)[i])
	}
}

// Count converts a length to the width of a record's field.
func Count(name string, n int) (uint32, error) {
	if n < 0 || uint64(n) > math.MaxUint32 {
		return 0, failure.MetricOverflow.With("%s is %d", name, n)
	}
	return uint32(n), nil
}

// CheckSeal compares a record's seal with the digest of its other fields.
func CheckSeal(name string, stated, computed seal.Hash) error {
	if stated != computed {
		return &failure.Mismatch{Field: name, Got: stated.String(), Want: computed.String()}
	}
	return nil
}

// Part lists a record inside another. It serves as the item of a List.
func Part[T any, P interface {
	*T
	Fields(*Fields)
}](f *Fields, name string, p *T) {
	f.In(name, P(p).Fields)
}
