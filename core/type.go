package core

import (
	"math"

	"github.com/residua/residua/core/op"
)

// Type is an immutable Core type. Records are equal only to themselves, interfaces
// and opaque types by name, and all other types by structure, so compare types with Equal.
//
// In memory a type has Go's layout on a 64-bit platform. As a value it is a run
// of 64-bit words: a scalar has one, holding its canonical bits;
// a ref has its address; a span or string its address and length; a slice its
// address, length and capacity; an interface its type word and the address of its
// value; an opaque type its address; an aggregate those of its fields in order; and a
// sum its variant's number and then the words of every payload in order, all
// zero but those of its own variant.
type Type struct {
	kind     op.Kind
	name     string
	writable bool
	elem     *Type
	count    int
	fields   []Field
	offsets  []int64 // of each field in memory
	firsts   []int   // the first word of each field
	size     int64
	align    int64
	words    int
	views    int  // how many it holds, counting only the first element of each array
	pointers bool // whether it holds a view, an interface or an opaque value
	sums     bool
	pending  bool // a record whose fields are yet to be defined
	early    bool // laid out around a record that was still pending
	depth    int  // of nesting
	terms    int  // in its text, where a record is one; it bounds the work of Equal
}

// Field is a field of a tuple or record, or a variant of a sum. The name may be empty.
type Field struct {
	Name string
	Type *Type
}

// The predeclared types.
var (
	Unit   = TupleOf()
	Bool   = scalar(op.Bool, "")
	I8     = scalar(op.I8, "")
	I16    = scalar(op.I16, "")
	I32    = scalar(op.I32, "")
	I64    = scalar(op.I64, "")
	U8     = scalar(op.U8, "")
	U16    = scalar(op.U16, "")
	U32    = scalar(op.U32, "")
	U64    = scalar(op.U64, "")
	F32    = scalar(op.F32, "")
	F64    = scalar(op.F64, "")
	String = ViewOf(op.String, U8, false)

	// Int, Uint and Uintptr equal I64 and U64, but reach Go callers as int, uint and uintptr.
	Int     = scalar(op.I64, "int")
	Uint    = scalar(op.U64, "uint")
	Uintptr = scalar(op.U64, "uintptr")
	// Error equals U32, but reaches Go callers as an error: 0 is nil, and n is Program.Errors[n-1].
	Error = scalar(op.U32, "error")

	// Any and GoError are Go's any and error, which need no binding.
	Any     = InterfaceNamed("any")
	GoError = InterfaceNamed("error")
)

// huge is where sizes and word counts saturate, far past every limit of the checker.
const huge = math.MaxInt32

func scalar(k op.Kind, name string) *Type {
	size := int64(k.Bits() / 8)
	return &Type{kind: k, name: name, size: size, align: size, words: 1}
}

// Scalar returns the type of a scalar kind.
func Scalar(k op.Kind) *Type {
	return [...]*Type{op.Bool: Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64}[k]
}

// ViewOf returns the view of the given kind on elements of type elem.
func ViewOf(k op.Kind, elem *Type, writable bool) *Type {
	words := 2
	switch k {
	case op.Ref:
		words = 1
	case op.Slice:
		words = 3
	case op.Span, op.String:
	default:
		k = op.Invalid // which the checker refuses
	}
	t := &Type{kind: k, elem: elem, writable: writable, size: int64(8 * words), align: 8, words: words, views: 1, pointers: true}
	if elem != nil && elem.kind != op.Record {
		t.nest(elem)
	}
	return t
}

// RefTo returns the writable ref to elem: Go's *elem.
func RefTo(elem *Type) *Type { return ViewOf(op.Ref, elem, true) }

// SliceOf returns the writable slice of elem: Go's []elem.
func SliceOf(elem *Type) *Type { return ViewOf(op.Slice, elem, true) }

// SpanOf returns the read-only span of elem. Go callers pass a slice for it.
func SpanOf(elem *Type) *Type { return ViewOf(op.Span, elem, false) }

// InterfaceNamed returns the interface type of the given name. Its values are Go's own
// if the embedder binds a Go type to that name.
func InterfaceNamed(name string) *Type {
	return &Type{kind: op.Interface, name: name, size: 16, align: 8, words: 2, pointers: true}
}

// OpaqueNamed returns the type of the given name that stands for a Go map, channel, function or
// unsafe.Pointer. A program can store its values, compare them, and pass them to Go.
func OpaqueNamed(name string) *Type {
	return &Type{kind: op.Opaque, name: name, size: 8, align: 8, words: 1, pointers: true}
}

// ArrayOf returns the array of n elements.
func ArrayOf(n int, elem *Type) *Type {
	times := int64(min(max(n, 0), huge))
	t := &Type{
		kind: op.Array, elem: elem, count: n, align: elem.align, views: int(min(times, 1)) * elem.views, sums: elem.sums, early: elem.pending,
		size: min(times*elem.size, huge), words: int(min(times*int64(elem.words), huge)), pointers: n > 0 && elem.pointers,
	}
	t.nest(elem)
	return t
}

// TupleOf returns the tuple of the given field types.
func TupleOf(types ...*Type) *Type {
	fields := make([]Field, len(types))
	for i, t := range types {
		fields[i].Type = t
	}
	return (&Type{kind: op.Tuple}).layOut(fields)
}

// SumOf returns the sum of the given variants. One without a payload has type Unit.
func SumOf(variants ...Field) *Type {
	return (&Type{kind: op.Sum, words: 1, sums: true}).layOut(append([]Field(nil), variants...))
}

// RecordOf returns a new record type, which has the layout of a Go struct with these fields.
func RecordOf(name string, fields ...Field) *Type {
	t, define := DeclareRecord(name)
	define(fields...)
	return t
}

