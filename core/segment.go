package core

import (
	"encoding/binary"
	"unsafe"
)

// Segment is all of a program's constant data, laid out as one run of bytes.
// Every engine reads constants from a loaded segment. After them it has room
// for what only Go can supply, which package heap fills in.
type Segment struct {
	Bytes        []byte
	Offsets      []int64 // of each Program.Data
	Addresses    []int64 // where Bytes holds an offset that Load turns into an address
	Externs      []int64 // where the value of each Program.Externs goes
	TypeWords    int64   // where the type words of Program.Concretes go, eight bytes each
	HasTypeWords bool
}

// Segment lays out the program's constant data.
func (p *Program) Segment() Segment {
	s := Segment{Offsets: make([]int64, len(p.Data))}
	var size int64
	for i, d := range p.Data {
		s.Offsets[i] = size
		size += roundUp(int64(len(d.Bytes)), 8)
	}
	for _, e := range p.Externs {
		s.Externs = append(s.Externs, size)
		size += roundUp(e.Type.size, 8)
	}
	s.TypeWords, s.HasTypeWords = size, len(p.Concretes) > 0
	size += 8 * int64(len(p.Concretes))
	s.Bytes = make([]byte, size)
	for i, d := range p.Data {
		copy(s.Bytes[s.Offsets[i]:], d.Bytes)
		for _, link := range d.Links {
			at := s.Offsets[i] + link.Offset
			binary.LittleEndian.PutUint64(s.Bytes[at:], uint64(s.Offsets[link.Target]+link.Addend))
			s.Addresses = append(s.Addresses, at)
		}
	}
	return s
}

// Known returns how many of the bytes are known before Go has supplied its part.
func (s *Segment) Known() int64 {
	switch {
	case len(s.Externs) > 0:
		return s.Externs[0]
	case s.HasTypeWords:
		return s.TypeWords
	}
	return int64(len(s.Bytes))
}

// Load returns a copy of the segment on the heap, with its addresses filled in.
// They stay valid for as long as the copy is kept alive. It is never empty, so
// that even an empty object has an address inside it.
//
//go:noinline
func (s Segment) Load() []uint64 {
	words := make([]uint64, len(s.Bytes)/8+1)
	base := unsafe.Pointer(&words[0])
	copy(unsafe.Slice((*byte)(base), len(s.Bytes)), s.Bytes)
	for _, at := range s.Addresses {
		words[at/8] += uint64(uintptr(base))
	}
	return words
}
