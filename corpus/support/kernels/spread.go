package kernels

// Spread returns the distance between the least and the greatest element of x,
// which must not be empty.
func Spread(x []int32) int64 {
	lo, hi := x[0], x[0]
	for _, v := range x {
		if v < lo {
			lo = v
		}
		if v > hi {
			hi = v
		}
	}
	return int64(hi) - int64(lo)
}
