package op

import "math"

func cast(o Op, from, to Kind, x uint64) (uint64, Fault) {
	switch {
	case o == Bitcast:
		return to.Wrap(x), NoFault
	case o != Convert:
		r, fits := clamp(from, to, x)
		if !fits && o == ConvertChecked {
			return 0, Conversion
		}
		return r, NoFault
	case from == to:
		return x, NoFault
	case from.IsFloat() && to.IsFloat():
		return to.FloatBits(from.Float(x)), NoFault
	case from.IsFloat():
		return to.Wrap(floatToInt(to, from.Float(x))), NoFault
	case to.IsFloat() && from.IsSigned():
		return intToFloat(to, int64(x)), NoFault
	case to.IsFloat():
		return intToFloat(to, x), NoFault
	}
	return to.Wrap(x), NoFault
}

// intToFloat rounds once: an f32 by way of float64 would round twice.
func intToFloat[T int64 | uint64](to Kind, x T) uint64 {
	if to == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

// floatToInt gives what Go gives on amd64, on every platform. Go builds its
// conversions from the processor's two, to i32 and to i64.
func floatToInt(to Kind, f float64) uint64 {
	switch {
	case to == U64 && !(f < 0x1p63):
		return truncate(I64, f-0x1p63) | 1<<63
	case to == U64 || to == I64 || to == U32:
		return truncate(I64, f)
	}
	return truncate(I32, f)
}

// truncate is the processor's conversion: the least integer stands for every value that does not fit.
func truncate(to Kind, f float64) uint64 {
	if r, fits := clampFloat(to, f); fits {
		return r
	}
	least, _ := to.Limits()
	return least
}

// clamp returns the integer of kind to that is nearest to the truncated number x.
func clamp(from, to Kind, x uint64) (r uint64, fits bool) {
	if from.IsFloat() {
		return clampFloat(to, from.Float(x))
	}
	least, greatest := to.Limits()
	negative := from.sign(x) != 0
	switch {
	case negative && int64(x) < int64(least):
		return least, false
	case !negative && x > greatest:
		return greatest, false
	}
	return x, true
}

func clampFloat(to Kind, f float64) (r uint64, fits bool) {
	least, greatest := to.Limits()
	beyond := 2 * float64(greatest/2+1)
	f = math.Trunc(f)
	switch {
	case math.IsNaN(f):
		return 0, false
	case f < float64(int64(least)):
		return least, false
	case f >= beyond:
		return greatest, false
	case f < 0:
		return uint64(int64(f)), true
	}
	return uint64(f), true
}
