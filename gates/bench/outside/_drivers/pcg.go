package rand

func Run(out, seed []uint64) {
	p := NewPCG(seed[0], seed[1])
	for i := range out {
		out[i] = p.Uint64()
	}
}
