package trace

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
)

// Guests keep their globals and the fields of their objects in maps, and name them by constant strings. Small maps
// that were built alike have each key in the same slot. The recording notes that slot, and compiled code reads
// and writes it once it has seen that its key is the one wanted. In other maps it asks Go for the element's address.

// A Place is where a map operation has found its key: a slot of a small map, counted from 0, or one of these.
type Place int64

// The places that are no slot.
const (
	Somewhere Place = -1 - iota
	Nowhere
	unknown
)

// Place returns where the key of a map operation has been in all of its Steady runs, and whether they were all on one map.
func (o *Op) Place() (p Place, oneMap bool) { return Place(o.Value.Bits), o.Value.Cap != 0 }

// observePlace counts a run of a call of a host.
func (s *Source) observePlace(o *Op, args []Words) {
	place := s.placeOf(int(o.Imm), args)
	if place == unknown {
		o.observe(Words{}, false)
		return
	}
	seen := Words{Bits: uint64(place), Cap: uint64(uintptr(args[0].Pointer))}
	if before, _ := o.Place(); o.ran && before != place && before != Nowhere && place != Nowhere {
		place = Somewhere
		o.Value.Bits, seen.Bits = uint64(place), uint64(place)
	}
	if o.ran && o.Value.Cap != seen.Cap {
		o.Value.Cap, seen.Cap = 0, 0
	}
	o.observe(seen, true)
}

// KeyText returns the text of a key that is a string, or an interface value that holds one.
func (s *Source) KeyText(t *core.Type, key Words) (text string, ok bool) {
	if t.Kind() == op.Interface {
		c := s.TypeOf(t, key)
		if c == nil {
			return "", false
		}
		t = c.Type
		if t.Kind() == op.String {
			key = c.Unbox(key, 0)
		}
	}
	if t.Kind() != op.String {
		return "", false
	}
	return key.Text(), true
}

// SlotsType returns the type of the ref to the slots of the map that a host looks up or stores in, or nil if its key or element is no leaf.
func (s *Source) SlotsType(index int) *core.Type {
	host := &s.Program.Hosts[index]
	var key, elem *core.Type
	switch s.Roles[index] {
	case library.MapLookup:
		key, elem = host.Params[1], host.Results[0]
	case library.MapStore:
		key, elem = host.Params[1], host.Params[2]
	default:
		return nil
	}
	if key.Kind().IsAggregate() || elem.Kind().IsAggregate() {
		return nil
	}
	if s.slotTypes[index] == nil {
		s.slotTypes[index] = s.RefTo(core.ArrayOf(groupSlots, core.TupleOf(key, elem)))
	}
	return s.slotTypes[index]
}

// placeOf returns where a host finds its key.
func (s *Source) placeOf(host int, args []Words) Place {
	slots := s.SlotsType(host)
	if slots == nil || !knowsMaps() {
		return unknown
	}
	slot, at := slots.Elem().Elem(), SlotsOf(args[0].Pointer)
	t := s.Canonical(slot.Field(0).Type)
	want, _ := s.KeyText(t, args[1])
	for i := int64(0); i < groupSlots && at != nil && want != ""; i++ {
		key := Read(t, unsafe.Add(at, i*slot.Size()))
		if text, _ := s.KeyText(t, key); text == want && (t.Kind() == op.String || key.Bits == args[1].Bits) {
			return Place(i)
		}
	}
	switch {
	case t.Kind() != op.String || want == "":
		return unknown
	case ElementOf(args[0].Pointer, want, int(slot.Size())) == nil:
		return Nowhere
	}
	return Somewhere
}
