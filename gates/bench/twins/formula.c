void Formula(SLICE(double, out), SLICE(const double, x), SLICE(const double, y), double a) {
	for (isize i = 0; i < out_len; i++) out[i] = a * x[i] + y[i] * y[i] - 1.5;
}
