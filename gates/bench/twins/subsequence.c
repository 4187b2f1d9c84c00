static int32_t max(int32_t a, int32_t b) {
	return a > b ? a : b;
}

int32_t Subsequence(SLICE(const uint8_t, a), SLICE(const uint8_t, b), SLICE(int32_t, table)) {
	isize width = b_len + 1;
	for (isize i = 1; i <= a_len; i++) {
		for (isize j = 1; j <= b_len; j++) {
			if (a[i - 1] == b[j - 1]) table[i * width + j] = table[(i - 1) * width + j - 1] + 1;
			else table[i * width + j] = max(table[(i - 1) * width + j], table[i * width + j - 1]);
		}
	}
	return table[a_len * width + b_len];
}
