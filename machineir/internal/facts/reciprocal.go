package facts

import "math/bits"

// Reciprocal returns ceil(2^k/d), which must fit 64 bits, and how far its product with d exceeds 2^k. d is no power of two.
func Reciprocal(d uint64, k int) (m, excess uint64) {
	var high, low uint64
	if k >= 64 {
		high = 1 << (k - 64)
	} else {
		low = 1 << k
	}
	m, rest := bits.Div64(high, low, d)
	return m + 1, d - rest
}
