package scans

func Running(out, x []int32) (sum int32) {
	for i, v := range x { // an iteration needs a value from the one before | 8 | 16
		sum += v
		out[i] = sum
	}
	return sum
}

func Offsets(out []int, lengths []uint16) (at int) {
	for i, n := range lengths { // an iteration needs a value from the one before | 4 | 8
		out[i] = at
		at += int(n)
	}
	return at
}

func Deltas(data []byte, last byte) byte {
	for i, d := range data { // an iteration needs a value from the one before | 8 | 16
		last += d
		data[i] = last
	}
	return last
}

func Gray(out []int32, x []int16, last int16) {
	for i, v := range x { // an iteration needs a value from the one before | 8 | 16
		out[i] = int32(last)
		if v > 9 {
			last ^= -v
		}
	}
}

func Fletcher(data []byte) (a, b uint32) {
	for _, c := range data { // an iteration needs a value from the one before | 8 | 16
		a += uint32(c)
		b += a
	}
	return a, b
}

func UntilFull(x []int32) int {
	var sum int32
	for i, v := range x { // an iteration needs a value from the one before | 8 | 16
		sum += v
		if sum > 9000 {
			return i
		}
	}
	return -1
}

func Mutual(x []int32) (a, b int32) {
	for _, v := range x { // an iteration needs a value from the one before
		a, b = a+b+v, b+a
	}
	return a, b
}
