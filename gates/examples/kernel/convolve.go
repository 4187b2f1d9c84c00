package kernel

// Convolve sets out[i] to the sum of taps[j] * samples[i+j], and returns how many outputs there were room and samples for.
func Convolve(taps, samples, out []float32) int {
	n := max(0, min(len(out), len(samples)-len(taps)+1))
	for i := range n {
		var sum float32
		for j, tap := range taps {
			sum += float32(tap * samples[i+j]) // The conversion keeps Go from fusing, on processors where it would.
		}
		out[i] = sum
	}
	return n
}
