package kernels

// Subsequence returns the length of the longest common subsequence of a and b.
// It works in table, which has len(a)+1 rows of len(b)+1 zeros.
func Subsequence(a, b []byte, table []int32) int32 {
	width := len(b) + 1
	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			if a[i-1] == b[j-1] {
				table[i*width+j] = table[(i-1)*width+j-1] + 1
			} else {
				table[i*width+j] = max(table[(i-1)*width+j], table[i*width+j-1])
			}
		}
	}
	return table[len(a)*width+len(b)]
}
