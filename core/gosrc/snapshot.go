package gosrc

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

// A snapshot copies values out of the interpreter's memory.
type snapshot struct {
	*frame
	memory []span // in order of address
	copies map[region]*object
}

type span struct {
	address uint64
	words   []uint64
}

// A region is count elements, or with a negative count a single value.
type region struct {
	address uint64
	elem    *core.Type
	count   int
}

func (c *frame) newSnapshot(env *interp.Env) *snapshot {
	s := &snapshot{frame: c, copies: map[region]*object{}}
	s.addMemory(env.Data)
	env.Words(s.addMemory)
	slices.SortFunc(s.memory, func(a, b span) int { return cmp.Compare(a.address, b.address) })
	return s
}

func (s *snapshot) addMemory(words []uint64) {
	if len(words) > 0 {
		s.memory = append(s.memory, span{uint64(reflect.ValueOf(words).Pointer()), words})
	}
}

func (s *snapshot) read(bytes []byte, address uint64) {
	i, _ := slices.BinarySearchFunc(s.memory, address+1, func(m span, after uint64) int { return cmp.Compare(m.address, after) })
	offset := address - s.memory[i-1].address
	words := s.memory[i-1].words[offset/8 : (offset+uint64(len(bytes))+7)/8]
	all, _ := binary.Append(nil, binary.LittleEndian, words) // Words always have an encoding.
	copy(bytes, all[offset%8:])
}

func (s *snapshot) copy(r region) *object {
	if s.copies[r] == nil {
		t := r.elem
		if r.count >= 0 {
			t = core.ArrayOf(r.count, t)
		}
		o := s.objectOf(t)
		s.copies[r] = o
		if t.Size() > 0 {
			s.read(o.bytes, r.address)
			s.relink(o, 0, t)
		}
	}
	return s.copies[r]
}

// relink replaces the addresses in a part of an object by links to copies.
func (s *snapshot) relink(o *object, offset int64, t *core.Type) {
	if !t.HasViews() {
		return
	}
	for i := range t.NumFields() {
		s.relink(o, offset+t.Offset(i), t.Field(i).Type)
	}
	if address := o.get(offset, 8); t.Kind().IsView() && address != 0 {
		target := region{address, t.Elem(), -1}
		if t.Kind() != op.Ref {
			target.count = int(o.get(offset+t.Size()-8, 8))
		}
		if t.Kind() != op.String {
			s.blur(t.Elem())
		}
		o.put(offset, 8, 0)
		copied := s.copy(target)
		o.links = append(o.links, link{offset, copied})
	}
}

// blur records that pointers to a t, or to a part of one, may no longer compare as in Go.
func (s *snapshot) blur(t *core.Type) {
	if s.blurredMemory[t] {
		return
	}
	s.blurredMemory[t] = true
	if t.Kind() == op.Array {
		s.blur(t.Elem())
		return
	}
	for i := range t.NumFields() {
		s.blur(t.Field(i).Type)
	}
}

// requireIdentities refuses a program that could tell a blurred identity from Go's.
func (p *program) requireIdentities() {
	if p.blurredErrors && p.comparesErrors.Line > 0 {
		fail(p.comparesErrors, unsupported("comparing two errors where one may have been made inside a function",
			"compare with nil or a package-level error, or declare every error at package level"))
	}
	for _, comparison := range p.comparesPointers {
		for t := range p.blurredMemory {
			if t.Equal(comparison.elem) {
				fail(comparison.at, unsupported("comparing pointers that may point into a computed package-level variable",
					"compare indexes, or write the variable as a literal"))
			}
		}
	}
}
