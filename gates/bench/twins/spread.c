int64_t Spread(SLICE(const int32_t, x)) {
	int32_t lo = x[0], hi = x[0];
	for (isize i = 0; i < x_len; i++) {
		if (x[i] < lo) lo = x[i];
		if (x[i] > hi) hi = x[i];
	}
	return (int64_t)hi - lo;
}
