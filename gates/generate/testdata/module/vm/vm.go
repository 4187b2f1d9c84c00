// Package vm has loops of many shapes. Each is run as it is and through its generated copy.
package vm

import (
	"errors"
	"fmt"
	. "math/bits"
	text "strings"

	"example.com/m/shared"
	"example.com/m/vm/op"
)

type Frame struct {
	Code []byte
	PC   int
}

type Machine struct {
	*Frame
	Stack []any
	Turns int
}

// Run has keys behind an embedded pointer, allocates, and returns from inside a switch.
func (m *Machine) Run() (any, error) {
	//residua:key m.Code m.PC
	for m.Frame != nil && m.PC < len(m.Code) {
		m.PC++
		switch n := len(m.Stack); m.Code[m.PC-1] {
		case op.Push:
			m.Stack = append(m.Stack, shared.Twice(m.Turns)+shared.Bonus*scale())
		case op.Add:
			m.Stack = append(m.Stack[:n-2], m.Stack[n-2].(int)+m.Stack[n-1].(int))
		case op.Loop:
			if m.Turns--; m.Turns > 0 {
				m.PC = 1
			}
		case op.Halt:
			return m.Stack[n-1], nil
		default:
			return fail(m.PC)
		}
	}
	return nil, errors.New("no halt")
}

func fail(pc int) (any, error) { return pc, fmt.Errorf("bad opcode before %d", pc) }

// Exits leaves its loop in every way.
func Exits(code string, _ bool, rounds ...int) (sum int) {
	const (
		one = iota + 1
		two
	)
rounds:
	for _, round := range rounds {
	dispatch:
		//residua:key code pc
		for pc := 0; pc < len(code); pc++ {
			switch sum += OnesCount(uint(round)); code[pc] {
			case 'c':
				continue
			case 'C':
				for range two {
					continue dispatch
				}
			case 'b':
				break
			case 'B':
				break dispatch
			case 'o':
				continue rounds
			case 'O':
				break rounds
			case 'g':
				goto done
			case 'r':
				return
			case 'R':
				return -sum
			}
			sum += one
		}
		sum *= two
	}
	sum += 100
done:
	return sum + 1
}

// Recovers shows its variables to a deferred function after a panic.
func Recovers(code []int, table []int) (sum int, report string) {
	pc := 0
	defer func() { report = fmt.Sprint(pc, " ", recover()) }()
	//residua:key code pc
	for ; ; pc = (pc + 1) % len(code) {
		sum++
		sum += 100 / table[code[pc]]
		table[0]--
	}
}

// Shares has variables that other code changes while the loop runs.
func Shares(code string) string {
	var out text.Builder
	var registers [4]int
	count := 0
	bump := func() { count += registers[1] }
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		registers[pc&3]++
		bump()
		copy(registers[2:], registers[:])
		out.WriteByte(code[pc] + byte(count&1))
	}
	return fmt.Sprint(out.String(), registers, count)
}

// Foreign has statements that Core lacks.
func Foreign(code string, m map[int]int) (sum int) {
	results := make(chan int)
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		switch local := pc; code[pc] {
		case 'm':
			for k, v := range m {
				if local += k * v; local < 0 {
					return -1
				}
			}
			sum += local
		case 'g':
			go func() { results <- local }()
			sum += <-results
		case 'f':
			f := func() int { local++; return local }
			keep = f
			if keep() > 40 {
				continue
			}
			sum += local
		}
		sum++
	}
	return sum
}

var keep func() int

// Table refers to its own entry's copy, which must not make a cycle of initialization.
var Table = []func(string, bool, ...int) int{ExitsJIT}

// Early calls a copy before its package is initialized.
var Early = Table[0]("cc", true, 1)

// Dot is a kernel.
func Dot(a, b []int, shift, divisor int, bias *int) (sum, n int) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum<<shift/divisor + *bias, len(a)
}

// Defers cannot be outlined.
func Defers(code string) (sum int) {
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		defer func() { sum += pc }()
	}
	return 0
}

// Local has a type that no other function can name.
func Local(code string) int {
	type pair struct{ a, b int }
	var p pair
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		p.a += pc
	}
	return p.a + p.b
}

// Largest is generic.
func Largest[T int | float64](a, b T) T { return max(a, b) }

// Counts allocates nothing.
func Counts(code string) (n int) {
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		n += int(code[pc])
	}
	return n
}
