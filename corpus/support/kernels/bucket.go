package kernels

// Bucket assigns each hash to one of count buckets.
func Bucket(out, hashes []uint32, count uint32) {
	for i, hash := range hashes {
		out[i] = hash % count
	}
}
