package sort

import "internal/order"

func Ints(x []int)       { order.Sort(x) }
func Strings(x []string) { order.Sort(x) }

func Search(n int, f func(int) bool) int {
	low := 0
	for low < n {
		if middle := low + (n-low)>>1; f(middle) {
			n = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func SearchInts(a []int, x int) int { return Search(len(a), func(i int) bool { return a[i] >= x }) }
func SearchFloat64s(a []float64, x float64) int {
	return Search(len(a), func(i int) bool { return a[i] >= x })
}
func SearchStrings(a []string, x string) int {
	return Search(len(a), func(i int) bool { return a[i] >= x })
}
