package kernels

// MatBatch multiplies many small matrices pairwise. Each of c, a and b holds
// n by n matrices one after another, stored by rows.
func MatBatch(c, a, b []float64, n int) {
	for base := 0; base < len(c); base += n * n {
		for i := range n {
			for j := range n {
				sum := 0.0
				for k := range n {
					sum += a[base+i*n+k] * b[base+k*n+j]
				}
				c[base+i*n+j] = sum
			}
		}
	}
}
