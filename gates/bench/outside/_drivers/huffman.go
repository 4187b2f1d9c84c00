package flate

func Run(out, in []byte) {
	h := newHuffmanEncoder(256)
	for at := 0; at < len(in); at += 2048 {
		var counts [256]int32
		for _, b := range in[at:][:2048] {
			counts[b]++
		}
		h.generate(counts[:], 15)
		for i, c := range h.codes {
			out[at+i] = byte(c.code + c.len)
		}
	}
}
