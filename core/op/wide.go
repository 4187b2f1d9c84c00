package op

import "math/bits"

// EvalWide computes an op of the form Wide.
func EvalWide(o Op, x, y, z uint64) (uint64, Fault) {
	var first, second uint64
	switch o {
	case AddCarry, Carry:
		first, second = bits.Add64(x, y, min(z, 1))
	case SubBorrow, Borrow:
		first, second = bits.Sub64(x, y, min(z, 1))
	default:
		if z == 0 {
			return 0, DivideByZero
		}
		if x >= z {
			return 0, Overflow
		}
		first, second = bits.Div64(x, y, z)
	}
	if o == Carry || o == Borrow || o == RemWide {
		return second, NoFault
	}
	return first, NoFault
}
