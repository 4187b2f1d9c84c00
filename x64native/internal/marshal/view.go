package marshal

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// A view is the words of one, with a length and capacity whatever its kind.
type view struct{ address, length, capacity uint64 }

func viewOf(t *core.Type, words []uint64) view {
	switch {
	case words[0] == 0:
		return view{}
	case t.Kind() == op.Ref:
		return view{words[0], 1, 1}
	}
	return view{words[0], words[1], words[t.NumWords()-1]}
}

// viewAt returns the view of type t that lies in memory.
func viewAt(t *core.Type, at unsafe.Pointer) view {
	return viewOf(t, unsafe.Slice((*uint64)(at), t.NumWords()))
}

// size returns the bytes that the view shows. An opaque pointer counts as showing one.
func (v view) size(t *core.Type) uint64 {
	if IsOpaque(t) {
		return v.capacity
	}
	return v.capacity * uint64(t.Elem().Size())
}

// pointer may be called only if the view's size is not zero: an empty view can point past its object.
func (v view) pointer() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&v.address)) }

// eachView visits the views among count values of type t in memory, with their Go types if g is not nil.
// The address in an interface or opaque value counts as an opaque pointer.
func eachView(t *core.Type, g reflect.Type, offset uintptr, count int, visit func(t *core.Type, g reflect.Type, offset uintptr)) {
	for ; t.HasPointers() && count > 0; count, offset = count-1, offset+uintptr(t.Size()) {
		switch {
		case t.Kind().IsView():
			visit(t, g, offset)
		case t.Kind().IsNilable():
			visit(opaquePointer, unsafePointerType, offset+uintptr(t.Size())-8)
		case t.Kind() == op.Array && g == nil:
			eachView(t.Elem(), nil, offset, t.NumFields(), visit)
		case t.Kind() == op.Array:
			eachView(t.Elem(), g.Elem(), offset, t.NumFields(), visit)
		default:
			for i := range t.NumFields() {
				var field reflect.Type
				if g != nil {
					field = standIn(t, g).Field(i).Type
				}
				eachView(t.Field(i).Type, field, offset+uintptr(t.Offset(i)), 1, visit)
			}
		}
	}
}

// writeView stores a view, interface or opaque value of type t at dst, as the Go type g.
func (r *Realm) writeView(t *core.Type, g reflect.Type, dst unsafe.Pointer, words []uint64) {
	switch t.Kind() {
	case op.Interface:
		*(*heap.Interface)(dst) = heap.Interface{Type: heap.Pointer(words[0]), Data: heap.Pointer(words[1])}
		return
	case op.Opaque:
		*(*unsafe.Pointer)(dst) = heap.Pointer(words[0])
		return
	}
	v := viewOf(t, words)
	if g.Kind() == reflect.String {
		*(*string)(dst) = r.text(t, v)
		return
	}
	var first unsafe.Pointer
	if r.needsCopy(t, v) {
		first = r.deepCopy(t, g, v)
	} else {
		first = v.borrow(t)
	}
	v.store(t, dst, first)
}

// borrow returns the Go pointer to the view's first element.
func (v view) borrow(t *core.Type) unsafe.Pointer {
	switch {
	case v.address == 0:
		return nil
	case v.size(t) == 0:
		return unsafe.Pointer(new(struct{}))
	}
	return v.pointer()
}

// store makes a Go pointer or slice at dst.
func (v view) store(t *core.Type, dst, first unsafe.Pointer) {
	*(*unsafe.Pointer)(dst) = first
	if t.Kind() != op.Ref {
		*(*[2]uint64)(unsafe.Add(dst, 8)) = [2]uint64{v.length, v.capacity}
	}
}

// text returns a view of bytes as a Go string, which must never change.
func (r *Realm) text(t *core.Type, v view) string {
	if v.length == 0 {
		return ""
	}
	text := unsafe.String((*byte)(v.pointer()), v.length)
	if (r.MutableStrings || t.Kind() != op.String) && !within(r.Constants, v.address) {
		return strings.Clone(text)
	}
	return text
}

// String returns the Go string for the words of a Core string.
func (r *Realm) String(words []uint64) string { return r.text(core.String, viewOf(core.String, words)) }
