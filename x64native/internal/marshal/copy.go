package marshal

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
)

// Two kinds of memory cannot be shown to Go as they are. Go might write to
// constant data. And the collector does not scan scratch, so a view that a host
// stored there would not keep its object alive. Go gets a deep copy of both, and
// the copy of scratch is a loan, which is written back when the host returns.

// A loan is a copy in the Go heap of count elements.
type loan struct {
	elem     *core.Type
	count    int
	from, to unsafe.Pointer
	scratch  bool
}

func (l loan) size() uintptr { return uintptr(l.count) * uintptr(l.elem.Size()) }

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func (r *Realm) needsCopy(s *Scope, t *core.Type, v view) bool {
	return within(r.Constants, v.address) && !IsOpaque(t) || t.Elem().HasPointers() && s.inScratch(v.address)
}

func (s *Scope) inScratch(address uint64) bool {
	if s.kept == nil {
		return false
	}
	for _, run := range s.kept.scratch {
		if run[0] <= address && address < run[1] {
			return true
		}
	}
	return false
}

// A copier works from a queue, so that a long list needs no deep recursion.
type copier struct {
	realm *Realm
	scope *Scope
	done  map[copyKey]unsafe.Pointer
	queue []pendingCopy
}

type copyKey struct {
	elem              reflect.Type
	address, capacity uint64
}

type pendingCopy struct {
	loan
	goElem reflect.Type
}

func (r *Realm) deepCopy(s *Scope, t *core.Type, g reflect.Type, v view) unsafe.Pointer {
	c := copier{realm: r, scope: &Scope{s.kept}, done: map[copyKey]unsafe.Pointer{}}
	first := c.reserve(t, g, v)
	for i := 0; i < len(c.queue); i++ {
		c.fill(c.queue[i])
	}
	return first
}

// reserve returns where the copy of a view's elements is to be.
func (c *copier) reserve(t *core.Type, g reflect.Type, v view) unsafe.Pointer {
	key := copyKey{g.Elem(), v.address, v.capacity}
	if c.done[key] == nil && c.scope.inScratch(v.address) {
		for _, l := range c.scope.kept.loans {
			if distance := v.address - uint64(uintptr(l.from)); distance < uint64(l.size()) && distance+v.size(t) <= uint64(l.size()) {
				return unsafe.Add(l.to, distance)
			}
		}
	}
	if c.done[key] == nil {
		count := int(v.capacity)
		c.done[key] = reflect.MakeSlice(reflect.SliceOf(g.Elem()), count, count).UnsafePointer()
		l := loan{t.Elem(), count, v.pointer(), c.done[key], c.scope.inScratch(v.address)}
		c.queue = append(c.queue, pendingCopy{l, g.Elem()})
		if l.scratch {
			c.scope.kept.loans = append(c.scope.kept.loans, l)
		}
	}
	return c.done[key]
}

// fill copies the bytes between views as they are, and stores each view as a Go pointer.
func (c *copier) fill(p pendingCopy) {
	from, to, next := bytesAt(p.from, p.size()), bytesAt(p.to, p.size()), uintptr(0)
	eachView(p.elem, p.goElem, 0, p.count, func(t *core.Type, g reflect.Type, offset uintptr) {
		copy(to[next:offset], from[next:])
		next = offset + uintptr(t.Size())
		v, dst := viewAt(t, unsafe.Add(p.from, offset)), unsafe.Add(p.to, offset)
		switch {
		case g.Kind() == reflect.String:
			*(*string)(dst) = c.realm.text(t, v)
		case v.size(t) > 0 && c.realm.needsCopy(c.scope, t, v):
			v.store(t, dst, c.reserve(t, g, v))
		default:
			v.store(t, dst, v.borrow(t))
		}
	})
	copy(to[next:], from[next:])
}

// Lend says where the run's scratch is, for the values that are written until Repay.
func (s *Scope) Lend(scratch [][]uint64) {
	k := s.open()
	for _, run := range scratch {
		start := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(run))))
		k.scratch = append(k.scratch, [2]uint64{start, start + 8*uint64(len(run))})
	}
}

// Repay writes back to scratch what the host has changed in its copies, and holds the views in them.
// Loans may overlap, so each writes only the words that differ from what it was made of.
func (s *Scope) Repay() {
	k := s.kept
	before, after := make([][]uint64, len(k.loans)), make([][]uint64, len(k.loans))
	for i, l := range k.loans {
		before[i], after[i] = slices.Clone(l.words(l.from)), s.translate(l)
	}
	for i, l := range k.loans {
		for at, word := range after[i] {
			if word != before[i][at] {
				l.words(l.from)[at] = word
			}
		}
	}
	clear(k.loans)
	k.loans, k.scratch = k.loans[:0], k.scratch[:0]
}

// words returns either side of a loan of scratch, which holds views and so is whole words.
func (l loan) words(at unsafe.Pointer) []uint64 { return unsafe.Slice((*uint64)(at), l.size()/8) }

// translate returns a loan's words as scratch is to have them, and holds the views among them that are Go's.
func (s *Scope) translate(l loan) []uint64 {
	words := slices.Clone(l.words(l.to))
	eachView(l.elem, nil, 0, l.count, func(t *core.Type, _ reflect.Type, offset uintptr) {
		own := words[offset/8:]
		for _, other := range s.kept.loans {
			if distance := own[0] - uint64(uintptr(other.to)); distance < uint64(other.size()) {
				own[0] = uint64(uintptr(other.from)) + distance
				return
			}
		}
		s.Roots().HoldValue(t, own)
	})
	return words
}
