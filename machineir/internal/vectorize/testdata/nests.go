package nests

func Convolve(out, x, taps []float32) {
	for i := range out { // 16 | 32 | 64
		var sum float32
		for k := range len(taps) % 8 { // 16 | 32 | 64
			sum += taps[k] * x[i+k]
		}
		out[i] = sum
	}
}

func Escape(steps []int32, c []float64, limit uint8) {
	for i := range steps { // 4, packs 2 | 8 | 16
		z, n := 0.0, 0
		for n < int(limit) && z < 100 { // 4 | 8 | 16
			z = z*z + c[i]
			n++
		}
		steps[i] = int32(n)
	}
}

func Digits(counts []uint8, x []uint32) {
	for i, v := range x { // 8 | 16, packs 2 | 32
		var n uint8
		for ; v != 0; v /= 10 { // 8 | 16 | 32
			n++
		}
		counts[i] = n
	}
}

func Rows(out, x []int32, width uint8) {
	for row := range 3 { // it holds a vectorized loop
		for col := range int(width) { // 4 | 8 | 16
			out[row*int(width)+col] += x[col]
		}
	}
}

func FirstTapAgain(out, x, taps []float32) {
	for i := range out { // 16 | 32 | 64
		var sum float32
		for k := 0; ; k++ {
			if sum += taps[k] * x[i+k]; k >= len(x)%8 { // 16 | 32 | 64
				break
			}
		}
		out[i] = sum + taps[0]
	}
}

func FieldsAroundLoop(out, pairs []uint64, rounds int) {
	for i := range len(pairs) / 2 { // 8 | 16 | 32
		x := pairs[2*i] | 1
		for range rounds { // 8 | 16 | 32
			x += x >> 8
		}
		out[2*i], out[2*i+1] = 1, 2
		pairs[2*i], pairs[2*i+1] = pairs[2*i]+1, x
	}
}
