// Package marshal moves Go values to and from words.
//
// A Plan is made once for a Go type and a Core type, and is then a list of
// loads or stores. What a view points to is never converted: Match has shown
// that Go lays it out as Core does, so it is borrowed as it is.
package marshal

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
)

// A load carries one word: a scalar, or a part of a view.
type load struct {
	offset uintptr
	sign   uint64 // the sign bit of a signed integer
	word   int32
	size   uint8
	inView bool
}

// A move carries a part of a Go value that takes more than loads and stores.
type move struct {
	word     int
	offset   uintptr
	core     *core.Type
	goType   reflect.Type
	variants []*Plan // of a sum; their offsets count from the sum's, and their words too
}

// Plan moves values of one Go type. It is safe for concurrent use.
type Plan struct {
	realm   *Realm
	loads   []load
	views   []move
	boxed   []move                      // errors, sums and values of type any
	records map[*core.Type]reflect.Type // the Go type that each record was matched with
}

// Plain reports whether the value is made of scalars and views.
func (p *Plan) Plain() bool { return len(p.boxed) == 0 }

// Words reports whether a value starts with the words that Read would give.
func (p *Plan) Words() bool {
	return p.Plain() && !slices.ContainsFunc(p.loads, func(l load) bool { return l.size != 8 || l.offset != 8*uintptr(l.word) })
}

// HasLayout reports whether a value lies in memory as one of type t does.
func (p *Plan) HasLayout(t *core.Type) bool {
	if !p.Plain() || !t.Storable() || len(p.loads) != t.NumWords() {
		return false
	}
	words := t.AppendWords(nil)
	return !slices.ContainsFunc(p.loads, func(l load) bool { return int64(l.offset) != words[l.word].Offset })
}

// Scalars reports whether the first bytes of a value's words are the value, as Write would make it.
func (p *Plan) Scalars() bool {
	return p.Plain() && !slices.ContainsFunc(p.loads, func(l load) bool { return l.inView || l.offset != 8*uintptr(l.word) })
}

// Read fills words from the value at src, which keeps alive all that they point to.
func (p *Plan) Read(s *Scope, src unsafe.Pointer, words []uint64) error {
	p.ReadPlain(src, words)
	for i := range p.boxed {
		m := &p.boxed[i]
		if err := p.readBoxed(s, m, unsafe.Add(src, m.offset), words[m.word:][:m.core.NumWords()]); err != nil {
			return err
		}
	}
	return nil
}

// ReadPlain is the part of Read that moves scalars and views.
func (p *Plan) ReadPlain(src unsafe.Pointer, words []uint64) {
	for _, l := range p.loads {
		var bits uint64
		switch at := unsafe.Add(src, l.offset); l.size {
		case 8:
			bits = *(*uint64)(at)
		case 4:
			bits = uint64(*(*uint32)(at))
		case 1:
			bits = uint64(*(*uint8)(at))
		default:
			bits = uint64(*(*uint16)(at))
		}
		words[l.word] = (bits ^ l.sign) - l.sign
	}
}

func (p *Plan) readBoxed(s *Scope, m *move, at unsafe.Pointer, words []uint64) error {
	switch m.goType {
	case errorType:
		words[0] = p.realm.number(s, *(*error)(at))
		return nil
	case anyType:
		return p.realm.Encode(s, *(*any)(at), m.core, words)
	}
	tag := *(*int)(at)
	if tag < 0 || tag >= len(m.variants) {
		return fmt.Errorf("%v has no variant %d", m.core, tag)
	}
	clear(words)
	words[0] = uint64(tag)
	return m.variants[tag].Read(s, at, words)
}

// Write sets the zeroed value at dst from words.
func (p *Plan) Write(s *Scope, dst unsafe.Pointer, words []uint64) error {
	for _, l := range p.loads {
		switch at, bits := unsafe.Add(dst, l.offset), words[l.word]; {
		case l.inView:
		case l.size == 8:
			*(*uint64)(at) = bits
		case l.size == 4:
			*(*uint32)(at) = uint32(bits)
		case l.size == 1:
			*(*uint8)(at) = uint8(bits)
		default:
			*(*uint16)(at) = uint16(bits)
		}
	}
	for i := range p.views {
		m := &p.views[i]
		p.realm.writeView(m.core, m.goType, unsafe.Add(dst, m.offset), words[m.word:])
	}
	for i := range p.boxed {
		m := &p.boxed[i]
		if err := p.writeBoxed(s, m, unsafe.Add(dst, m.offset), words[m.word:]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) writeBoxed(s *Scope, m *move, at unsafe.Pointer, words []uint64) (err error) {
	switch m.goType {
	case errorType:
		*(*error)(at) = p.realm.errorOf(s, words[0])
	case anyType:
		*(*any)(at), err = p.realm.Decode(s, m.core, words)
	default:
		*(*int)(at) = int(words[0])
		err = m.variants[words[0]].Write(s, at, words)
	}
	return err
}
