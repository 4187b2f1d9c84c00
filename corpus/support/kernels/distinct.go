package kernels

// Distinct counts the different keys, none of which is zero, by putting them in
// a hash table with linear probing. The table's length is a power of two above their number.
func Distinct(keys, table []uint32) int {
	clear(table)
	mask := uint32(len(table) - 1)
	count := 0
	for _, key := range keys {
		at := key * 2654435761 >> 12 & mask
		for table[at] != 0 && table[at] != key {
			at = (at + 1) & mask
		}
		if table[at] == 0 {
			table[at] = key
			count++
		}
	}
	return count
}
