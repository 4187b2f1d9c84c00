package heap

func Grow(xs []int) []int {
	seen := map[int]bool{}
	_ = seen
	go func() {}()
	return append(xs, 1)
}
