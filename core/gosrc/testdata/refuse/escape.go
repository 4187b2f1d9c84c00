package p

func Entry(n int) []int {
	var own [4]int
	return own[:n] // ERROR is returned
}
