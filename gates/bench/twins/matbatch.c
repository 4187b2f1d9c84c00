void MatBatch(SLICE(double, c), SLICE(const double, a), SLICE(const double, b), isize n) {
	for (isize base = 0; base < c_len; base += n * n) {
		for (isize i = 0; i < n; i++) {
			for (isize j = 0; j < n; j++) {
				double sum = 0;
				for (isize k = 0; k < n; k++) sum += a[base + i * n + k] * b[base + k * n + j];
				c[base + i * n + j] = sum;
			}
		}
	}
}
