package sha3

func Run(in []byte) uint64 {
	var a [25]uint64
	for i := 0; i < len(in); i += 136 {
		a[0] ^= uint64(in[i])
		keccakF1600(&a)
	}
	return a[0]
}
