package corners

import "example.com/m/shared"

// halve has its literal on the line of shared.Scale's.
func halve(p *int) func(int) int { return func(x int) int { return x/2 + *p } }

// Shift has both the line and the name of shared.Shift.
func Shift(p *int) func(int) int { return func(x int) int { return x>>1 - *p } }

var namesakes = makeNamesakes(5)

//go:noinline
func makeNamesakes(n int) []func(int) int {
	return []func(int) int{shared.Scale(&n), halve(&n), shared.Shift(&n), Shift(&n)}
}
