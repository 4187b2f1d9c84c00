package kernels

// Occurrences counts the places, overlapping or not, where pattern is in text.
func Occurrences(text, pattern []byte) int {
	count := 0
	for i := 0; i+len(pattern) <= len(text); i++ {
		j := 0
		for j < len(pattern) && text[i+j] == pattern[j] {
			j++
		}
		if j == len(pattern) {
			count++
		}
	}
	return count
}
