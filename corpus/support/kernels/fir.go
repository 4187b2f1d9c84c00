package kernels

// FIR applies a finite impulse response filter to x, which needs
// len(out)+len(taps)-1 elements.
func FIR(out, x, taps []float32) {
	for i := range out {
		var sum float32
		for k, tap := range taps {
			sum += tap * x[i+k]
		}
		out[i] = sum
	}
}
