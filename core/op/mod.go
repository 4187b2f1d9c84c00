package op

import (
	"math"
	"math/bits"
)

// mod gives the bits that math.Mod does. That subtracts once for each bit of the quotient; this divides
// the significands as integers, up to 63 bits at a time, which is as exact and many times as fast.
func mod(x, y float64) float64 {
	const fractionBits, sign, infinity = 52, 1 << 63, 0x7ff << 52
	a, b := math.Float64bits(x)&^sign, math.Float64bits(y)&^sign
	if a < b && b <= infinity {
		return x
	}
	if a >= infinity || b >= infinity || b>>fractionBits <= fractionBits { // The last bit of so small a y is no normal number.
		return math.Mod(x, y)
	}
	significand := func(bits uint64) uint64 { return bits&(1<<fractionBits-1) | 1<<fractionBits }
	rest, divisor := significand(a), significand(b)
	if rest >= divisor {
		rest -= divisor
	}
	for shift := a>>fractionBits - b>>fractionBits; shift > 0; {
		step := min(shift, 63)
		_, rest = bits.Div64(rest>>(64-step), rest<<step, divisor)
		shift -= step
	}
	unit := math.Float64frombits((b>>fractionBits - fractionBits) << fractionBits)
	return math.Copysign(float64(int64(rest))*unit, x)
}
