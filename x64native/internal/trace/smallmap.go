package trace

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/library"
	"github.com/residua/residua/core/op"
)

// Guests keep the fields of their objects in maps, and name them by constant strings. Go holds a map of up to
// eight entries as one array of slots, filled in order, so objects that were built alike have each field in the
// same slot. A trace therefore reads and writes the slot, having decided that its key is the one wanted:
//
//	slots = Slots m
//	decide Probe(slots, "x") is 2
//	x = load slots[2].elem
//
// Any other map, and a key that is absent, takes a call.

const (
	smallMapSlots = 8
	maxSlotKey    = 32 // bytes, which compiled code compares one by one
)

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

// probe returns the number of the slot that has a key, or -1.
func (r *dryRun) probe(slots *core.Type, at unsafe.Pointer, key Words) int {
	slot := slots.Elem().Elem()
	t := r.source.Canonical(slot.Field(0).Type)
	want, _ := r.source.KeyText(t, key)
	for i := 0; i < smallMapSlots && at != nil; i++ {
		other := Read(t, unsafe.Add(at, int64(i)*slot.Size()))
		if text, ok := r.source.KeyText(t, other); ok && text == want && (t.Kind() == op.String || other.Bits == key.Bits) {
			return i
		}
	}
	return -1
}

// inSlot follows a lookup or a store as an access to a slot. It reports false if that takes a call.
func (m *memory) inSlot(host *core.Host, role library.Role, args [][]value) (results [][]value, ok bool) {
	if role != library.MapLookup && role != library.MapStore || len(args[1]) != 1 || !knowsMaps() {
		return nil, false
	}
	key := args[1][0]
	if key.ref != constant && key.typ.Kind() == op.String && m.ops[key.ref].Op == op.Load && m.ops[m.ops[key.ref].Args[0]].Op == op.Const {
		m.decide(key) // It lies in one of the guest's constants.
	}
	if !m.isConstant(key) {
		return nil, false
	}
	elem := host.Params[len(host.Params)-1]
	if role == library.MapLookup {
		elem = host.Results[0]
	}
	text, isText := m.source.KeyText(key.typ, key.Words)
	if !isText || text == "" || len(text) > maxSlotKey || elem.Kind().IsAggregate() || m.changedMap {
		return nil, false
	}
	slots := m.emit(Op{Op: Slots, Type: m.source.RefTo(core.ArrayOf(smallMapSlots, core.TupleOf(key.typ, elem)))}, args[0][0])
	i := m.decide(m.emit(Op{Op: Probe, Type: core.I64}, slots, key))
	if int64(i.Bits) < 0 {
		return nil, false
	}
	address := m.emit(Op{Op: Entry, Type: m.source.RefTo(elem), Imm: i.Bits}, slots, key)
	if role == library.MapStore {
		m.store(address, args[2])
		return nil, true
	}
	return [][]value{m.load(address), {m.boolean(true)}}, true
}
