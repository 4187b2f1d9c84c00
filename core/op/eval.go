package op

import (
	"math"
	"math/bits"
)

// Eval computes a scalar op on canonical bits. k is the kind of x. The other
// kind is the count's for a shift and the result's for a cast, and is otherwise
// ignored, as is y for an op of one operand.
func Eval(o Op, k, other Kind, x, y uint64) (uint64, Fault) {
	switch o.Info().Form {
	case Cast:
		return cast(o, k, other, x)
	case Comparison:
		return bit(holds(o, k, x, y)), NoFault
	case Predicate:
		return bit(x != 0), NoFault
	case Shift:
		if (o == ShlGo || o == ShrGo) && other.IsSigned() && int64(y) < 0 {
			return 0, NegativeShift
		}
		return k.Wrap(shift(o, k, x, y)), NoFault
	}
	if k.IsFloat() {
		return evalFloat(o, k, x, y)
	}
	r, fault := evalInt(o, k, x, y)
	return k.Wrap(r), fault
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func holds(o Op, k Kind, x, y uint64) bool {
	switch {
	case o.TestsOverflow():
		_, fits := saturate(o, k, x, y)
		return !fits
	case k.IsFloat():
		return compare(o, k.Float(x), k.Float(y))
	case k.IsSigned():
		return compare(o, int64(x), int64(y))
	}
	return compare(o, x, y)
}

func compare[T int64 | uint64 | float64](o Op, x, y T) bool {
	switch o {
	case Eq:
		return x == y
	case Ne:
		return x != y
	case Lt:
		return x < y
	case Le:
		return x <= y
	case Gt:
		return x > y
	}
	return x >= y
}

// unsigned returns the bits of x within its width.
func (k Kind) unsigned(x uint64) uint64 { return x & (math.MaxUint64 >> (64 - k.Bits())) }

func shift(o Op, k Kind, x, count uint64) uint64 {
	width := uint64(k.Bits())
	if o != ShlGo && o != ShrGo {
		count &= width - 1
	}
	switch o {
	case Shl, ShlGo:
		return x << count
	case RotL:
		return x<<count | k.unsigned(x)>>(width-count)
	case RotR:
		return k.unsigned(x)>>count | x<<(width-count)
	}
	if k.IsSigned() {
		return uint64(int64(x) >> count)
	}
	return x >> count
}

func evalInt(o Op, k Kind, x, y uint64) (uint64, Fault) {
	width := int(k.Bits())
	switch o {
	case Add:
		return x + y, NoFault
	case Sub:
		return x - y, NoFault
	case Mul:
		return x * y, NoFault
	case Div, DivChecked, Rem:
		return divideInt(o, k, x, y)
	case Neg:
		return -x, NoFault
	case Abs:
		return uint64(max(int64(x), -int64(x))), NoFault
	case Min, Max:
		if holds(Lt, k, x, y) == (o == Min) {
			return x, NoFault
		}
		return y, NoFault
	case MulHigh:
		high, low := product(k, x, y)
		if width == 64 {
			return high, NoFault
		}
		return low >> width, NoFault
	case AddChecked, SubChecked, MulChecked:
		if r, fits := saturate(o, k, x, y); fits {
			return r, NoFault
		}
		return 0, Overflow
	case AddSat, SubSat, MulSat:
		r, _ := saturate(o, k, x, y)
		return r, NoFault
	case And:
		return x & y, NoFault
	case Or:
		return x | y, NoFault
	case Xor:
		return x ^ y, NoFault
	case Not:
		if k == Bool {
			return x ^ 1, NoFault
		}
		return ^x, NoFault
	case Clz:
		return uint64(width - bits.Len64(k.unsigned(x))), NoFault
	case Ctz:
		return uint64(min(bits.TrailingZeros64(x), width)), NoFault
	case PopCount:
		return uint64(bits.OnesCount64(k.unsigned(x))), NoFault
	case ByteSwap:
		return bits.ReverseBytes64(x) >> (64 - width), NoFault
	}
	panic("op: " + o.String() + " is not defined on " + k.String())
}

func divideInt(o Op, k Kind, x, y uint64) (uint64, Fault) {
	least, _ := k.Limits()
	switch {
	case y == 0:
		return 0, DivideByZero
	case !k.IsSigned() && o == Rem:
		return x % y, NoFault
	case !k.IsSigned():
		return x / y, NoFault
	case o == Rem:
		return uint64(int64(x) % int64(y)), NoFault
	case o == DivChecked && x == least && int64(y) == -1:
		return 0, Overflow
	}
	return uint64(int64(x) / int64(y)), NoFault
}

// product returns the true product as a 128-bit number.
func product(k Kind, x, y uint64) (high, low uint64) {
	high, low = bits.Mul64(x, y)
	return high - k.sign(x)&y - k.sign(y)&x, low
}

// sign returns the word that extends x to 128 bits.
func (k Kind) sign(x uint64) uint64 {
	if k.IsSigned() {
		return uint64(int64(x) >> 63)
	}
	return 0
}

// saturate computes a checked or saturating op in 128 bits and clamps the result.
func saturate(o Op, k Kind, x, y uint64) (r uint64, fits bool) {
	var high, carry uint64
	negative := false
	switch o {
	case AddChecked, AddSat, AddOverflows:
		r, carry = bits.Add64(x, y, 0)
		high = k.sign(x) + k.sign(y) + carry
	case SubChecked, SubSat, SubOverflows:
		r, carry = bits.Sub64(x, y, 0)
		high = k.sign(x) - k.sign(y) - carry
		negative = int64(high) < 0
	default:
		high, r = product(k, x, y)
	}
	if r == k.Wrap(r) && high == k.sign(r) {
		return r, true
	}
	least, greatest := k.Limits()
	if negative || k.IsSigned() && int64(high) < 0 {
		return least, false
	}
	return greatest, false
}
