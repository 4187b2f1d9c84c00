package trace

import (
	"hash/maphash"
	"math/bits"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

// This file knows how Go 1.26 lays out a map. Nothing in it may be used unless knowsMaps holds.
//
// A group is a word of control bytes and then eight slots, each a key and an element. A slot that is in use has
// the low seven bits of its key's hash as its control byte. A small map is one group, filled in order. A larger
// one has a directory of tables, indexed by the top bits of the hash, and in each table groups that are probed in turn.

const groupSlots = 8

type mapHeader struct {
	used      uint64
	seed      maphash.Seed
	directory unsafe.Pointer // or the group of a small map
	tables    int
	depth     uint8
}

type mapTable struct {
	_      [2]uint64
	groups unsafe.Pointer
	mask   uint64
}

// SlotsOf returns the address of the slots of a small map, and nil for any other.
func SlotsOf(m unsafe.Pointer) unsafe.Pointer {
	header := (*mapHeader)(m)
	if header == nil || header.tables != 0 || header.directory == nil {
		return nil
	}
	return unsafe.Add(header.directory, 8)
}

// ElementOf returns the address of the element that a map of strings has for a key, or nil. It stays that
// until the map gains or loses a key. The key must not be empty, as that of a free slot is.
func ElementOf(m unsafe.Pointer, key string, slotSize int) unsafe.Pointer {
	const ones, highs, empty = 0x0101010101010101, 0x8080808080808080, 0x80
	header := (*mapHeader)(m)
	if header == nil || header.used == 0 {
		return nil
	}
	hash, table := maphash.Comparable(header.seed, key), &mapTable{groups: header.directory}
	if header.tables > 0 {
		table = *(**mapTable)(unsafe.Add(header.directory, 8*(hash>>1>>(63-header.depth))))
	}
	for at, step := hash>>7, uint64(1); step <= table.mask+1; at, step = at+step, step+1 {
		group := unsafe.Add(table.groups, int(at&table.mask)*(8+groupSlots*slotSize))
		control := *(*uint64)(group)
		differences := control ^ ones*(hash&0x7f)
		for matches := (differences - ones) &^ differences & highs; matches != 0; matches &= matches - 1 {
			slot := unsafe.Add(group, 8+bits.TrailingZeros64(matches)/8*slotSize)
			if *(*string)(slot) == key {
				return unsafe.Add(slot, unsafe.Sizeof(key))
			}
		}
		if control&^(control<<6)&(ones*empty) != 0 {
			break
		}
	}
	return nil
}

// knowsMaps reports whether maps are laid out as this file expects, and a deletion zeroes the key in its slot.
var knowsMaps = sync.OnceValue(func() bool {
	if !strings.HasPrefix(runtime.Version(), "go1.26") || unsafe.Sizeof(0) != 8 {
		return false
	}
	type slot struct {
		key  string
		elem int16
	}
	m := map[string]int16{}
	for i, key := range []string{"a", "b", "c"} {
		m[key] = int16(i)
	}
	delete(m, "b")
	address := *(*unsafe.Pointer)(unsafe.Pointer(&m))
	slots := (*[groupSlots]slot)(SlotsOf(address))
	if slots == nil || *slots != [groupSlots]slot{{"a", 0}, {}, {"c", 2}} {
		return false
	}
	for i := range int16(4 * groupSlots) {
		key := strconv.Itoa(int(i))
		m[key] = i
		if found := (*int16)(ElementOf(address, key, int(unsafe.Sizeof(slot{})))); found == nil || *found != i {
			return false
		}
	}
	return true
})
