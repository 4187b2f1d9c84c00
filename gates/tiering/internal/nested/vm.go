// Package nested is a register VM that calls its loop again for each guest call. It defers and
// recovers round that loop, keeps small numbers in pointers, and has closures as its built-ins.
package nested

import (
	"errors"
	"fmt"
	"strings"
)

//go:generate go tool residua generate Thread.run

// An Op is an operation on the registers A, B and C.
type Op uint8

// The operations.
const (
	Load    Op = iota // A = the number B
	Add               // A = B + C
	Divide            // A = B / C, which panics if C is 0
	Name              // A = the text of B and C, joined
	Builtin           // A = built-in C of B
	Call              // A = function C of B
	Get               // A = the variable that constant B names
	Set               // the variable that constant B names = A
	Below             // jumps to C if A < B
	Return            // A
)

// An Instr is an instruction.
type Instr struct {
	Op      Op
	A, B, C int
}

// The sizes of a thread.
const (
	Registers = 5
	MaxDepth  = 9
)

// A Program is a list of functions, with the names of the variables.
type Program struct {
	//residua:const
	Funcs [][]Instr
	//residua:const
	Names []string
}

// A Thread runs a program.
type Thread struct {
	Program   *Program
	Variables map[string]Value
	JIT       bool
	Steps     int // that it may still take
	Depth     int
	Returns   int // the calls that have ended, in any way
	Total     Counter
	builtins  []func(Value) Value
}

// A Counter adds up what it is given.
type Counter struct{ N int }

func (c *Counter) add(v Value) Value {
	c.N += v.Number()
	return MakeInt(c.N & 0xff)
}

// ErrSteps ends a run that has taken all its steps.
var ErrSteps = errors.New("out of steps")

// Run runs the first function.
func (t *Thread) Run() (Value, error) {
	t.builtins = []func(Value) Value{t.Total.add, negate, twice(negate), twice(t.Total.add)}
	return t.call(0, MakeInt(0))
}

func negate(v Value) Value { return MakeInt(-v.Number()) }

func twice(f func(Value) Value) func(Value) Value {
	return func(v Value) Value { return f(f(v)) }
}

func (t *Thread) call(function int, arg Value) (Value, error) {
	if t.Depth == MaxDepth {
		return arg, nil
	}
	if t.JIT {
		return t.runJIT(t.Program.Funcs[function], arg)
	}
	return t.run(t.Program.Funcs[function], arg)
}

func (t *Thread) run(code []Instr, arg Value) (result Value, err error) {
	t.Depth++
	defer func() {
		t.Depth--
		t.Returns++
		if fault := recover(); fault != nil {
			result = Text(fmt.Sprint(fault))
		}
	}()
	r := make([]Value, Registers)
	for i := range r {
		r[i] = arg
	}
	//residua:key code pc
	for pc := 0; t.Steps > 0; {
		t.Steps--
		in := code[pc]
		pc++
		switch in.Op {
		case Load:
			r[in.A] = MakeInt(in.B)
		case Add:
			r[in.A] = MakeInt(r[in.B].Number() + r[in.C].Number())
		case Divide:
			r[in.A] = MakeInt(r[in.B].Number() / r[in.C].Number())
		case Name:
			r[in.A] = Text(strings.Join([]string{r[in.B].Text(), r[in.C].Text()}, "."))
		case Builtin:
			r[in.A] = t.builtins[in.C](r[in.B])
		case Call:
			r[in.A], err = t.call(in.C, r[in.B])
			if err != nil {
				return nil, err
			}
		case Get:
			if v, ok := t.Variables[t.Program.Names[in.B]]; ok {
				r[in.A] = v
			}
		case Set:
			t.Variables[t.Program.Names[in.B]] = r[in.A]
		case Below:
			if r[in.A].Number() < r[in.B].Number() {
				pc = in.C
			}
		case Return:
			return r[in.A], nil
		}
	}
	return nil, ErrSteps
}
