package hpack

func Run(out []byte, in string) (uint64, int) {
	return HuffmanEncodeLength(in), len(AppendHuffmanString(out[:0], in))
}
