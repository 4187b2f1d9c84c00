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
	for i := range mono { // 8 | 16
		mono[i] = stereo[2*i]
	}
}

func Interleave(both, x, y []float32) {
	for i := range x { // 2 | 8
		both[2*i], both[2*i+1] = x[i], y[i]
	}
}
