package searches

func Index(text []byte, c byte) int {
	for i, b := range text { // 16 | 32 | 64
		if b == c {
			return i
		}
	}
	return -1
}

func CommonPrefix(a, b []byte) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] { // 16 | 32 | 64
		i++
	}
	return i
}

func CopyUntilNegative(out, x []int32) int {
	for i, v := range x { // 8 | 16
		if v < 0 {
			return i
		}
		out[i] = v
	}
	return len(x)
}
