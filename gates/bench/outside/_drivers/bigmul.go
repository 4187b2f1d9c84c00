package big

func Run(in []uint64) uint64 {
	var x [32]Word
	var z [64]Word
	for ; len(in) >= len(x); in = in[len(x):] {
		for i := range x {
			x[i] = Word(in[i]) ^ z[i+16]
		}
		n := 24 + in[0]%8
		basicMul(z[:], x[:n], x[1:n+1])
	}
	return uint64(z[20])
}
