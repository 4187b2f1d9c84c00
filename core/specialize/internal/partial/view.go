package partial

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// RefTo returns the static ref of type t to an offset of an object.
func RefTo(t *core.Type, obj *Object, offset int64) *Value {
	both := &struct {
		value Value
		place Place
	}{Value{Type: t, Form: View}, Place{Object: obj, Span: analysis.Span{Lo: offset, Hi: offset + t.Elem().Size()}, Exact: true}}
	both.value.Place = &both.place
	return &both.value
}

// WholeView returns the static view of type t on all of an object.
func WholeView(t *core.Type, obj *Object) *Value {
	n := &Value{Type: t, Form: View, Place: &Place{Object: obj, Span: obj.whole(), Exact: true}}
	if t.Kind() != op.Ref {
		n.Place.Length = int64(obj.Type.NumFields())
	}
	return n
}

// Element returns the type of what an index into a view selects.
func Element(t *core.Type) *core.Type {
	if t.Kind() == op.Ref {
		return t.Elem().Elem()
	}
	return t.Elem()
}

// Exact reports whether n is a view whose place in a known object is certain.
func (n *Value) Exact() bool { return n.Object() != nil && n.Place.Exact }

// Sized reports whether n is a static view whose place tells its capacity.
func (n *Value) Sized() bool { return n.Form == View && Element(n.Type).Size() > 0 }

// Length returns the number of elements of a sequence or an array behind a ref, that is not dynamic.
func (n *Value) Length() int64 {
	switch {
	case n.Type.Kind() == op.Ref:
		return int64(n.Type.Elem().NumFields())
	case n.Form == Zero:
		return 0
	}
	return n.Place.Length
}

// Capacity returns the capacity of a sized view.
func (n *Value) Capacity() int64 { return (n.Place.Hi - n.Place.Lo) / Element(n.Type).Size() }

// Extent returns the bytes that the elements of a static view take, without its spare capacity.
func (n *Value) Extent() analysis.Span {
	if n.Type.Kind() == op.Ref {
		return n.Place.Span
	}
	return analysis.Span{Lo: n.Place.Lo, Hi: n.Place.Lo + n.Place.Length*n.Type.Elem().Size()}
}

// AsIndex returns an integer constant's true value, or -1 if that is no index.
func (n *Value) AsIndex() int64 { return max(int64(n.Bits), -1) }

// Within returns the place of a view that points somewhere inside n.
func Within(n *Value) *Place {
	if n.Object() == nil {
		return nil
	}
	return &Place{Object: n.Place.Object, Span: n.Place.Span}
}

// ElementAt returns the place of element i of a view.
func ElementAt(n, i *Value) *Place {
	at := Within(n)
	if size := Element(n.Type).Size(); at != nil && n.Form == View {
		at.Hi = at.Lo + n.Length()*size
	} else if at != nil && n.Place.Exact && i.Form == Constant && 0 <= i.AsIndex() && i.AsIndex() < min((at.Hi-at.Lo)/max(size, 1), math.MaxInt32) {
		at.Lo += i.AsIndex() * size
		at.Hi, at.Exact = at.Lo+size, true
	}
	return at
}
