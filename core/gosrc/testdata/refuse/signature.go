package p

import "time"

type VM struct{ pc int }

func Entry(
	v *VM,
	wait time.Duration, // ERROR time.Duration
	n int,
	month time.Month, // ERROR time.Month
) int {
	defer Entry(v, 0, 0, 0) // ERROR defer
	v.pc += n
	go println() // ERROR go statement
	return n
}
