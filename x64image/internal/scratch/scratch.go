// Package scratch reuses the buffers of one verification in the next.
package scratch

// Zeroed returns n zero elements, in the array of s if it has room.
func Zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	s = s[:n]
	clear(s)
	return s
}
