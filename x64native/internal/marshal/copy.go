package marshal

import (
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
)

// Go might write to constant data, so it gets a deep copy.

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func (r *Realm) needsCopy(t *core.Type, v view) bool {
	return v.size(t) > 0 && within(r.Constants, v.address) && !IsOpaque(t)
}

// A copier works from a queue, so that a long list needs no deep recursion.
type copier struct {
	realm *Realm
	done  map[copyKey]unsafe.Pointer
	queue []pendingCopy
}

type copyKey struct {
	elem              reflect.Type
	address, capacity uint64
}

type pendingCopy struct {
	elem     *core.Type
	goElem   reflect.Type
	count    int
	from, to unsafe.Pointer
}

func (r *Realm) deepCopy(t *core.Type, g reflect.Type, v view) unsafe.Pointer {
	c := copier{realm: r, done: map[copyKey]unsafe.Pointer{}}
	first := c.reserve(t, g, v)
	for i := 0; i < len(c.queue); i++ {
		c.fill(c.queue[i])
	}
	return first
}

// reserve returns where the copy of a view's elements is to be.
func (c *copier) reserve(t *core.Type, g reflect.Type, v view) unsafe.Pointer {
	key := copyKey{g.Elem(), v.address, v.capacity}
	if c.done[key] == nil {
		count := int(v.capacity)
		c.done[key] = reflect.MakeSlice(reflect.SliceOf(g.Elem()), count, count).UnsafePointer()
		c.queue = append(c.queue, pendingCopy{t.Elem(), g.Elem(), count, v.pointer(), c.done[key]})
	}
	return c.done[key]
}

// fill copies the bytes between views as they are, and stores each view as a Go pointer.
func (c *copier) fill(p pendingCopy) {
	size := uintptr(p.count) * uintptr(p.elem.Size())
	from, to, next := bytesAt(p.from, size), bytesAt(p.to, size), uintptr(0)
	eachView(p.elem, p.goElem, 0, p.count, func(t *core.Type, g reflect.Type, offset uintptr) {
		copy(to[next:offset], from[next:])
		next = offset + uintptr(t.Size())
		v, dst := viewAt(t, unsafe.Add(p.from, offset)), unsafe.Add(p.to, offset)
		switch {
		case g.Kind() == reflect.String:
			*(*string)(dst) = c.realm.text(t, v)
		case c.realm.needsCopy(t, v):
			v.store(t, dst, c.reserve(t, g, v))
		default:
			v.store(t, dst, v.borrow(t))
		}
	})
	copy(to[next:], from[next:])
}
