package kernels

// FNV returns the 64-bit FNV-1a hash of data.
func FNV(data []byte) uint64 {
	hash := uint64(14695981039346656037)
	for _, b := range data {
		hash ^= uint64(b)
		hash *= 1099511628211
	}
	return hash
}
