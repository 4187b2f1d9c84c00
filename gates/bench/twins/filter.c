int64_t Filter(SLICE(const double, x), SLICE(const double, y), double t, double u) {
	int64_t count = 0;
	for (isize i = 0; i < x_len; i++)
		if (x[i] > t && y[i] < u) count++;
	return count;
}
