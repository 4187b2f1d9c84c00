// Package scratch reuses the buffers of one verification in the next.
package scratch

// Empty returns no elements with room for n, in the array of s if it has room.
func Empty[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, 0, n)
	}
	return s[:0]
}

// Zeroed returns n zero elements, in the array of s if it has room.
func Zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	s = s[:n]
	clear(s)
	return s
}
