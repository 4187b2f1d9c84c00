void ReLU(SLICE(float, out), SLICE(const float, x), float scale, float bias) {
	for (isize i = 0; i < x_len; i++) {
		float v = x[i] * scale + bias;
		out[i] = v < 0 ? 0 : v;
	}
}
