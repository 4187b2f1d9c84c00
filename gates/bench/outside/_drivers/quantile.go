package mathext

func Run(in []float64) (sum float64) {
	for _, x := range in {
		sum += NormalQuantile(1 / (1 + x*x))
	}
	return sum
}
