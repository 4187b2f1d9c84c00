package kernels

// CRC returns the reflected CRC-32 of data, given the 256 entries of its
// polynomial's table.
func CRC(data []byte, table []uint32) uint32 {
	crc := ^uint32(0)
	for _, b := range data {
		crc = table[byte(crc)^b] ^ crc>>8
	}
	return ^crc
}
