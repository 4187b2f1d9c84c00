package styles

// The stack machine's opcodes.
const (
	sConst = iota
	sGet
	sSet // leaves the value
	sDrop
	sAdd
	sSub
	sMul
	sDiv
	sRem
	sLess
	sEqual
	sJump
	sJumpZero
	sSelect // skips as many instructions as the top of the stack, modulo Arg
	sCall
	sReturn
)

// A StackInstr is an instruction of the stack machine.
type StackInstr struct {
	Op  uint8
	Arg int32
}

// A StackFunc is a function with its own code. Its variables lie at the bottom of its part of the stack.
type StackFunc struct {
	Code      []StackInstr
	Variables int
}

type callFrame struct {
	code     []StackInstr
	pc, base int
}

// RunFrames calls the first function, on a stack that the caller lends. Guest calls use no Go stack.
func RunFrames(funcs []StackFunc, stack []int64, n int64) int64 {
	var frames [64]callFrame
	code, pc, base, sp, depth := funcs[0].Code, 0, 0, funcs[0].Variables, 0
	stack[0] = n
	for i := 1; i < sp; i++ {
		stack[i] = 0
	}
	//residua:key code pc sp
	for {
		in := code[pc]
		pc++
		switch in.Op {
		case sConst:
			stack[sp] = int64(in.Arg)
			sp++
		case sGet:
			stack[sp] = stack[base+int(in.Arg)]
			sp++
		case sSet:
			stack[base+int(in.Arg)] = stack[sp-1]
		case sDrop:
			sp--
		case sJump:
			pc = int(in.Arg)
		case sJumpZero:
			sp--
			if stack[sp] == 0 {
				pc = int(in.Arg)
			}
		case sSelect:
			sp--
			pc += int(uint64(stack[sp]) % uint64(in.Arg))
		case sCall:
			callee := &funcs[in.Arg]
			frames[depth] = callFrame{code, pc, base}
			depth++
			code, pc, base = callee.Code, 0, sp-1
			for range callee.Variables - 1 {
				stack[sp] = 0
				sp++
			}
		case sReturn:
			if depth == 0 {
				return stack[sp-1]
			}
			stack[base] = stack[sp-1]
			sp = base + 1
			depth--
			code, pc, base = frames[depth].code, frames[depth].pc, frames[depth].base
		default:
			sp--
			stack[sp-1] = arithmetic(in.Op, stack[sp-1], stack[sp])
		}
	}
}

func arithmetic(op uint8, x, y int64) int64 {
	switch op {
	case sAdd:
		return x + y
	case sSub:
		return x - y
	case sMul:
		return x * y
	case sDiv:
		return x / y
	case sRem:
		return x % y
	}
	if op == sLess && x < y || op == sEqual && x == y {
		return 1
	}
	return 0
}
