package filters

func Rows(out, x []int32, limit int32) (n int) {
	for i, v := range x { // the filter of 4 | the filter of 8 | the filter of 16
		if v < limit {
			out[n] = int32(i)
			n++
		}
	}
	return n
}

func InPlace(x []byte) (n int) {
	for _, c := range x { // the filter of 16 | the filter of 32 | the filter of 64
		if c > 40 {
			x[n] = c
			n++
		}
	}
	return n
}

func StoresAhead(x []int32) {
	for i, v := range x { // the filter of 4 | the filter of 8 | the filter of 16
		if v&7 == 0 && i+int(v&63) < len(x) {
			x[i+int(v&63)] += v
		}
	}
}

func ChangesLimit(x, limit []int32) (n int32) {
	for _, v := range x { // the filter of 4 | the filter of 8 | the filter of 16
		if v > limit[0] {
			limit[n&1] = v
			n += v
		}
	}
	return n
}

func OrderedSum(x []float64, day []int32) (sum float64) {
	for i, d := range day { // the filter of 4 | the filter of 8 | the filter of 16
		if d > 20 && d < 60 && x[i] > 0 {
			sum += x[i]
		}
	}
	return sum
}

func Either(counts, x, y []int32) {
	for i, v := range x { // the filter of 4 | the filter of 8 | the filter of 16
		if v < 10 || y[i] < 10 {
			counts[v&3]++
		}
	}
}

func FirstFew(out []int, text []byte) (n, at int) {
	for i, c := range text { // the filter of 16 | the filter of 32 | the filter of 64
		if c < 20 {
			if n == len(out) {
				return n, i
			}
			out[n] = i
			n++
		}
	}
	return n, -1
}

func LastIsBusy(x []int32, table []int) (last int) {
	for i, v := range x { // the filter of 4 | the filter of 8 | the filter of 16
		last = i
		if v > 60 {
			last = table[v&1]
		}
	}
	return last
}

func MostlyBusy(counts []int32, x []byte) {
	for _, c := range x { // the filter of 16 | the filter of 32 | the filter of 64
		if c != 7 {
			counts[c&1]++
		}
	}
}
