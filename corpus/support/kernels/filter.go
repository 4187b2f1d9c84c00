package kernels

// Filter counts the rows whose x is above t and whose y is below u.
func Filter(x, y []float64, t, u float64) int {
	count := 0
	for i := range x {
		if x[i] > t && y[i] < u {
			count++
		}
	}
	return count
}
