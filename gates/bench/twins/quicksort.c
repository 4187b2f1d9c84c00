static void sort_between(int64_t *a, isize lo, isize hi) {
	if (lo >= hi) return;
	int64_t pivot = a[lo + (hi - lo) / 2];
	isize i = lo, j = hi;
	while (i <= j) {
		while (a[i] < pivot) i++;
		while (a[j] > pivot) j--;
		if (i <= j) {
			int64_t held = a[i];
			a[i++] = a[j];
			a[j--] = held;
		}
	}
	sort_between(a, lo, j);
	sort_between(a, i, hi);
}

void Quicksort(SLICE(int64_t, a)) {
	sort_between(a, 0, a_len - 1);
}
