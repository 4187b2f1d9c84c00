package suffixarray

func Run(out []int32, in []byte) {
	clear(out)
	text_32(in, out)
}
