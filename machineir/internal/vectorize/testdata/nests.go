package nests

func Convolve(out, x, taps []float32) {
	for i := range out {
		var sum float32
		for k := range len(taps) % 8 {
			sum += taps[k] * x[i+k]
		}
		out[i] = sum
	}
}

func Escape(steps []int32, c []float64, limit uint8) {
	for i := range steps {
		z, n := 0.0, 0
		for n < int(limit) && z < 100 {
			z = z*z + c[i]
			n++
		}
		steps[i] = int32(n)
	}
}

func Digits(counts []uint8, x []uint32) {
	for i, v := range x {
		var n uint8
		for ; v != 0; v /= 10 {
			n++
		}
		counts[i] = n
	}
}

func Rows(out, x []int32, width uint8) {
	for row := range 3 {
		for col := range int(width) {
			out[row*int(width)+col] += x[col]
		}
	}
}
