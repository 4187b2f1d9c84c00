// Package dense reuses the slices that the code generator indexes by number.
package dense

// Zeroed returns n zero elements, in the memory of s if they fit.
func Zeroed[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// Room returns s with room for n more elements. Unlike append it always at least
// doubles, so a long list costs no more than twice its size.
func Room[T any](s []T, n int) []T {
	if n > cap(s)-len(s) {
		return append(make([]T, 0, 2*len(s)+n), s...)
	}
	return s
}
