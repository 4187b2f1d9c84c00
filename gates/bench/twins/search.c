void Search(SLICE(int32_t, ranks), SLICE(const int32_t, sorted), SLICE(const int32_t, keys)) {
	for (isize i = 0; i < keys_len; i++) {
		int32_t key = keys[i];
		isize lo = 0, hi = sorted_len;
		while (lo < hi) {
			isize mid = (lo + hi) / 2;
			if (sorted[mid] < key) lo = mid + 1;
			else hi = mid;
		}
		ranks[i] = lo;
	}
}
