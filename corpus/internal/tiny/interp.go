package tiny

import "math"

// A Tag tells what kind of number a value is.
type Tag uint8

// The tags.
const (
	TagInt Tag = iota
	TagFloat
)

// A Value is a tagged number.
type Value struct {
	Tag  Tag
	Bits uint64
}

// Int returns an integer value.
func Int(n int64) Value { return Value{TagInt, uint64(n)} }

// Float returns a floating-point value.
func Float(f float64) Value { return Value{TagFloat, math.Float64bits(f)} }

func boolean(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

func (v Value) float() float64 {
	if v.Tag == TagInt {
		return float64(int64(v.Bits))
	}
	return math.Float64frombits(v.Bits)
}

func (v Value) integer() int64 {
	if v.Tag == TagInt {
		return int64(v.Bits)
	}
	f := math.Float64frombits(v.Bits)
	if !(f >= -(1<<63) && f < 1<<63) {
		panic("number has no integer value")
	}
	return int64(f)
}

func (v Value) truth() bool {
	if v.Tag == TagInt {
		return v.Bits != 0
	}
	return math.Float64frombits(v.Bits) != 0
}

// A Func is a compiled function.
type Func struct {
	Params int
	Locals int // parameters included
	Code   []byte
	Consts []Value
}

// The opcodes. Operands follow them in the code, low byte first.
const (
	opConst       = iota // byte: constant
	opLoad               // byte: local
	opStore              // byte: local
	opCall               // byte: function
	opJump               // two bytes: target
	opJumpIfFalse        // two bytes: target
	opReturn
	opNeg
	opNot
	opInt
	opFloat
	opSqrt
	opAdd
	opSub
	opMul
	opDiv
	opMod
	opEq
	opNe
	opLt
	opLe
	opGt
	opGe
)

// The limits of the machine.
const (
	FrameSlots = 24   // locals and operands of one call
	MaxDepth   = 1000 // nested calls
)

// A machine is the state of one call. Its stack starts with the locals.
type machine struct {
	code   []byte
	pc, sp int
	stack  [FrameSlots]Value
}

func (vm *machine) push(v Value) {
	vm.stack[vm.sp] = v
	vm.sp++
}

func (vm *machine) pop() Value {
	vm.sp--
	return vm.stack[vm.sp]
}

func (vm *machine) readByte() byte {
	b := vm.code[vm.pc]
	vm.pc++
	return b
}

func (vm *machine) readTarget() int {
	low := vm.readByte()
	high := vm.readByte()
	return int(low) | int(high)<<8
}

// Run calls the first function, main, with the integer n. It panics on a fault
// of the program.
func Run(funcs []Func, n int64) Value {
	args := [1]Value{Int(n)}
	return call(funcs, &funcs[0], args[:], 1)
}

func call(funcs []Func, fn *Func, args []Value, depth int) Value {
	if depth > MaxDepth {
		panic("calls nest too deeply")
	}
	var vm machine
	vm.code, vm.sp = fn.Code, fn.Locals
	for i := range fn.Params {
		vm.stack[i] = args[i]
	}
	//residua:key vm.pc vm.sp
	for {
		switch op := vm.readByte(); op {
		case opConst:
			vm.push(fn.Consts[vm.readByte()])
		case opLoad:
			local := vm.readByte()
			vm.push(vm.stack[local])
		case opStore:
			local := vm.readByte()
			vm.stack[local] = vm.pop()
		case opCall:
			callee := &funcs[vm.readByte()]
			vm.sp -= callee.Params
			result := call(funcs, callee, vm.stack[vm.sp:vm.sp+callee.Params], depth+1)
			vm.push(result)
		case opJump:
			vm.pc = vm.readTarget()
		case opJumpIfFalse:
			target := vm.readTarget()
			if !vm.pop().truth() {
				vm.pc = target
			}
		case opReturn:
			return vm.pop()
		case opNeg:
			if v := vm.pop(); v.Tag == TagInt {
				vm.push(Int(-int64(v.Bits)))
			} else {
				vm.push(Float(-v.float()))
			}
		case opNot:
			vm.push(boolean(!vm.pop().truth()))
		case opInt:
			vm.push(Int(vm.pop().integer()))
		case opFloat:
			vm.push(Float(vm.pop().float()))
		case opSqrt:
			vm.push(Float(math.Sqrt(vm.pop().float())))
		case opAdd:
			if b, a := vm.pop(), vm.pop(); integers(a, b) {
				vm.push(Int(int64(a.Bits) + int64(b.Bits)))
			} else {
				vm.push(Float(a.float() + b.float()))
			}
		case opSub:
			if b, a := vm.pop(), vm.pop(); integers(a, b) {
				vm.push(Int(int64(a.Bits) - int64(b.Bits)))
			} else {
				vm.push(Float(a.float() - b.float()))
			}
		case opMul:
			if b, a := vm.pop(), vm.pop(); integers(a, b) {
				vm.push(Int(int64(a.Bits) * int64(b.Bits)))
			} else {
				vm.push(Float(a.float() * b.float()))
			}
		case opDiv:
			if b, a := vm.pop(), vm.pop(); integers(a, b) {
				vm.push(Int(int64(a.Bits) / int64(b.Bits)))
			} else {
				vm.push(Float(a.float() / b.float()))
			}
		case opMod:
			b, a := vm.pop(), vm.pop()
			vm.push(Int(a.integer() % b.integer()))
		case opEq:
			b, a := vm.pop(), vm.pop()
			vm.push(boolean(equal(a, b)))
		case opNe:
			b, a := vm.pop(), vm.pop()
			vm.push(boolean(!equal(a, b)))
		case opLt:
			b, a := vm.pop(), vm.pop()
			vm.push(boolean(less(a, b)))
		case opLe:
			b, a := vm.pop(), vm.pop()
			vm.push(boolean(lessOrEqual(a, b)))
		case opGt:
			b, a := vm.pop(), vm.pop()
			vm.push(boolean(less(b, a)))
		case opGe:
			b, a := vm.pop(), vm.pop()
			vm.push(boolean(lessOrEqual(b, a)))
		default:
			panic("unknown opcode")
		}
	}
}

func integers(a, b Value) bool { return a.Tag == TagInt && b.Tag == TagInt }

func equal(a, b Value) bool {
	if integers(a, b) {
		return a.Bits == b.Bits
	}
	return a.float() == b.float()
}

func less(a, b Value) bool {
	if integers(a, b) {
		return int64(a.Bits) < int64(b.Bits)
	}
	return a.float() < b.float()
}

func lessOrEqual(a, b Value) bool {
	if integers(a, b) {
		return int64(a.Bits) <= int64(b.Bits)
	}
	return a.float() <= b.float()
}
