uint32_t CRC(SLICE(const uint8_t, data), SLICE(const uint32_t, table)) {
	uint32_t crc = ~0u;
	for (isize i = 0; i < data_len; i++) crc = table[(uint8_t)crc ^ data[i]] ^ crc >> 8;
	return ~crc;
}
