package speculation

func BothPositive(x, y []int32) (count int32) {
	for i, v := range x { // 8 | 16 | 32
		if v > 0 && y[i] > 0 {
			count++
		}
	}
	return count
}

func AboveLimit(x, y []int32, limit int32) (count int32) {
	for i, v := range x { // the filter of 4 | 16 | 32
		if v > limit && y[i] > 0 {
			count++
		}
	}
	return count
}

func IndexEqualsData(x, out, table []int, k int) (sum int) {
	if len(table) < 16 {
		return 0
	}
	for i, v := range x { // a load may be out of bounds in iterations that do not run | the filter of 4 | the filter of 8
		if v&15 == k {
			out[i] = 1
			sum += table[k]
		}
	}
	return sum
}

func LengthAboveData(x, out, table []int32) (sum int32) {
	for i, v := range x { // the filter of 4 | the filter of 8 | the filter of 16
		if int(v) >= len(table) {
			break
		}
		if v > 3 {
			out[i] = 1
			sum += table[3]
		}
	}
	return sum
}

func Edges(out, x []int32) {
	for i, sum := range x { // 4 | 8 | 16
		if i > 0 {
			sum += x[i-1]
		}
		if i+1 < len(x) {
			sum += x[i+1]
		} else {
			sum--
		}
		out[i] = sum
	}
}

func Lagged(x []int16, lag int) (sum int16) {
	if lag < 0 {
		return 0
	}
	for i, v := range x { // 16 | 32 | 64
		if i != 0 {
			sum += v * x[i-1]
		}
	}
	for i, v := range x { // a load may be out of bounds in iterations that do not run
		if i >= lag {
			sum += v * x[i-lag]
		}
	}
	return sum
}
