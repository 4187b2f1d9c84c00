package records

func Gray(gray, rgb []byte) {
	for i := range gray {
		gray[i] = byte((77*int(rgb[3*i]) + 150*int(rgb[3*i+1]) + 29*int(rgb[3*i+2])) >> 8)
	}
}

func Invert(rgba []byte) {
	for i := 0; i+3 < len(rgba); i += 4 {
		rgba[i] = 255 - rgba[i]
		rgba[i+1] = 255 - rgba[i+1]
		rgba[i+2] = 255 - rgba[i+2]
	}
}

func Left(mono, stereo []int16) {
	for i := range mono {
		mono[i] = stereo[2*i]
	}
}

func Interleave(both, x, y []float32) {
	for i := range x {
		both[2*i], both[2*i+1] = x[i], y[i]
	}
}
