package shared

// The literals here and in corners/literals.go must stay on the same lines.

// Scale is small enough for Go to inline, with its literal.
func Scale(p *int) func(int) int { return func(x int) int { return 3*x + *p } }

// Shift has a namesake in package corners.
func Shift(p *int) func(int) int { return func(x int) int { return x<<1 ^ *p } }
