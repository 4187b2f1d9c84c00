package flate

func Run(in []byte) (sum uint32) {
	e, tokens := newDeflateFast(), make([]token, 0, maxStoreBlockSize)
	for ; len(in) > maxStoreBlockSize; in = in[maxStoreBlockSize:] {
		for _, t := range e.encode(tokens, in[:maxStoreBlockSize]) {
			sum += uint32(t)
		}
	}
	return sum
}
