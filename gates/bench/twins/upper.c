void Upper(SLICE(uint8_t, dst), SLICE(const uint8_t, src)) {
	for (isize i = 0; i < src_len; i++) {
		uint8_t c = src[i];
		if (c >= 'a' && c <= 'z') c -= 'a' - 'A';
		dst[i] = c;
	}
}
