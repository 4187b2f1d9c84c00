package kernels

// Formula computes the column out from the columns x and y.
func Formula(out, x, y []float64, a float64) {
	for i := range out {
		out[i] = a*x[i] + y[i]*y[i] - 1.5
	}
}
