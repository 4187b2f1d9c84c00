package kernels

// MergeSort sorts a in increasing order, by merging ever longer runs into spare,
// which is as long.
func MergeSort(a, spare []int32) {
	for width := 1; width < len(a); width *= 2 {
		for lo := 0; lo < len(a); lo += 2 * width {
			mid, hi := min(lo+width, len(a)), min(lo+2*width, len(a))
			i, j := lo, mid
			for k := lo; k < hi; k++ {
				if j == hi || i < mid && a[i] <= a[j] {
					spare[k] = a[i]
					i++
				} else {
					spare[k] = a[j]
					j++
				}
			}
		}
		copy(a, spare)
	}
}
