package p

func newCounter() ([]int, func()) {
	count := []int{0}
	return count, func() { count[0]++ }
}

var count, bump = newCounter() // ERROR a closure that captures

func Entry() int { return count[0] }
