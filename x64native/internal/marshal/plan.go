// Package marshal moves Go values to and from lanes.
//
// A Plan is made once for a Go type and a Core type, and is then a list of
// loads or stores. What a view points to is never converted: Match has shown
// that Go lays it out as Core does, so it is borrowed as it is.
package marshal

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
)

type moveKind uint8

const (
	moveWord moveKind = iota
	moveI8
	moveU8
	moveI16
	moveU16
	moveI32
	moveU32
	moveView
	moveError
	moveSum
	moveAny
)

// A move carries one part of a Go value.
type move struct {
	kind     moveKind
	lane     int
	offset   uintptr
	core     *core.Type
	goType   reflect.Type
	variants []*Plan // of a sum; their offsets count from the sum's, and their lanes too
}

// Plan moves values of one Go type. It is safe for concurrent use.
type Plan struct {
	realm   *Realm
	moves   []move
	records map[*core.Type]reflect.Type // the Go type that each record was matched with
}

// Words reports whether a value's first words are its lanes, as Read would give them.
func (p *Plan) Words() bool {
	for _, m := range p.moves {
		if m.kind != moveWord && m.kind != moveView || m.offset != 8*uintptr(m.lane) {
			return false
		}
	}
	return true
}

// Scalars reports whether the first bytes of a value's lanes are the value, as Write would make it.
func (p *Plan) Scalars() bool {
	for _, m := range p.moves {
		if m.kind >= moveView || m.offset != 8*uintptr(m.lane) {
			return false
		}
	}
	return true
}

// Plain reports whether Read and Write need no scope and cannot fail.
func (p *Plan) Plain() bool {
	for _, m := range p.moves {
		if m.kind > moveView {
			return false
		}
	}
	return true
}

// Read fills lanes from the value at src, which keeps alive all that they point to.
func (p *Plan) Read(s *Scope, src unsafe.Pointer, lanes []uint64) error {
	for i := range p.moves {
		m := &p.moves[i]
		at := unsafe.Add(src, m.offset)
		switch m.kind {
		case moveWord:
			lanes[m.lane] = *(*uint64)(at)
		case moveI8:
			lanes[m.lane] = uint64(*(*int8)(at))
		case moveU8:
			lanes[m.lane] = uint64(*(*uint8)(at))
		case moveI16:
			lanes[m.lane] = uint64(*(*int16)(at))
		case moveU16:
			lanes[m.lane] = uint64(*(*uint16)(at))
		case moveI32:
			lanes[m.lane] = uint64(*(*int32)(at))
		case moveU32:
			lanes[m.lane] = uint64(*(*uint32)(at))
		case moveView:
			for word := range m.core.NumLanes() {
				lanes[m.lane+word] = *(*uint64)(unsafe.Add(at, 8*word))
			}
		default:
			if err := p.readBoxed(s, m, at, lanes[m.lane:][:m.core.NumLanes()]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) readBoxed(s *Scope, m *move, at unsafe.Pointer, lanes []uint64) error {
	switch m.kind {
	case moveError:
		lanes[0] = p.realm.number(s, *(*error)(at))
		return nil
	case moveAny:
		return p.realm.Encode(s, *(*any)(at), m.core, lanes)
	}
	tag := *(*int)(at)
	if tag < 0 || tag >= len(m.variants) {
		return fmt.Errorf("%v has no variant %d", m.core, tag)
	}
	clear(lanes)
	lanes[0] = uint64(tag)
	return m.variants[tag].Read(s, at, lanes)
}

// Write sets the zeroed value at dst from lanes.
func (p *Plan) Write(s *Scope, dst unsafe.Pointer, lanes []uint64) error {
	for i := range p.moves {
		m := &p.moves[i]
		at := unsafe.Add(dst, m.offset)
		switch m.kind {
		case moveWord:
			*(*uint64)(at) = lanes[m.lane]
		case moveI8, moveU8:
			*(*uint8)(at) = uint8(lanes[m.lane])
		case moveI16, moveU16:
			*(*uint16)(at) = uint16(lanes[m.lane])
		case moveI32, moveU32:
			*(*uint32)(at) = uint32(lanes[m.lane])
		case moveView:
			p.realm.writeView(s, m.core, m.goType, at, lanes[m.lane:])
		default:
			if err := p.writeBoxed(s, m, at, lanes[m.lane:]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) writeBoxed(s *Scope, m *move, at unsafe.Pointer, lanes []uint64) (err error) {
	switch m.kind {
	case moveError:
		*(*error)(at) = p.realm.errorOf(s, lanes[0])
	case moveAny:
		*(*any)(at), err = p.realm.Decode(s, m.core, lanes)
	default:
		*(*int)(at) = int(lanes[0])
		err = m.variants[lanes[0]].Write(s, at, lanes)
	}
	return err
}
