package big

func Run(in []uint64) (sum uint64) {
	var x [64]Word
	for ; len(in) >= len(x); in = in[len(x):] {
		for i := range x {
			x[i] = Word(in[i])
		}
		for n := len(x); n > 0; n -= 4 {
			sum += uint64(divWVW(x[:n], 0, x[:n], Word(in[n-1]|1)))
		}
	}
	return sum
}
