package kernels

// Blend mixes two rows of pixels, giving a the weight alpha out of 256.
func Blend(out, a, b []byte, alpha uint8) {
	weight := int(alpha)
	for i := range out {
		out[i] = byte((int(a[i])*weight + int(b[i])*(256-weight) + 128) >> 8)
	}
}
