package kernels

// ReLU scales and shifts x into out, replacing negative results by zero.
func ReLU(out, x []float32, scale, bias float32) {
	for i, v := range x {
		v = v*scale + bias
		if v < 0 {
			v = 0
		}
		out[i] = v
	}
}
