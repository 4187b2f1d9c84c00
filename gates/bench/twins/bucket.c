void Bucket(SLICE(uint32_t, out), SLICE(const uint32_t, hashes), uint32_t count) {
	for (isize i = 0; i < hashes_len; i++) out[i] = hashes[i] % count;
}
