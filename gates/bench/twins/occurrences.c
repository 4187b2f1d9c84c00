int64_t Occurrences(SLICE(const uint8_t, text), SLICE(const uint8_t, pattern)) {
	int64_t count = 0;
	for (isize i = 0; i + pattern_len <= text_len; i++) {
		isize j = 0;
		while (j < pattern_len && text[i + j] == pattern[j]) j++;
		if (j == pattern_len) count++;
	}
	return count;
}
