// Package boxes is a stack VM that can see all that a JIT is tempted to get wrong: the identity of
// its boxes, the slots above its stack pointer, pointers into its stack, and its own state in mid-run.
package boxes

import "sync/atomic"

//go:generate go tool residua generate VM.run

// An Op is an operation. Those that say nothing else take their operands from the stack, and push their result.
type Op uint8

// The operations.
const (
	Const      Op = iota // constant Arg
	Local                // local Arg
	SetLocal             //
	Global               // global Arg
	SetGlobal            //
	Add                  //
	Mod                  // a new Int: the number modulo Arg, which may be 0
	Same                 // a new Int: whether two values are identical
	Bump                 // adds 1 to an Int in place
	Above                // what the slot Arg above the stack pointer still holds
	Pop                  //
	Pair                 // a new List of two
	Index                // list, index
	SetIndex             // list, index, value
	NewTable             //
	Field                // the field that constant Arg names
	SetField             // table, value
	LocalAt              // a Pointer to local Arg
	GlobalAt             // a Pointer to global Arg
	Follow               // a Pointer's target
	Assign               // pointer, value
	Jump                 // to Arg
	JumpUnless           // to Arg unless the first of two numbers is below the second
	Call                 // function Arg, whose first local is the value on the stack
	Return               //
	Observe              // calls Go
)

// An Instr is an instruction.
type Instr struct {
	Op  Op
	Arg int
}

// The sizes of a VM.
const (
	Locals  = 6
	Globals = 4
	maxCall = 5
)

// A Program is a list of functions, of which the first runs.
type Program struct {
	//residua:const
	Funcs [][]Instr
	//residua:const
	Constants []Value
}

type frame struct {
	code     []Instr
	pc, base int
}

// A VM runs a program once.
type VM struct {
	Program *Program
	Globals []Value
	Stack   [128]Value
	SP      int
	Steps   int // that it may still take
	Stop    atomic.Bool
	Observe func(*VM)
	// Countdown is how many steps there were to the next look at Paused, when Observe was last called.
	Countdown int

	frame  *frame
	frames [maxCall]frame
	depth  int
}

// Run runs the program, with the JIT or as it is written. It reports whether the program has returned.
func (vm *VM) Run(jit bool) bool {
	vm.frame, vm.frames[0], vm.SP = &vm.frames[0], frame{code: vm.Program.Funcs[0]}, Locals
	if jit {
		return vm.runJIT()
	}
	return vm.run()
}

// Position returns the depth of calls and the program counter.
func (vm *VM) Position() (depth, pc int) { return vm.depth, vm.frame.pc }

func (vm *VM) push(v Value) {
	vm.Stack[vm.SP] = v
	vm.SP++
}

func (vm *VM) pop() Value {
	vm.SP--
	return vm.Stack[vm.SP]
}

// Paused ends every run within a few steps.
var Paused atomic.Bool

func (vm *VM) run() bool {
	countdown := 0
	//residua:key vm.frame.code vm.frame.pc
	for vm.Steps > 0 && !vm.Stop.Load() {
		if countdown == 0 {
			if Paused.Load() {
				break
			}
			countdown = 6
		} else {
			countdown--
		}
		vm.Steps--
		f := vm.frame
		in := f.code[f.pc]
		f.pc++
		switch in.Op {
		case Const:
			vm.push(vm.Program.Constants[in.Arg])
		case Local:
			vm.push(vm.Stack[f.base+in.Arg])
		case SetLocal:
			vm.Stack[f.base+in.Arg] = vm.pop()
		case Global:
			vm.push(vm.Globals[in.Arg])
		case SetGlobal:
			vm.Globals[in.Arg] = vm.pop()
		case Pop:
			vm.SP--
		case Jump:
			f.pc = in.Arg
		case JumpUnless:
			if y, x := vm.pop(), vm.pop(); x.Number() >= y.Number() {
				f.pc = in.Arg
			}
		case Call:
			vm.call(in.Arg)
		case Return:
			if vm.depth == 0 {
				return true
			}
			vm.Stack[f.base], vm.SP = vm.Stack[vm.SP-1], f.base+1
			vm.depth--
			vm.frame = &vm.frames[vm.depth]
		case Observe:
			vm.Countdown = countdown
			vm.Observe(vm)
		case LocalAt:
			vm.push(&Pointer{&vm.Stack[f.base+in.Arg]})
		case SetIndex, SetField, Assign:
			vm.assign(in)
		default:
			vm.push(vm.compute(in))
		}
	}
	return false
}

// call enters a function, unless the calls are too deep; then the argument is the result.
func (vm *VM) call(function int) {
	if vm.depth+1 == maxCall {
		return
	}
	vm.depth++
	vm.frame = &vm.frames[vm.depth]
	*vm.frame = frame{code: vm.Program.Funcs[function], base: vm.SP - 1}
	for range Locals - 1 {
		vm.push(vm.Program.Constants[0])
	}
}

func (vm *VM) assign(in Instr) {
	v, index := vm.pop(), 0
	if in.Op == SetIndex {
		index = vm.pop().Number()
	}
	switch target := vm.pop().(type) {
	case *List:
		target.Items[uint(index)%uint(len(target.Items))] = v
	case *Table:
		if in.Op == SetField {
			target.Fields[string(vm.Program.Constants[in.Arg].(Text))] = v
		}
	case *Pointer:
		*target.To = v
	case Text: // Core has no defer, so the function is only compiled in part.
		defer func() { vm.Steps-- }()
	}
}

func (vm *VM) compute(in Instr) Value {
	switch in.Op {
	case NewTable:
		return &Table{map[string]Value{}}
	case GlobalAt:
		return &Pointer{&vm.Globals[in.Arg]}
	case Above:
		return vm.Stack[vm.SP+in.Arg]
	}
	y := vm.pop()
	switch in.Op {
	case Add:
		return vm.pop().Add(y)
	case Mod:
		return &Int{y.Number() % in.Arg}
	case Same:
		if vm.pop() == y {
			return &Int{1}
		}
		return &Int{0}
	case Pair:
		return &List{[]Value{vm.pop(), y}}
	case Index:
		if list, ok := vm.pop().(*List); ok {
			return list.Items[y.Number()%len(list.Items)]
		}
	}
	switch x := y.(type) {
	case *Int:
		if in.Op == Bump {
			x.N++
		}
	case *Table:
		if in.Op == Field {
			if v, ok := x.Fields[string(vm.Program.Constants[in.Arg].(Text))]; ok {
				return v
			}
		}
	case *Pointer:
		if in.Op == Follow {
			return *x.To
		}
	}
	return y
}
