uint64_t FNV(SLICE(const uint8_t, data)) {
	uint64_t hash = 14695981039346656037u;
	for (isize i = 0; i < data_len; i++) hash = (hash ^ data[i]) * 1099511628211u;
	return hash;
}
