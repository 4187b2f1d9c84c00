package sha512

func Run(in []byte) uint64 {
	var d Digest
	blockGeneric(&d, in)
	return d.h[0] ^ d.h[7]
}
