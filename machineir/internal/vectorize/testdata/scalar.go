package scalar

import "math"

func FloatSum(x []float64) (sum float64) {
	for _, v := range x { // a float sum or product must keep its order
		sum += v
	}
	return sum
}

func Hash(data []byte) (h uint32) {
	for _, b := range data { // an iteration needs a value from the one before
		h = h*31 + uint32(b)
	}
	return h
}

func Prefix(x []int32) {
	for i := 1; i < len(x); i++ { // an iteration needs what a nearby one stores
		x[i] += x[i-1]
	}
}

func Histogram(counts []int32, data []byte) {
	for _, b := range data { // it does not access consecutive elements
		counts[b&15]++
	}
}

func Sine(x []float64) {
	for i := range x { // it makes a call
		x[i] = math.Sin(x[i])
	}
}

func Quotients(x []int, by int) {
	for i := range x { // the target has no vector form of a 64-bit division | the target has no vector form of a 64-bit division, packs 2
		x[i] /= by
	}
}