// DeclareRecord returns a record type whose fields may hold views of the record
// itself. Until define has been called, the type may be used only as a view's
// element; later calls of define do nothing.
func DeclareRecord(name string) (t *Type, define func(...Field)) {
	t = &Type{kind: op.Record, name: name, align: 1, pending: true}
	return t, func(fields ...Field) {
		if t.pending {
			t.layOut(append([]Field(nil), fields...))
			t.pending = false
		}
	}
}

func (t *Type) layOut(fields []Field) *Type {
	t.fields, t.align = fields, 1
	t.offsets, t.firsts = make([]int64, len(fields)), make([]int, len(fields))
	for i, f := range fields {
		t.offsets[i], t.firsts[i] = roundUp(t.size, f.Type.align), t.words
		t.size = min(t.offsets[i]+f.Type.size, huge)
		t.words = int(min(int64(t.words)+int64(f.Type.words), huge))
		t.align = max(t.align, f.Type.align)
		t.views = int(min(int64(t.views)+int64(f.Type.views), huge))
		t.pointers = t.pointers || f.Type.pointers
		t.sums = t.sums || f.Type.sums
		t.early = t.early || f.Type.pending
		t.nest(f.Type)
	}
	if t.size > 0 && fields[len(fields)-1].Type.size == 0 {
		t.size++ // Go pads a final empty field, so that its address stays inside the struct.
	}
	t.size = min(roundUp(t.size, t.align), huge)
	return t
}

// nest accounts for a type that is part of t.
func (t *Type) nest(part *Type) {
	t.depth, t.terms = max(t.depth, part.depth+1), t.terms+1
	if part.kind != op.Record {
		t.terms += part.terms
	}
	t.terms = min(t.terms, maxTypeTerms+1)
}

func roundUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// Kind returns the class of the type.
func (t *Type) Kind() op.Kind { return t.kind }

// Name returns the name of a record, interface or opaque type, or the Go name of Int, Uint, Uintptr and Error.
func (t *Type) Name() string { return t.name }

// Elem returns the element type of a view or array.
func (t *Type) Elem() *Type { return t.elem }

// Writable reports whether a view may be stored through.
func (t *Type) Writable() bool { return t.writable }

// NumFields returns the number of fields, array elements or variants.
func (t *Type) NumFields() int { return t.count + len(t.fields) }

// Field returns a field, array element or variant.
func (t *Type) Field(i int) Field {
	if t.kind == op.Array {
		return Field{Type: t.elem}
	}
	return t.fields[i]
}

// Offset returns where a field or array element lies in memory.
func (t *Type) Offset(i int) int64 {
	if t.kind == op.Array {
		return int64(i) * t.elem.size
	}
	return t.offsets[i]
}

// FirstWord returns where the words of a field, array element or payload begin.
func (t *Type) FirstWord(i int) int {
	if t.kind == op.Array {
		return i * t.elem.words
	}
	return t.firsts[i]
}

// Size returns the number of bytes in memory.
func (t *Type) Size() int64 { return t.size }

// NumWords returns the number of words in a value.
func (t *Type) NumWords() int { return t.words }

// HasViews reports whether the type is a view or holds one.
func (t *Type) HasViews() bool { return t.views > 0 }

// HasPointers reports whether the type is or holds a view, an interface or an opaque value.
func (t *Type) HasPointers() bool { return t.pointers }

// IsPointerShaped reports whether the type is one pointer and nothing else. An interface holds
// such a value in its data word, and any other behind it.
func (t *Type) IsPointerShaped() bool { return t.pointers && t.size == 8 }

// Storable reports whether the type may be in memory, which is whether it holds no sum.
func (t *Type) Storable() bool { return !t.sums }

// Equal reports whether two types are the same.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	if t == nil || u == nil || t.kind != u.kind || t.kind == op.Record || t.writable != u.writable || t.terms > maxTypeTerms ||
		t.count != u.count || len(t.fields) != len(u.fields) {
		return false
	}
	if t.kind == op.Interface || t.kind == op.Opaque {
		return t.name == u.name
	}
	for i, f := range t.fields {
		if !f.Type.Equal(u.fields[i].Type) {
			return false
		}
	}
	return t.elem == nil || t.elem.Equal(u.elem)
}

// Word describes one word of a value.
type Word struct {
	Kind   op.Kind // a scalar kind, or Ref for any address; lengths and variant numbers are I64, and type words U64
	Offset int64   // where it lies in memory, if the type is storable
	InView bool    // whether it is one of the words of a view, an interface or an opaque value
	Of     *Type   // for an address, the view or other type that it is a word of
}

// AppendWords appends the words of a value of the type.
func (t *Type) AppendWords(words []Word) []Word { return t.appendWords(words, 0) }

func (t *Type) appendWords(words []Word, offset int64) []Word {
	switch {
	case t.words == 0:
		return words
	case t.kind.IsScalar():
		return append(words, Word{Kind: t.kind, Offset: offset})
	case t.kind == op.Interface:
		return append(words, Word{op.U64, offset, true, nil}, Word{op.Ref, offset + 8, true, t})
	case t.kind.IsNilable():
		words = append(words, Word{op.Ref, offset, true, t})
		for word := int64(8); word < t.size; word += 8 {
			words = append(words, Word{op.I64, offset + word, true, nil})
		}
		return words
	case t.kind == op.Sum:
		words = append(words, Word{Kind: op.I64})
	}
	for i := range t.NumFields() {
		words = t.Field(i).Type.appendWords(words, offset+t.Offset(i))
	}
	return words
}
