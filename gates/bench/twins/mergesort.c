static isize min(isize a, isize b) {
	return a < b ? a : b;
}

void MergeSort(SLICE(int32_t, a), SLICE(int32_t, spare)) {
	for (isize width = 1; width < a_len; width *= 2) {
		for (isize lo = 0; lo < a_len; lo += 2 * width) {
			isize mid = min(lo + width, a_len), hi = min(lo + 2 * width, a_len);
			isize i = lo, j = mid;
			for (isize k = lo; k < hi; k++) {
				if (j == hi || (i < mid && a[i] <= a[j])) spare[k] = a[i++];
				else spare[k] = a[j++];
			}
		}
		__builtin_memmove(a, spare, a_len * sizeof *a);
	}
}
