void Blend(SLICE(uint8_t, out), SLICE(const uint8_t, a), SLICE(const uint8_t, b), uint8_t alpha) {
	for (isize i = 0; i < out_len; i++) out[i] = (a[i] * alpha + b[i] * (256 - alpha) + 128) >> 8;
}
