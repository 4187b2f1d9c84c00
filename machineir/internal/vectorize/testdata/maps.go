package maps

import (
	"math"
	"math/bits"
)

func Saxpy(y, x []float32, a float32) {
	for i := range y { // 4 | 8 | 16
		y[i] += a * x[i]
	}
}

func Stencil(out, x []float64) {
	for i := 1; i < len(x)-1; i++ { // 2 | 4 | 8
		out[i] = (x[i-1] + x[i] + x[i+1]) / 3
	}
}

func Brighten(pixels []byte, by uint8) {
	for i, p := range pixels { // vector code would be no faster | 4 | 8
		pixels[i] = byte(min(int(p)+int(by), 255))
	}
}

func Average(out, a, b, c []byte) {
	for i := range out { // 8 | 16 | 32
		out[i] = byte((int(a[i]) + int(b[i]) + int(c[i])) / 3)
	}
}

func Lower(text []byte) {
	for i, c := range text { // 16 | 32 | 64
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		text[i] = c
	}
}

func Samples(out []float32, in []int16) {
	for i, s := range in { // 4 | 8 | 16
		out[i] = float32(s) / 32768
	}
}

func Number(out []int32) {
	for i := range out { // 4 | 8 | 16
		out[i] = int32(i*i + 1)
	}
}

func NarrowCounter(out, x []uint16, n int32) {
	for i := int32(0); i < n; i++ { // 8 | 16 | 32
		out[i] = x[i]<<3 | x[i]>>13
	}
}

func Knapsack(best []int32, weight int, value int32) {
	for room := len(best) - 1; room >= weight; room-- { // 4 | 8 | 16
		best[room] = max(best[room], best[room-weight]+value)
	}
}

func Reverse(x []int32) {
	for i, j := 0, len(x)-1; i < j; i, j = i+1, j-1 { // it goes both up and down in memory | 8 | 16
		x[i], x[j] = x[j], x[i]
	}
}

func Round(x []float64) {
	for i := range x { // the target has no vector form of floor, packs 2 | 4 | 8
		x[i] = math.Floor(x[i] + 0.5)
	}
}

func SwapBytes(x []uint32) {
	for i := range x { // 4 | 8 | 16
		x[i] = bits.ReverseBytes32(x[i])
	}
}

func Remainders(x []int32, by int32) {
	for i := range x { // 2 | 4 | 8
		x[i] %= by
	}
}

func BothArms(out, x []int32) {
	for i := range out { // 4 | 8 | 16
		if x[i] < 0 {
			out[i] = 1
		} else {
			out[i] = x[i] * 3
		}
	}
}

func OneArm(out, x []int32) {
	for i, v := range x { // the filter of 4 | 8 | 16
		if v > 5 {
			out[i] = v
		}
	}
}

func Padded(out, x []int32) {
	for i := range out { // 4 | 8 | 16
		var v int32
		if i < len(x) {
			v = x[i]
		}
		out[i] = v
	}
}

func Drain(data []byte) (sum int) {
	for len(data) > 0 { // 32 | 64 | 128
		sum += int(data[0])
		data = data[1:]
	}
	return sum
}

func RereadsItsBound(best []int, weights []int) {
	for c := len(best) - 1; c >= weights[0]; c-- { // 2 | 4 | 8
		best[c] = max(best[c], best[c-weights[0]]+1)
	}
}

func Relax(row, via []int32, k uint8) {
	for j := range row { // 4 | 8 | 16
		row[j] = min(row[j], row[k]-1+via[j])
	}
}
