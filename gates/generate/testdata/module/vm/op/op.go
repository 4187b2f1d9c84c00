// Package op is below the generated package.
package op

const (
	Push = iota
	Add
	Loop
	Halt
)
