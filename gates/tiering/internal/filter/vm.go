// Package filter is a VM whose guests have no loops, and end within nanoseconds.
package filter

import "errors"

//go:generate go tool residua generate Filter.run

// An Op is an operation on the accumulator.
type Op uint8

// The operations.
const (
	Mix     Op = iota // takes in byte Arg of the input
	SkipOdd           // skips Arg instructions if it is odd
	Observe           // calls Go
)

// An Instr is an instruction.
type Instr struct {
	Op  Op
	Arg int
}

// A Filter is a guest.
type Filter struct {
	Code    []Instr
	Observe func()
}

// ErrShort is the error of an input that lacks a byte.
var ErrShort = errors.New("the input is too short")

// Run runs the guest, with the JIT or as it is written.
func (f *Filter) Run(input []byte, jit bool) (int, error) {
	if jit {
		return f.runJIT(input)
	}
	return f.run(input)
}

func (f *Filter) run(input []byte) (int, error) {
	sum := 0
	//residua:key f.Code pc
	for pc := 0; ; pc++ {
		if pc >= len(f.Code) {
			return sum, nil
		}
		switch in := f.Code[pc]; in.Op {
		case Mix:
			if in.Arg >= len(input) {
				return sum, ErrShort
			}
			sum = 31*sum + int(input[in.Arg])
		case SkipOdd:
			if sum&1 != 0 {
				pc += in.Arg
			}
		case Observe:
			f.Observe()
		}
	}
}
