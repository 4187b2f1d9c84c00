package blake2b

func Run(in []byte) uint64 {
	var h [8]uint64
	var c [2]uint64
	hashBlocksGeneric(&h, &c, 0, in)
	return h[0] ^ h[7]
}
