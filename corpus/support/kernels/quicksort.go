package kernels

// Quicksort sorts a in increasing order.
func Quicksort(a []int64) {
	sortBetween(a, 0, len(a)-1)
}

// sortBetween sorts a[lo] to a[hi], both included.
func sortBetween(a []int64, lo, hi int) {
	if lo >= hi {
		return
	}
	pivot := a[lo+(hi-lo)/2]
	i, j := lo, hi
	for i <= j {
		for a[i] < pivot {
			i++
		}
		for a[j] > pivot {
			j--
		}
		if i <= j {
			a[i], a[j] = a[j], a[i]
			i++
			j--
		}
	}
	sortBetween(a, lo, j)
	sortBetween(a, i, hi)
}
