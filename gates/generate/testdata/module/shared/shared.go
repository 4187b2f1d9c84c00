// Package shared is beside the generated package.
package shared

const Bonus = 1000

func Twice(x int) int { return 2 * x }
