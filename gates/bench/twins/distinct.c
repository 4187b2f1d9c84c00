isize Distinct(SLICE(const uint32_t, keys), SLICE(uint32_t, table)) {
	for (isize i = 0; i < table_len; i++) table[i] = 0;
	uint32_t mask = table_len - 1;
	isize count = 0;
	for (isize i = 0; i < keys_len; i++) {
		uint32_t key = keys[i];
		uint32_t at = key * 2654435761u >> 12 & mask;
		while (table[at] != 0 && table[at] != key) at = (at + 1) & mask;
		if (table[at] == 0) {
			table[at] = key;
			count++;
		}
	}
	return count;
}
