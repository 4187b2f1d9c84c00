package kernels

// MatMul sets c to the product of a and b, all n by n and stored by rows.
func MatMul(c, a, b []float64, n int) {
	for i := range c {
		c[i] = 0
	}
	for i := range n {
		for k := range n {
			scale := a[i*n+k]
			for j := range n {
				c[i*n+j] += scale * b[k*n+j]
			}
		}
	}
}
