package kernels

// Mandelbrot fills a width by height picture of the Mandelbrot set with the
// number of iterations, at most limit, that each point takes to escape.
func Mandelbrot(out []int32, width, height, limit int) {
	for row := range height {
		ci := 2*float64(row)/float64(height) - 1
		for col := range width {
			cr := 3*float64(col)/float64(width) - 2
			zr, zi, n := 0.0, 0.0, 0
			for n < limit && zr*zr+zi*zi <= 4 {
				zr, zi = zr*zr-zi*zi+cr, 2*zr*zi+ci
				n++
			}
			out[row*width+col] = int32(n)
		}
	}
}
