package snappy

func Run(out, in []byte) (size int) {
	for ; len(in) > 0; in = in[maxBlockSize:] {
		size += encodeBlock(out[size:], in[:maxBlockSize])
	}
	return size
}
