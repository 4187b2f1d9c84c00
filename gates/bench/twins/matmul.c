void MatMul(SLICE(double, c), SLICE(const double, a), SLICE(const double, b), isize n) {
	for (isize i = 0; i < c_len; i++) c[i] = 0;
	for (isize i = 0; i < n; i++) {
		for (isize k = 0; k < n; k++) {
			double scale = a[i * n + k];
			for (isize j = 0; j < n; j++) c[i * n + j] += scale * b[k * n + j];
		}
	}
}
