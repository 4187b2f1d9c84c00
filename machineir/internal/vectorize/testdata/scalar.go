package scalar

import "math"

func FloatSum(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func Hash(data []byte) (h uint32) {
	for _, b := range data {
		h = h*31 + uint32(b)
	}
	return h
}

func Prefix(x []int32) {
	for i := 1; i < len(x); i++ {
		x[i] += x[i-1]
	}
}

func Running(out, x []int32) {
	var sum int32
	for i, v := range x {
		sum += v
		out[i] = sum
	}
}

func Histogram(counts []int32, data []byte) {
	for _, b := range data {
		counts[b&15]++
	}
}

func Sine(x []float64) {
	for i := range x {
		x[i] = math.Sin(x[i])
	}
}

func Quotients(x []int, by int) {
	for i := range x {
		x[i] /= by
	}
}
