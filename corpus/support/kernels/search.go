package kernels

// Search sets ranks[i] to the number of elements of sorted below keys[i], by
// binary search.
func Search(ranks, sorted, keys []int32) {
	for i, key := range keys {
		lo, hi := 0, len(sorted)
		for lo < hi {
			mid := (lo + hi) / 2
			if sorted[mid] < key {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		ranks[i] = int32(lo)
	}
}
