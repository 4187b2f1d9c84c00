package build

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Select gives x if cond holds, and else y. Both have been computed already; see also Choose.
func (f *Func) Select(cond, x, y Value) Value { return f.Op(op.Select, cond, x, y) }

// Make returns the tuple, record or array of type t with the given members. A nil t means a tuple.
func (f *Func) Make(t *core.Type, members ...Value) Value { return f.Emit(op.Make, 0, t, members...) }

// Extract returns member i of a tuple, record or array.
func (f *Func) Extract(aggregate Value, i int) Value {
	return f.Emit(op.Extract, uint64(i), nil, aggregate)
}

// Inject returns the given variant of the sum type t.
func (f *Func) Inject(t *core.Type, variant int, payload Value) Value {
	return f.Emit(op.Inject, uint64(variant), t, payload)
}

// Payload returns the payload of a variant, or its zero if the sum is of another.
func (f *Func) Payload(sum Value, variant int) Value {
	return f.Emit(op.Payload, uint64(variant), nil, sum)
}

// Scratch returns a ref to zeroed memory of type t, which lives until the
// function returns or passes this point again.
func (f *Func) Scratch(t *core.Type) Value { return f.Emit(op.Scratch, 0, core.RefTo(t)) }

// Len returns the length of a span, string or slice.
func (f *Func) Len(view Value) Value { return f.Op(op.Len, view) }

// Cap returns the capacity of a slice.
func (f *Func) Cap(slice Value) Value { return f.Op(op.Cap, slice) }

// IsNil reports whether a view, interface or opaque value is nil.
func (f *Func) IsNil(view Value) Value { return f.Op(op.IsNil, view) }

// Same reports whether two views of one type, or two opaque values, have one address.
func (f *Func) Same(x, y Value) Value { return f.Op(op.Same, x, y) }

// Apart reports whether no byte lies in both of two views, counting the whole capacity of a slice.
func (f *Func) Apart(x, y Value) Value { return f.Op(op.Apart, x, y) }

// Index returns a ref to element i of a span, string, slice or ref to an array.
func (f *Func) Index(view, i Value) Value { return f.Op(op.Index, view, i) }

// Field returns a ref to field i of the tuple or record behind a ref.
func (f *Func) Field(ref Value, i int) Value { return f.Emit(op.Field, uint64(i), nil, ref) }

// FieldNamed returns a ref to the named field of the record behind a ref.
func (f *Func) FieldNamed(ref Value, name string) Value {
	if ref.Type().Kind() != op.Ref {
		return f.Errorf("the field %s needs a ref, not %v", name, ref.Type())
	}
	return f.Field(ref, f.member(ref.Type().Elem(), name))
}

// ExtractNamed returns the named field of a record.
func (f *Func) ExtractNamed(record Value, name string) Value {
	return f.Extract(record, f.member(record.Type(), name))
}

func (f *Func) member(t *core.Type, name string) int {
	for i := 0; t.Kind() == op.Record && i < t.NumFields(); i++ {
		if t.Field(i).Name == name {
			return i
		}
	}
	f.Errorf("%v has no field %s", t, name)
	return 0
}

// Reslice returns view[low:high].
func (f *Func) Reslice(view, low, high Value) Value { return f.Op(op.Reslice, view, low, high) }

// Reslice3 returns slice[low:high:limit].
func (f *Func) Reslice3(slice, low, high, limit Value) Value {
	return f.Op(op.Reslice, slice, low, high, limit)
}

// View returns the same memory as another type of view, such as a slice of the array behind a ref.
func (f *Func) View(to *core.Type, view Value) Value { return f.Emit(op.View, 0, to, view) }

// Load returns *ref.
func (f *Func) Load(ref Value) Value { return f.Op(op.Load, ref) }

// LoadAt returns view[i].
func (f *Func) LoadAt(view, i Value) Value { return f.Op(op.Load, view, i) }

// Store sets *ref.
func (f *Func) Store(ref, value Value) { f.Op(op.Store, ref, value) }

// StoreAt sets view[i].
func (f *Func) StoreAt(view, i, value Value) { f.Op(op.Store, view, i, value) }

// Copy is Go's copy, and returns the number of elements copied.
func (f *Func) Copy(to, from Value) Value { return f.Op(op.Copy, to, from) }

// Clear zeroes the elements of a view.
func (f *Func) Clear(view Value) { f.Op(op.Clear, view) }

// Equal reports whether two strings or runs of bytes are equal.
func (f *Func) Equal(x, y Value) Value { return f.Op(op.Equal, x, y) }

// Compare orders two strings or runs of bytes, giving the core.Int -1, 0 or 1.
func (f *Func) Compare(x, y Value) Value { return f.Op(op.Compare, x, y) }

// Prefetch hints that element i of a span, string or slice will soon be read. Any index is harmless.
func (f *Func) Prefetch(view, i Value) { f.Op(op.Prefetch, view, i) }
