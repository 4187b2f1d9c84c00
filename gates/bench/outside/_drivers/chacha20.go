package chacha20

func Run(out, in []byte) {
	c := Cipher{key: [8]uint32{uint32(in[0]), uint32(in[1]), uint32(in[2]), uint32(in[3]), uint32(in[4]), uint32(in[5]), uint32(in[6]), uint32(in[7])}}
	c.xorKeyStreamBlocksGeneric(out[:len(in)], in)
}
