void Jacobi(SLICE(double, out), SLICE(const double, grid), isize n) {
	for (isize row = 1; row < n - 1; row++) {
		for (isize col = 1; col < n - 1; col++) {
			isize at = row * n + col;
			out[at] = 0.25 * (grid[at - n] + grid[at - 1] + grid[at + 1] + grid[at + n]);
		}
	}
}
