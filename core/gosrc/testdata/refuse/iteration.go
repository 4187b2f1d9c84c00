package p

func Entry(n int) int {
	first := &n
	for i := 0; i < n; i++ { // ERROR i
		if i == 0 {
			first = &i
		}
	}
	return *first
}
