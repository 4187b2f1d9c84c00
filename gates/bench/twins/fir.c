void FIR(SLICE(float, out), SLICE(const float, x), SLICE(const float, taps)) {
	for (isize i = 0; i < out_len; i++) {
		float sum = 0;
		for (isize k = 0; k < taps_len; k++) sum += taps[k] * x[i + k];
		out[i] = sum;
	}
}
