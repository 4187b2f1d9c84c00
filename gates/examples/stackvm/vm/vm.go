// Package vm, for readers of the tutorial, is a stack machine with boxed values that gets its JIT from go generate.
package vm

import (
	"errors"
	"fmt"
)

//go:generate go tool residua generate VM.run

// An Op is an operation. It takes its operands from the stack, and pushes its result.
type Op uint8

// The operations.
const (
	Const Op = iota // pushes constant Arg
	Load            // pushes variable Arg
	Store           // sets variable Arg
	Add
	Mul
	Div
	Mod
	Less
	Jump       // goes to Arg
	JumpIfZero // goes to Arg if its operand is the integer 0
	NewList
	Append // adds a value to a list, and pushes nothing
	Return
)

// An Instr is an instruction.
type Instr struct {
	Op  Op
	Arg int
}

// A Program is a guest.
type Program struct {
	Code []Instr
	//residua:const
	Constants []Value
	Variables []string // their names
}

// A VM runs one program.
type VM struct {
	program   *Program
	pc        int
	stack     [64]Value
	sp        int
	variables []Value
}

// Run runs a program that Assemble has made, and returns its result.
func Run(p *Program) (Value, error) {
	vm := &VM{program: p, variables: make([]Value, len(p.Variables))}
	return vm.runJIT()
}

func (vm *VM) push(v Value) {
	vm.stack[vm.sp] = v
	vm.sp++
}

func (vm *VM) pop() Value {
	vm.sp--
	return vm.stack[vm.sp]
}

func (vm *VM) run() (Value, error) {
	code := vm.program.Code
	//residua:key code vm.pc
	for vm.pc < len(code) {
		in := code[vm.pc]
		vm.pc++
		switch in.Op {
		case Const:
			vm.push(vm.program.Constants[in.Arg])
		case Load:
			vm.push(vm.variables[in.Arg])
		case Store:
			vm.variables[in.Arg] = vm.pop()
		case Add, Mul, Div, Mod, Less:
			right, left := vm.pop(), vm.pop()
			result, err := arithmetic(in.Op, left, right)
			if err != nil {
				return nil, err
			}
			vm.push(result)
		case Jump:
			vm.pc = in.Arg
		case JumpIfZero:
			if x, ok := vm.pop().(*Int); ok && x.N == 0 {
				vm.pc = in.Arg
			}
		case NewList:
			vm.push(&List{})
		case Append:
			item, target := vm.pop(), vm.pop()
			list, ok := target.(*List)
			if !ok {
				return nil, fmt.Errorf("%v is not a list", target)
			}
			list.Items = append(list.Items, item)
		case Return:
			return vm.pop(), nil
		}
	}
	return nil, errors.New("the program ends without a return")
}
