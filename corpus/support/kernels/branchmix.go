package kernels

// BranchMix passes over x reps times, adding or subtracting each element as a
// small cyclic state dictates.
func BranchMix(x []float64, reps int) float64 {
	state, sum := 0, 0.0
	for range reps {
		for _, v := range x {
			state += 17
			if state >= 97 {
				state -= 97
			}
			if state < 48 {
				sum += v
			} else {
				sum -= v
			}
		}
	}
	return sum
}
