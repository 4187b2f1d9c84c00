package sha1

func Run(in []byte) uint32 {
	var d digest
	blockGeneric(&d, in)
	return d.h[0] ^ d.h[4]
}
