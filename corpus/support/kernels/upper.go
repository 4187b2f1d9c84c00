package kernels

// Upper copies src to dst with ASCII letters in upper case.
func Upper(dst, src []byte) {
	for i, c := range src {
		if c >= 'a' && c <= 'z' {
			c -= 'a' - 'A'
		}
		dst[i] = c
	}
}
