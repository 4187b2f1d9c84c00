package build

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// New returns a ref to zeroed memory of type t on the Go heap.
func (f *Func) New(t *core.Type) Value { return f.Emit(op.New, 0, core.RefTo(t)) }

// Alloc is Go's make([]elem, length, capacity).
func (f *Func) Alloc(elem *core.Type, length, capacity Value) Value {
	return f.Emit(op.Alloc, 0, core.SliceOf(elem), length, capacity)
}

// Append is Go's append(slice, elems...) for a list of elements.
func (f *Func) Append(slice Value, elems ...Value) Value {
	length := f.Len(slice)
	grown := f.Op(op.Grow, slice, f.Int(int64(len(elems))))
	for i, elem := range elems {
		f.StoreAt(grown, f.Add(length, f.Int(int64(i))), elem)
	}
	return grown
}

// AppendAll is Go's append(slice, more...) for a span, string or slice.
func (f *Func) AppendAll(slice, more Value) Value {
	grown := f.Op(op.Grow, slice, f.Len(more))
	f.Copy(f.Reslice(grown, f.Len(slice), f.Len(grown)), more)
	return grown
}

// Concat returns a new string that holds the given strings or runs of bytes, one after another.
func (f *Func) Concat(parts ...Value) Value { return f.Op(op.Concat, parts...) }

// An Extern is a Go value that the embedder binds when the program is compiled.
type Extern struct {
	b     *Builder
	index int
}

// Extern declares a Go value of type t. For a variable of Go's, declare a ref to it.
func (b *Builder) Extern(name string, t *core.Type) Extern {
	if t == nil {
		b.fail(core.Position{}, "extern %s has a nil type", name)
	}
	if !b.open() {
		return Extern{}
	}
	b.prog.Externs = append(b.prog.Externs, core.Extern{Name: name, Type: t})
	return Extern{b, len(b.prog.Externs) - 1}
}

// Extern returns the value that is bound to e.
func (f *Func) Extern(e Extern) Value {
	if e.b != f.b {
		return f.Errorf("the extern was not declared in this program")
	}
	return f.Emit(op.Extern, uint64(e.index), nil)
}

// AtomicLoad reads an integer of 32 or 64 bits, a ref or an opaque value, as package sync/atomic does.
func (f *Func) AtomicLoad(ref Value) Value { return f.Op(op.AtomicLoad, ref) }

// AtomicStore sets an integer of 32 or 64 bits, as package sync/atomic does.
func (f *Func) AtomicStore(ref, value Value) { f.Op(op.AtomicStore, ref, value) }

// AtomicAdd adds to such an integer, and returns the sum.
func (f *Func) AtomicAdd(ref, delta Value) Value { return f.Op(op.AtomicAdd, ref, delta) }

// AtomicSwap sets such an integer, and returns what it was.
func (f *Func) AtomicSwap(ref, value Value) Value { return f.Op(op.AtomicSwap, ref, value) }

// AtomicCas sets such an integer if it equals old, and reports whether it did.
func (f *Func) AtomicCas(ref, old, value Value) Value { return f.Op(op.AtomicCas, ref, old, value) }
