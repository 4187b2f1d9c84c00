package gonum

func Run(c, a, b []float64, n int) {
	clear(c)
	dgemmSerialNotNot(n, n, n, a, n, b, n, c, n, 1.5)
}
