package corevm0

import "math"

// An Opcode selects what an instruction does. Its value is its tag in the
// program hash.
type Opcode uint8

// The opcodes. Binary operations find their right operand on top of the stack.
const (
	ConstI64    Opcode = iota // push Arg
	ConstF64                  // push the float whose bits are Arg
	LoadArg                   // push argument Arg
	LoadLocal                 // push local Arg
	StoreLocal                // pop into local Arg
	AddI64                    // wrapping sum
	SubI64                    // wrapping difference
	AddF64                    // IEEE sum
	SubF64                    // IEEE difference
	CmpLtI64                  // signed <
	CmpGeI64                  // signed >=
	ArrayLenF64               // replace an array by its length
	ArrayGetF64               // replace an array and an index by the element
	Jump                      // continue at instruction Arg
	JumpIfFalse               // pop a Bool; if false, continue at instruction Arg
	ReturnF64                 // return the top of the stack
)

// The limits of a program.
const (
	MaxInstrs = 64
	MaxArgs   = 8
	MaxLocals = 16
	MaxStack  = 16
)

// An Instr is one instruction. Arg is a constant, an index or a jump target,
// and zero if the opcode takes none.
type Instr struct {
	Op  Opcode
	Arg int64
}

// Run interprets the code of a verified program whose arguments are the array
// and, optionally, the number of repetitions. It panics if the program reads
// outside the array.
func Run(code []Instr, array []float64, reps int64) float64 {
	// Verified code needs no tags: a slot is 64 bits of any type. There is
	// only one array, so a slot that holds it carries no information.
	var stack [MaxStack]int64
	var locals [MaxLocals]int64
	args := [2]int64{0, reps}
	pc, sp := 0, 0
	//residua:key pc sp
	for {
		in := code[pc]
		pc++
		switch in.Op {
		case ConstI64, ConstF64:
			stack[sp] = in.Arg
			sp++
		case LoadArg:
			stack[sp] = args[in.Arg]
			sp++
		case LoadLocal:
			stack[sp] = locals[in.Arg]
			sp++
		case StoreLocal:
			sp--
			locals[in.Arg] = stack[sp]
		case AddI64:
			sp--
			stack[sp-1] += stack[sp]
		case SubI64:
			sp--
			stack[sp-1] -= stack[sp]
		case AddF64:
			sp--
			stack[sp-1] = fromFloat(toFloat(stack[sp-1]) + toFloat(stack[sp]))
		case SubF64:
			sp--
			stack[sp-1] = fromFloat(toFloat(stack[sp-1]) - toFloat(stack[sp]))
		case CmpLtI64:
			sp--
			stack[sp-1] = fromBool(stack[sp-1] < stack[sp])
		case CmpGeI64:
			sp--
			stack[sp-1] = fromBool(stack[sp-1] >= stack[sp])
		case ArrayLenF64:
			stack[sp-1] = int64(len(array))
		case ArrayGetF64:
			sp--
			stack[sp-1] = fromFloat(array[stack[sp]])
		case Jump:
			pc = int(in.Arg)
		case JumpIfFalse:
			sp--
			if stack[sp] == 0 {
				pc = int(in.Arg)
			}
		case ReturnF64:
			return toFloat(stack[sp-1])
		}
	}
}

func toFloat(slot int64) float64 { return math.Float64frombits(uint64(slot)) }

func fromFloat(f float64) int64 { return int64(math.Float64bits(f)) }

func fromBool(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
