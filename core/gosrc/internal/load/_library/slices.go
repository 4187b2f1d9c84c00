package slices

import (
	"cmp"
	"internal/order"
	"sort"
)

func IndexFunc[S ~[]E, E any](s S, f func(E) bool) int {
	for i, e := range s {
		if f(e) {
			return i
		}
	}
	return -1
}

func Index[S ~[]E, E comparable](s S, v E) int             { return IndexFunc(s, func(e E) bool { return e == v }) }
func Contains[S ~[]E, E comparable](s S, v E) bool         { return Index(s, v) != -1 }
func ContainsFunc[S ~[]E, E any](s S, f func(E) bool) bool { return IndexFunc(s, f) != -1 }

func Equal[S ~[]E, E comparable](a, b S) bool {
	return EqualFunc(a, b, func(x, y E) bool { return x == y })
}

func EqualFunc[A ~[]X, B ~[]Y, X, Y any](a A, b B, equal func(X, Y) bool) bool {
	same := len(a) == len(b)
	for i := 0; same && i < len(a); i++ {
		same = equal(a[i], b[i])
	}
	return same
}

func Compare[S ~[]E, E cmp.Ordered](a, b S) int { return CompareFunc(a, b, cmp.Compare[E]) }

func CompareFunc[A ~[]X, B ~[]Y, X, Y any](a A, b B, compare func(X, Y) int) int {
	for i := range min(len(a), len(b)) {
		if order := compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func reduce[E any](s []E, name string, choose func(best, next E) E) E {
	if len(s) == 0 {
		panic("slices." + name + ": empty list")
	}
	best := s[0]
	for _, next := range s[1:] {
		best = choose(best, next)
	}
	return best
}

func Min[S ~[]E, E cmp.Ordered](s S) E { return reduce(s, "Min", func(x, y E) E { return min(x, y) }) }
func Max[S ~[]E, E cmp.Ordered](s S) E { return reduce(s, "Max", func(x, y E) E { return max(x, y) }) }

func MinFunc[S ~[]E, E any](s S, compare func(a, b E) int) E {
	return reduce(s, "MinFunc", func(best, next E) E {
		if compare(next, best) < 0 {
			return next
		}
		return best
	})
}

func MaxFunc[S ~[]E, E any](s S, compare func(a, b E) int) E {
	return reduce(s, "MaxFunc", func(best, next E) E {
		if compare(next, best) > 0 {
			return next
		}
		return best
	})
}

func BinarySearch[S ~[]E, E cmp.Ordered](s S, target E) (int, bool) {
	i := sort.Search(len(s), func(i int) bool { return !cmp.Less(s[i], target) })
	return i, i < len(s) && cmp.Compare(s[i], target) == 0
}

func BinarySearchFunc[S ~[]E, E, T any](s S, target T, compare func(E, T) int) (int, bool) {
	i := sort.Search(len(s), func(i int) bool { return compare(s[i], target) >= 0 })
	return i, i < len(s) && compare(s[i], target) == 0
}

func IsSorted[S ~[]E, E cmp.Ordered](s S) bool { return IsSortedFunc(s, cmp.Compare[E]) }

func IsSortedFunc[S ~[]E, E any](s S, compare func(a, b E) int) bool {
	i := len(s) - 1
	for i > 0 && compare(s[i], s[i-1]) >= 0 {
		i--
	}
	return i <= 0
}

func Reverse[S ~[]E, E any](s S) {
	for i := range len(s) / 2 {
		j := len(s) - 1 - i
		s[i], s[j] = s[j], s[i]
	}
}

func All[S ~[]E, E any](s S) func(func(int, E) bool)
func Backward[S ~[]E, E any](s S) func(func(int, E) bool)
func Values[S ~[]E, E any](s S) func(func(E) bool)

func Sort[S ~[]E, E order.IntegersOrStrings](s S) { order.Sort([]E(s)) }

func Clip[S ~[]E, E any](s S) S { return s[:len(s):len(s)] }
