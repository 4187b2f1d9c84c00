package op

import "math"

// Float returns the value of the canonical bits of a float kind.
func (k Kind) Float(x uint64) float64 {
	if k == F32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

// FloatBits rounds f to a float kind and returns its canonical bits.
func (k Kind) FloatBits(f float64) uint64 {
	if k == F32 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

// evalFloat computes f32 ops in float64, which has enough bits that rounding
// twice gives the correctly rounded sum, product, quotient or square root.
func evalFloat(o Op, k Kind, x, y uint64) (uint64, Fault) {
	sign := uint64(1) << (k.Bits() - 1)
	a, b := k.Float(x), k.Float(y)
	if (o == DivChecked || o == RemChecked) && b == 0 {
		return 0, FloatDivideByZero
	}
	var r float64
	switch o {
	case Neg:
		return x ^ sign, NoFault
	case Abs:
		return x &^ sign, NoFault
	case CopySign:
		return x&^sign | y&sign, NoFault
	case Add:
		r = a + b
	case Sub:
		r = a - b
	case Mul:
		r = a * b
	case Div, DivChecked:
		r = a / b
	case Rem, RemChecked:
		r = mod(a, b)
	case Min:
		r = min(a, b)
	case Max:
		r = max(a, b)
	case Sqrt:
		r = math.Sqrt(a)
	case Floor:
		r = math.Floor(a)
	case Ceil:
		r = math.Ceil(a)
	case Trunc:
		r = math.Trunc(a)
	case Nearest:
		r = math.RoundToEven(a)
	case Signum:
		r = a
		if !math.IsNaN(a) {
			r = math.Copysign(1, a)
		}
	default:
		panic("op: " + o.String() + " is not defined on " + k.String())
	}
	return k.FloatBits(r), NoFault
}

// CanonicalNaN returns the bits that stand for every NaN of a float kind wherever results must be reproducible.
func (k Kind) CanonicalNaN() uint64 {
	if k == F32 {
		return 0x7fc00000
	}
	return 0x7ff8000000000000
}
