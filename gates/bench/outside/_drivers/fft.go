package fftpack

// Run computes the factors and twiddles in its first call only.
func Run(out []float64, factors []int, in []float64) {
	n := len(in)
	if factors[0] == 0 {
		Rffti(n, out[n:], factors)
	}
	copy(out, in)
	Rfftf(n, out[:n], out[n:], factors)
}
