package machineir

import (
	"math/bits"
	"strconv"
)

// Type is the type of a value: a scalar, or a vector of 16, 32 or 64 bytes of them.
type Type uint8

// The scalar types. Truth values are I32, 0 or 1.
// I8 and I16 occur only as the lanes of vectors.
const (
	Void Type = iota
	I8
	I16
	I32
	I64
	F32
	F64
	Ptr // see pointer.go; it is the lane of no vector
)

const laneMask, countShift = 7, 3

// VectorOf returns the vector of n lanes, where n is a power of two up to 64.
func VectorOf(lane Type, n int) Type { return lane | Type(bits.TrailingZeros(uint(n)))<<countShift }

// Lane returns the type of one lane; that of a scalar is itself.
func (t Type) Lane() Type { return t & laneMask }

// As returns the vector of the same size that has lanes of the given type.
func (t Type) As(lane Type) Type { return VectorOf(lane, t.Size()/lane.Size()) }

// AsInt returns the type of the same shape whose lanes are integers.
func (t Type) AsInt() Type {
	if t.IsFloat() {
		return t - (F32 - I32)
	}
	return t
}

// Scalar returns the type of the scalars that hold one lane: I32 for the narrow ones.
func (t Type) Scalar() Type { return max(t.Lane(), I32) }

// Lanes returns the number of lanes.
func (t Type) Lanes() int { return 1 << (t >> countShift & 7) }

// IsVector reports whether the type has several lanes.
func (t Type) IsVector() bool { return t > laneMask }

// IsInt reports whether the type is a scalar integer.
func (t Type) IsInt() bool { return t == I32 || t == I64 }

// IsGeneral reports whether the type is a scalar integer or a pointer, which live in general registers.
func (t Type) IsGeneral() bool { return t.IsInt() || t == Ptr }

// Offset returns the type of what is added to a value of this type: I64 for a pointer, and otherwise itself.
func (t Type) Offset() Type {
	if t == Ptr {
		return I64
	}
	return t
}

// Adder returns the op that adds to a value of this type.
func (t Type) Adder() Op {
	if t == Ptr {
		return PtrAdd
	}
	return Add
}

// IsFloat reports whether the type's lanes are floats.
func (t Type) IsFloat() bool { return t.Lane() == F32 || t.Lane() == F64 }

// Size returns the number of bytes.
func (t Type) Size() int { return int(laneSizes[t.Lane()]) << (t >> countShift & 7) }

var laneSizes = [laneMask + 1]uint8{I8: 1, I16: 2, I32: 4, I64: 8, F32: 4, F64: 8, Ptr: 8}

// Bits returns the width of one lane.
func (t Type) Bits() uint { return 8 * uint(t.Lane().Size()) }

// Wrap returns the Imm of the constant of this type that has the low bits of x:
// sign-extended for an integer lane, zero-extended for a float.
func (t Type) Wrap(x int64) int64 {
	spare := (64 - t.Bits()) & 63
	if t.IsFloat() {
		return int64(uint64(x) << spare >> spare)
	}
	return x << spare >> spare
}

// Unsigned returns the bits of one lane of a constant, zero-extended.
func (t Type) Unsigned(x int64) uint64 { return uint64(x) & (1<<t.Bits() - 1) }

func (t Type) String() string {
	name := [8]string{"void", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"}[t.Lane()]
	if t.IsVector() {
		name += "x" + strconv.Itoa(t.Lanes())
	}
	return name
}
