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
	for i, v := range x { // 4 | 8 | 16
		if v < 0 {
			return i
		}
		out[i] = v
	}
	return len(x)
}

func LongestLine(text []byte) (longest int) {
	for start := 0; start < len(text); { // its iterations cannot be counted
		end := start
		for end < len(text) && text[end] != '\n' { // it is a search inside another loop, and likely to be short
			end++
		}
		longest, start = max(longest, end-start), end+1
	}
	return longest
}

func Pairs(text []byte) (count int) {
	for ; len(text) > 1; count++ { // an iteration needs a value from the one before
		next, i := text[1:], 0
		firsts := text[:len(next)]
		for i < len(next) && (firsts[i]^'\r')|(next[i]^'\n') != 0 { // it is a search inside another loop, and likely to be short
			i++
		}
		text = next[i:]
	}
	return count
}

func Numbers(text []byte) (count int) {
	for i := 0; i < len(text); i++ { // an iteration needs a value from the one before
		for i < len(text) && text[i] <= '9' { // it is a search inside another loop, and likely to be short
			i++
		}
		count++
	}
	return count
}

func Varint(data []byte) (x uint64) {
	for i, b := range data { // it has too few iterations
		if i == 10 {
			return 0
		}
		x |= uint64(b&0x7f) << (7 * i & 63)
		if b < 5 {
			break
		}
	}
	return x
}
