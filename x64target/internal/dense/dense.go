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

// Reserve makes room in a list for n more elements. Unlike append it always at
// least doubles, so a long list costs no more than twice its size.
func Reserve[T any](list *[]T, n int) {
	if s := *list; n > cap(s)-len(s) {
		*list = append(make([]T, 0, 2*len(s)+n), s...)
	}
}

// Empty empties a list and makes room in it for n elements.
func Empty[T any](list *[]T, n int) {
	*list = (*list)[:0]
	Reserve(list, n)
}
