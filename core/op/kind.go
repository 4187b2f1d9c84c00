package op

// Kind is the class of a type. The scalar kinds come first.
//
// A scalar is held in one 64-bit word, its canonical bits: a bool is 0 or 1, an
// integer is sign- or zero-extended as its kind says, and a float is its IEEE
// bits, zero-extended.
type Kind uint8

// The kinds.
const (
	Invalid Kind = iota
	Bool
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64

	Tuple  // fields, identified by structure; the empty tuple is unit
	Record // named fields, identified by declaration; may refer to itself through a view
	Array  // a fixed number of elements
	Sum    // one of several payloads; a value only, never in memory

	Ref    // a view of one element or none, laid out as a Go pointer
	Span   // a view with a length
	String // a read-only span of bytes that is a string to Go callers
	Slice  // a view with a length and a capacity, laid out as a Go slice

	Interface // a value of any concrete type, or nil; laid out as a Go interface
	Opaque    // a pointer that only Go can follow, such as a map, channel or function
)

var kinds = [...]struct {
	name string
	bits uint8
}{
	Invalid: {"invalid", 0}, Bool: {"bool", 8},
	I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64},
	U8: {"u8", 8}, U16: {"u16", 16}, U32: {"u32", 32}, U64: {"u64", 64},
	F32: {"f32", 32}, F64: {"f64", 64},
	Tuple: {"tuple", 0}, Record: {"record", 0}, Array: {"array", 0}, Sum: {"sum", 0},
	Ref: {"ref", 0}, Span: {"span", 0}, String: {"string", 0}, Slice: {"slice", 0},
	Interface: {"interface", 0}, Opaque: {"opaque", 0},
}

func (k Kind) String() string {
	if int(k) >= len(kinds) {
		k = Invalid
	}
	return kinds[k].name
}

// Bits is the width of a scalar in memory.
func (k Kind) Bits() uint { return uint(kinds[k].bits) }

// IsScalar reports whether k is bool, an integer or a float.
func (k Kind) IsScalar() bool { return Bool <= k && k <= F64 }

// IsInt reports whether k is a signed or unsigned integer.
func (k Kind) IsInt() bool { return I8 <= k && k <= U64 }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return I8 <= k && k <= I64 }

// IsFloat reports whether k is F32 or F64.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// IsAggregate reports whether k is a tuple, record or array.
func (k Kind) IsAggregate() bool { return Tuple <= k && k <= Array }

// IsView reports whether k is a ref, span, string or slice.
func (k Kind) IsView() bool { return Ref <= k && k <= Slice }

// IsNilable reports whether k is a view, an interface or opaque.
func (k Kind) IsNilable() bool { return Ref <= k && k <= Opaque }

// Wrap returns the canonical bits of the scalar in the low bits of x.
func (k Kind) Wrap(x uint64) uint64 {
	spare := (64 - k.Bits()) & 63
	if k.IsSigned() {
		return uint64(int64(x<<spare) >> spare)
	}
	return x << spare >> spare
}

// Limits returns the canonical bits of the least and the greatest value of an integer kind.
func (k Kind) Limits() (least, greatest uint64) {
	if k.IsSigned() {
		greatest = 1<<(k.Bits()-1) - 1
		return ^greatest, greatest
	}
	return 0, k.Wrap(^uint64(0))
}

// Kinds is a set of scalar kinds.
type Kinds uint16

// The sets that the op table uses.
const (
	signed  Kinds = 1<<I8 | 1<<I16 | 1<<I32 | 1<<I64
	Ints    Kinds = signed | 1<<U8 | 1<<U16 | 1<<U32 | 1<<U64
	Floats  Kinds = 1<<F32 | 1<<F64
	Numbers Kinds = Ints | Floats
	logical Kinds = Ints | 1<<Bool
	Scalars Kinds = Numbers | 1<<Bool
)

// Has reports whether k is in the set.
func (s Kinds) Has(k Kind) bool { return s>>k&1 != 0 }
