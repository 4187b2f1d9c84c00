static int32_t min(int32_t a, int32_t b) {
	return a < b ? a : b;
}

int32_t EditDistance(SLICE(const uint8_t, a), SLICE(const uint8_t, b), SLICE(int32_t, row)) {
	for (isize j = 0; j < row_len; j++) row[j] = j;
	for (isize i = 0; i < a_len; i++) {
		uint8_t x = a[i];
		int32_t diagonal = row[0];
		row[0] = i + 1;
		for (isize j = 0; j < b_len; j++) {
			if (x != b[j]) diagonal++;
			int32_t best = min(min(diagonal, row[j] + 1), row[j + 1] + 1);
			diagonal = row[j + 1];
			row[j + 1] = best;
		}
	}
	return row[b_len];
}
