package strconv

import "math"

// The package's own copies of these use unsafe.
func float64frombits(bits uint64) float64 { return math.Float64frombits(bits) }
func float32frombits(bits uint32) float32 { return math.Float32frombits(bits) }

func Run(in string) (sum float64) {
	for len(in) > 0 {
		x, size, _ := atof64(in)
		sum, in = sum+x, in[size+1:]
	}
	return sum
}
