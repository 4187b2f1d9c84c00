void Mandelbrot(SLICE(int32_t, out), isize width, isize height, int64_t limit) {
	for (isize row = 0; row < height; row++) {
		double ci = 2 * (double)row / (double)height - 1;
		for (isize col = 0; col < width; col++) {
			double cr = 3 * (double)col / (double)width - 2;
			double zr = 0, zi = 0;
			int64_t n = 0;
			while (n < limit && zr * zr + zi * zi <= 4) {
				double next = zr * zr - zi * zi + cr;
				zi = 2 * zr * zi + ci;
				zr = next;
				n++;
			}
			out[row * width + col] = n;
		}
	}
}
