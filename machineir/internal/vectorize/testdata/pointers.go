package pointers

func LastNegative(x []int32) int32 {
	last := &x[0]
	for i := range x { // 8 | 16 | 32
		if x[i] < 0 {
			last = &x[i]
		}
	}
	*last = 7
	return x[0]
}

func Others(x []int32, k int) (count int) {
	chosen := &x[k&3]
	for i := range x { // 4 | 8 | 16
		if &x[i] != chosen {
			count += int(x[i])
		}
	}
	return count
}

func Previous(x, y []int32) {
	previous := &y[0]
	for i := range x { // an iteration needs a value from the one before
		y[i] = *previous
		previous = &x[i]
	}
}

func Either(x, y []int32) (sum int32) {
	for i := range x { // a load may be out of bounds in iterations that do not run
		p := &x[i]
		if x[i] > 50 {
			p = &y[i]
		}
		sum += *p
	}
	return sum
}

func Consume(x []byte) (sum int) {
	for len(x) > 0 { // 32 | 64 | 128
		sum += int(x[0])
		x = x[1:]
	}
	return sum
}

func Local(x []int32) int32 {
	var squares [64]int32
	for i := range min(len(x), len(squares)) { // 4 | 8 | 16
		squares[i] = x[i] * x[i]
	}
	return squares[len(x)&63]
}

func Wraps(out []int64, k int) {
	for i := range out { // 2 | 4 | 8
		out[i] = int64(int32(i + k + 1<<31 - 200))
	}
}
