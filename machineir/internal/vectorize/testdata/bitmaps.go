package bitmaps

func SumValid(x []int32, valid []uint64) (sum int32) {
	for i, v := range x { // 8 | 16 | 32
		if valid[i>>6]>>(i&63)&1 != 0 {
			sum += v
		}
	}
	return sum
}

func ByteBitmap(out []int32, valid []byte) {
	for i := range out { // the target has no vector form of a shift by a variable | 8
		v := out[i]
		if valid[i/8]&(1<<(i%8)) == 0 {
			v = 0
		}
		out[i] = v
	}
}

func FromOffset(x []int16, valid []uint32, from int) (n int) {
	for i := from &^ 3; i < len(x); i++ { // 2 | 8 | 16
		n += int(valid[i>>5]>>(i&31)&1) * int(x[i])
	}
	return n
}

func ValidFloats(x []float64, valid []uint64) (sum float64) {
	for i, v := range x { // the filter of 8 | the filter of 16 | the filter of 32
		if valid[i>>6]&(1<<(i&63)) != 0 {
			sum += v
		}
	}
	return sum
}

func Words(out []uint64, x []int32, limit int32) {
	for w := range min(len(out), 4) { // it holds a vectorized loop
		var word uint64
		for bit := range 64 { // 4 | 8 | 16
			if x[64*w+bit] < limit {
				word |= 1 << bit
			}
		}
		out[w] = word
	}
}

func Parity(x []byte, k int) (word uint32) {
	for i, c := range x { // the filter of 16 | 8 | 16
		if c > 60 {
			word ^= 1 << ((i + k) & 31)
		}
	}
	return word
}

func PartialSums(x []float64) float64 {
	var sums [32]float64
	for i, v := range x { // 2 | 4 | 8
		sums[i&31] += v
	}
	return sums[0] + sums[9] + sums[31]
}

func Ring(x, ring []int32, from int) {
	for i, v := range x { // 4 | 8 | 16
		ring[(i+from&^15)&15] ^= v
	}
}
