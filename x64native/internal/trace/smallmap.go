package trace

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
)

// Guests keep the fields of their objects in maps, and name them by constant strings. Go holds a map of up to
// eight entries as one array of slots, filled in order, so objects that were built alike have each field in the
// same slot. The recording notes that slot, and compiled code reads and writes it once it has seen that
// its key is the one wanted. Any other map, and a key that is absent, takes a call.

const smallMapSlots = 8

// SlotsOf returns the address of the slots of a small map, and nil for any other. It must not be used unless knowsMaps holds.
func SlotsOf(m unsafe.Pointer) unsafe.Pointer {
	header := (*struct {
		used, seed uint64
		group      unsafe.Pointer // a word of control bytes, and then the slots
		tables     int
	})(m)
	if header == nil || header.tables != 0 || header.group == nil {
		return nil
	}
	return unsafe.Add(header.group, 8)
}

// knowsMaps reports whether maps are laid out as this file expects, and a deletion zeroes the key in its slot.
var knowsMaps = sync.OnceValue(func() bool {
	if !strings.HasPrefix(runtime.Version(), "go1.26") {
		return false
	}
	m := map[string]int16{}
	for i, key := range []string{"a", "b", "c"} {
		m[key] = int16(i)
	}
	delete(m, "b")
	type slot struct {
		key  string
		elem int16
	}
	slots := (*[smallMapSlots]slot)(SlotsOf(*(*unsafe.Pointer)(unsafe.Pointer(&m))))
	defer runtime.KeepAlive(m)
	return slots != nil && *slots == [smallMapSlots]slot{{"a", 0}, {}, {"c", 2}}
})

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
		s.slotTypes[index] = s.RefTo(core.ArrayOf(smallMapSlots, core.TupleOf(key, elem)))
	}
	return s.slotTypes[index]
}

// slotOf returns the number of the slot in which a host finds its key, or -1.
func (s *Source) slotOf(host int, args []Words) int64 {
	slots := s.SlotsType(host)
	if slots == nil || !knowsMaps() {
		return -1
	}
	slot, at := slots.Elem().Elem(), SlotsOf(args[0].Pointer)
	t := s.Canonical(slot.Field(0).Type)
	want, _ := s.KeyText(t, args[1])
	for i := int64(0); i < smallMapSlots && at != nil && want != ""; i++ {
		key := Read(t, unsafe.Add(at, i*slot.Size()))
		if text, _ := s.KeyText(t, key); text == want && (t.Kind() == op.String || key.Bits == args[1].Bits) {
			return i
		}
	}
	return -1
}
