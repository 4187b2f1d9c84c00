package jpeg

func Run(out, in []byte) {
	var b block
	for at := 0; at < len(in); at += blockSize {
		for i, x := range in[at:][:blockSize] {
			b[i] = int32(x)
		}
		fdct(&b)
		for i, x := range b {
			out[at+i] = byte(x)
		}
	}
}
