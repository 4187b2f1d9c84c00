package kernels

// Jacobi sets each inner cell of out to the mean of its four neighbours in
// grid. Both are n by n and stored by rows.
func Jacobi(out, grid []float64, n int) {
	for row := 1; row < n-1; row++ {
		for col := 1; col < n-1; col++ {
			at := row*n + col
			out[at] = 0.25 * (grid[at-n] + grid[at-1] + grid[at+1] + grid[at+n])
		}
	}
}
