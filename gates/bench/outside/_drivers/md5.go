package md5

func Run(in []byte) uint32 {
	var d digest
	blockGeneric(&d, in)
	return d.s[0] ^ d.s[1] ^ d.s[2] ^ d.s[3]
}
