package records

func Gray(gray, rgb []byte) {
	for i := range gray { // it does not access consecutive elements | 8 | 16
		gray[i] = byte((77*int(rgb[3*i]) + 150*int(rgb[3*i+1]) + 29*int(rgb[3*i+2])) >> 8)
	}
}

func Invert(rgba []byte) {
	for i := 0; i+3 < len(rgba); i += 4 { // a store to only some elements needs a mask that the target lacks | 16
		rgba[i] = 255 - rgba[i]
		rgba[i+1] = 255 - rgba[i+1]
		rgba[i+2] = 255 - rgba[i+2]
	}
}

func Left(mono, stereo []int16) {
	for i := range mono { // 4 | 8 | 16
		mono[i] = stereo[2*i]
	}
}

func Interleave(both, x, y []float32) {
	for i := range x { // 4 | 8
		both[2*i], both[2*i+1] = x[i], y[i]
	}
}

func Complex(z []float64, re, im float64) {
	for i := range len(z) / 2 { // 2 | 4 | 8
		z[2*i], z[2*i+1] = z[2*i]*re-z[2*i+1]*im, z[2*i]*im+z[2*i+1]*re
	}
}

func Columns(rows []int32) (sum int32) {
	for i := range len(rows) / 5 { // 4 | 8 | 16
		sum += rows[5*i+3] * rows[5*i+1] >> 3
	}
	return sum
}

func Butterflies(in, out []int32) {
	for i := range len(in) / 4 { // 4 | 8 | 16
		a, b, c, d := in[4*i], in[4*i+1], in[4*i+2], in[4*i+3]
		out[4*i], out[4*i+1], out[4*i+2], out[4*i+3] = a+b+c+d, a-b+c-d, a+b-c-d, a-b-c+d
	}
}

func FromRecordBefore(x []int) {
	for i := 1; i < len(x)/2; i++ { // an iteration needs what a nearby one stores
		x[2*i], x[2*i+1] = x[2*i-1]+1, x[2*i+1]*2
	}
}

func OneField(x []int32) {
	for i := range len(x) / 4 { // it does not access consecutive elements
		x[4*i]++
	}
}
