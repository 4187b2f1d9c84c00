package sha256

func Run(in []byte) uint32 {
	d := new(Digest)
	blockGeneric(d, in)
	return d.h[0] ^ d.h[7]
}
