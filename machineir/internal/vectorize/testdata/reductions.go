package reductions

import "math/bits"

func Sum(x []int32) (sum int) {
	for _, v := range x { // 4 | 8 | 16
		sum += int(v)
	}
	return sum
}

func Checksum(data []byte) (sum uint8) {
	for _, b := range data { // 32 | 64 | 128
		sum += b
	}
	return sum
}

func Distance(a, b []byte) (sum int) {
	for i := range a { // 8 | 32 | 64
		d := int(a[i]) - int(b[i])
		if d < 0 {
			d = -d
		}
		sum += d
	}
	return sum
}

func Spaces(text []byte) (count int) {
	for _, c := range text { // 16 | 64 | 128
		switch c {
		case ' ', '\t', '\n':
			count++
		}
	}
	return count
}

func Both(x, y []float64, t float64) (count int) {
	for i := range x { // 4 | 8 | 16
		if x[i] > t && y[i] < t {
			count++
		}
	}
	return count
}

func Bounds(x []int16) (lo, hi int16) {
	for _, v := range x { // 16 | 32 | 64
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

func Peak(x []float32) (peak float32) {
	peak = -100
	for _, v := range x { // 8 | 16 | 32
		if v > peak {
			peak = v
		}
	}
	return peak
}

func AnyNegative(x []int32) (found bool) {
	for _, v := range x { // 8 | 16 | 32
		if v < 0 {
			found = true
		}
	}
	return found
}

func Ones(words []uint64) (count int) {
	for _, w := range words { // the target has no vector form of popcount | 4 | 8
		count += bits.OnesCount64(w)
	}
	return count
}

func Range(x []float64) (lo, hi float64) {
	for _, v := range x { // 4 | 8 | 16
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

func Words(data []byte) (sum uint32) {
	for i := 0; i+1 < len(data); i += 2 { // 8 | 16 | 32
		sum += uint32(data[i])<<8 | uint32(data[i+1])
	}
	return sum
}

func LastIndex(x []int32, key int32) int {
	last := -1
	for i, v := range x { // 8 | 16 | 32
		if v == key {
			last = i
		}
	}
	return last
}
