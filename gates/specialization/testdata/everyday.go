package machines

import (
	"encoding/binary"
	"errors"
)

// These machines share one byte code. An operand is 16 bits, little-endian.
// Each runs a loop that calls a function, and then the recursive Fibonacci function.
const (
	opConst = iota // index into the constant pool
	opGet          // local
	opSet
	opAdd
	opSub
	opMul
	opMod
	opLess
	opJump
	opUnless
	opCall // address; it takes one argument
	opReturn
)

var (
	errOverflow  = errors.New("stack overflow")
	errUnderflow = errors.New("stack underflow")
	errOpcode = errors.New("bad opcode")
	errDivide    = errors.New("division by zero")
)

type chunk struct {
	Code      []byte
	Constants []int64
}

type callFrame struct{ pc, base int }

// A framed machine has its program counter only in its top frame.
type framed struct {
	Chunk  chunk
	Stack  [256]int64
	SP     int
	Frames [64]callFrame
	Depth  int
}

func (vm *framed) push(v int64) { vm.Stack[vm.SP] = v; vm.SP++ }
func (vm *framed) pop() int64   { vm.SP--; return vm.Stack[vm.SP] }

func (vm *framed) operand() int {
	f := &vm.Frames[vm.Depth]
	f.pc += 2
	return int(binary.LittleEndian.Uint16(vm.Chunk.Code[f.pc-2:]))
}

func (vm *framed) run(n int64) (int64, error) {
	vm.Stack[0], vm.SP, vm.Depth, vm.Frames[0] = n, 3, 0, callFrame{}
	//residua:key vm.SP
	for {
		f := &vm.Frames[vm.Depth]
		op := vm.Chunk.Code[f.pc]
		f.pc++
		switch op {
		case opConst:
			vm.push(vm.Chunk.Constants[vm.operand()])
		case opGet:
			i := vm.operand()
			vm.push(vm.Stack[f.base+i])
		case opSet:
			i, v := vm.operand(), vm.pop()
			vm.Stack[f.base+i] = v
		case opAdd:
			vm.push(vm.pop() + vm.pop())
		case opSub:
			b, a := vm.pop(), vm.pop()
			vm.push(a - b)
		case opMul:
			vm.push(vm.pop() * vm.pop())
		case opMod:
			b, a := vm.pop(), vm.pop()
			if b == 0 {
				return 0, errDivide
			}
			vm.push(a % b)
		case opLess:
			b, a := vm.pop(), vm.pop()
			vm.push(truth(a < b))
		case opJump:
			to := vm.operand()
			f.pc = to
		case opUnless:
			if to := vm.operand(); vm.pop() == 0 {
				f.pc = to
			}
		case opCall:
			to := vm.operand()
			if vm.Depth++; vm.Depth == len(vm.Frames) {
				return 0, errOverflow
			}
			vm.Frames[vm.Depth] = callFrame{to, vm.SP - 1}
		case opReturn:
			v := vm.pop()
			if vm.Depth == 0 {
				return v, nil
			}
			vm.SP = f.base
			vm.Depth--
			vm.push(v)
		default:
			return 0, errOpcode
		}
	}
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// static: c
// call: [{"Code": [0,0,0,2,1,0,0,1,0,2,2,0,1,1,0,1,0,0,7,9,59,0,1,2,0,1,1,0,10,63,0,3,1,1,0,10,63,0,4,1,1,0,3,2,2,0,1,1,0,0,2,0,3,2,1,0,8,12,0,1,2,0,11,1,0,0,1,0,0,5,11], "Constants": [0,0,1]}, 7]
// call: [{"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2]}, 7]
// lacks: switch data scratch
func FramedLocal(c chunk, n int64) (int64, error) {
	vm := &framed{Chunk: c}
	return vm.run(n)
}

// static: vm.Chunk
// call: [{"Chunk": {"Code": [0,0,0,2,1,0,0,1,0,2,2,0,1,1,0,1,0,0,7,9,59,0,1,2,0,1,1,0,10,63,0,3,1,1,0,10,63,0,4,1,1,0,3,2,2,0,1,1,0,0,2,0,3,2,1,0,8,12,0,1,2,0,11,1,0,0,1,0,0,5,11], "Constants": [0,0,1]}}, 7]
// call: [{"Chunk": {"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2]}}, 7]
// lacks: switch data
func FramedLent(vm *framed, n int64) (int64, error) { return vm.run(n) }

// A sliced machine appends to its stack, and checks every step.
type sliced struct {
	chunk  *chunk
	ip     int
	stack  []int64
	base   int
	frames []callFrame
}

func (vm *sliced) push(v int64) error {
	if len(vm.stack) == cap(vm.stack) {
		return errOverflow
	}
	vm.stack = vm.stack[:len(vm.stack)+1]
	vm.stack[len(vm.stack)-1] = v
	return nil
}

func (vm *sliced) pop() (int64, error) {
	if len(vm.stack) == 0 {
		return 0, errUnderflow
	}
	v := vm.stack[len(vm.stack)-1]
	vm.stack = vm.stack[:len(vm.stack)-1]
	return v, nil
}

func (vm *sliced) operand() int {
	v := binary.LittleEndian.Uint16(vm.chunk.Code[vm.ip:])
	vm.ip += 2
	return int(v)
}

func (vm *sliced) binary(op byte) error {
	b, err := vm.pop()
	if err != nil {
		return err
	}
	a, err := vm.pop()
	if err != nil {
		return err
	}
	switch op {
	case opAdd:
		return vm.push(a + b)
	case opSub:
		return vm.push(a - b)
	case opMul:
		return vm.push(a * b)
	case opLess:
		return vm.push(truth(a < b))
	}
	if b == 0 {
		return errDivide
	}
	return vm.push(a % b)
}

// static: c
// call: [{"Code": [0,0,0,2,1,0,0,1,0,2,2,0,1,1,0,1,0,0,7,9,59,0,1,2,0,1,1,0,10,63,0,3,1,1,0,10,63,0,4,1,1,0,3,2,2,0,1,1,0,0,2,0,3,2,1,0,8,12,0,1,2,0,11,1,0,0,1,0,0,5,11], "Constants": [0,0,1]}, 7]
// call: [{"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2]}, 7]
// lacks: data scratch
func Sliced(c *chunk, n int64) (int64, error) {
	var room [256]int64
	var calls [64]callFrame
	vm := sliced{chunk: c, stack: room[:3], frames: calls[:0]}
	vm.stack[0] = n
	//residua:key vm.ip
	for vm.ip < len(c.Code) {
		op := c.Code[vm.ip]
		vm.ip++
		var v int64
		var err error
		switch op {
		case opConst:
			err = vm.push(c.Constants[vm.operand()])
		case opGet:
			i := vm.operand()
			err = vm.push(vm.stack[vm.base+i])
		case opSet:
			v, err = vm.pop()
			i := vm.operand()
			vm.stack[vm.base+i] = v
		case opJump:
			vm.ip = vm.operand()
		case opUnless:
			to := vm.operand()
			if v, err = vm.pop(); v == 0 {
				vm.ip = to
			}
		case opCall:
			to := vm.operand()
			vm.frames = vm.frames[:len(vm.frames)+1]
			vm.frames[len(vm.frames)-1] = callFrame{vm.ip, vm.base}
			vm.ip, vm.base = to, len(vm.stack)-1
		case opReturn:
			if v, err = vm.pop(); err != nil || len(vm.frames) == 0 {
				return v, err
			}
			f := vm.frames[len(vm.frames)-1]
			vm.frames, vm.stack = vm.frames[:len(vm.frames)-1], vm.stack[:vm.base]
			vm.ip, vm.base = f.pc, f.base
			err = vm.push(v)
		default:
			err = vm.binary(op)
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, errUnderflow
}

// A tabled machine has a function for each opcode, and is lent its stack.
type tabled struct {
	Code      []byte
	Constants []int64
	Stack     []int64
	PC, SP    int
	Base      int
	Done      bool
}

func (m *tabled) push(v int64) { m.Stack[m.SP] = v; m.SP++ }
func (m *tabled) pop() int64   { m.SP--; return m.Stack[m.SP] }
func (m *tabled) operand() int {
	m.PC += 2
	return int(m.Code[m.PC-2]) | int(m.Code[m.PC-1])<<8
}

var handlers = [...]func(*tabled){
	opConst: func(m *tabled) { i := m.operand(); m.push(m.Constants[i]) },
	opGet:   func(m *tabled) { i := m.operand(); m.push(m.Stack[m.Base+i]) },
	opSet:   func(m *tabled) { i, v := m.operand(), m.pop(); m.Stack[m.Base+i] = v },
	opAdd:   func(m *tabled) { m.push(m.pop() + m.pop()) },
	opSub:   func(m *tabled) { b, a := m.pop(), m.pop(); m.push(a - b) },
	opMul:   func(m *tabled) { m.push(m.pop() * m.pop()) },
	opMod:   func(m *tabled) { b, a := m.pop(), m.pop(); m.push(a % b) },
	opLess:  func(m *tabled) { b, a := m.pop(), m.pop(); m.push(truth(a < b)) },
	opJump:  func(m *tabled) { m.PC = m.operand() },
	opUnless: func(m *tabled) {
		if to := m.operand(); m.pop() == 0 {
			m.PC = to
		}
	},
	opCall: func(m *tabled) {
		to, arg := m.operand(), m.pop()
		m.push(int64(m.PC))
		m.push(int64(m.Base))
		m.PC, m.Base = to, m.SP
		m.push(arg)
	},
	opReturn: func(m *tabled) {
		if m.Done = m.Base == 0; !m.Done {
			v := m.pop()
			m.SP = m.Base
			m.Base = int(m.pop())
			m.PC = int(m.pop())
			m.push(v)
		}
	},
}

// static: m.Code m.Constants
// call: [{"Code": [0,0,0,2,1,0,0,1,0,2,2,0,1,1,0,1,0,0,7,9,59,0,1,2,0,1,1,0,10,63,0,3,1,1,0,10,63,0,4,1,1,0,3,2,2,0,1,1,0,0,2,0,3,2,1,0,8,12,0,1,2,0,11,1,0,0,1,0,0,5,11], "Constants": [0,0,1], "Stack": [0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]}, 7]
// call: [{"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2], "Stack": [0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]}, 7]
// report: jump table: m.PC
func Tabled(m *tabled, n int64) (int64, error) {
	m.Stack[0], m.Stack[1], m.Stack[2] = n, 0, 0
	m.PC, m.SP, m.Base, m.Done = 0, 3, 0, false
	//residua:key m.PC m.SP
	for !m.Done {
		m.PC++
		handlers[m.Code[m.PC-1]](m)
	}
	return m.pop(), nil
}

// A recursive machine runs each guest call in a call of its own.
type recursive struct {
	Chunk chunk
	Steps int
}

func (r *recursive) call(pc int, arg int64) (int64, error) {
	var room [16]int64
	stack := room[:3]
	stack[0] = arg
	code := r.Chunk.Code
	//residua:key pc
	for {
		op, x := code[pc], 0
		pc++
		if op <= opSet || op >= opJump && op <= opCall {
			x = int(binary.LittleEndian.Uint16(code[pc : pc+2]))
			pc += 2
		}
		top := len(stack) - 1
		switch op {
		case opConst:
			stack = stack[:top+2]
			stack[top+1] = r.Chunk.Constants[x]
		case opGet:
			stack = stack[:top+2]
			stack[top+1] = stack[x]
		case opSet:
			stack[x], stack = stack[top], stack[:top]
		case opAdd:
			stack[top-1], stack = stack[top-1]+stack[top], stack[:top]
		case opSub:
			stack[top-1], stack = stack[top-1]-stack[top], stack[:top]
		case opMul:
			stack[top-1], stack = stack[top-1]*stack[top], stack[:top]
		case opMod:
			stack[top-1], stack = stack[top-1]%stack[top], stack[:top]
		case opLess:
			v := truth(stack[top-1] < stack[top])
			stack[top-1], stack = v, stack[:top]
		case opJump:
			pc = x
		case opUnless:
			if stack[top] == 0 {
				pc = x
			}
			stack = stack[:top]
		case opCall:
			r.Steps++
			v, err := r.call(x, stack[top])
			if err != nil {
				return 0, err
			}
			stack[top] = v
		case opReturn:
			return stack[top], nil
		default:
			return 0, errOpcode
		}
	}
}

// static: r.Chunk
// call: [{"Chunk": {"Code": [0,0,0,2,1,0,0,1,0,2,2,0,1,1,0,1,0,0,7,9,59,0,1,2,0,1,1,0,10,63,0,3,1,1,0,10,63,0,4,1,1,0,3,2,2,0,1,1,0,0,2,0,3,2,1,0,8,12,0,1,2,0,11,1,0,0,1,0,0,5,11], "Constants": [0,0,1]}}, 7]
// call: [{"Chunk": {"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2]}}, 7]
// lacks: switch data scratch
func Recursive(r *recursive, n int64) (int64, error) { return r.call(0, n) }

// A proto is a function with code of its own.
type proto struct {
	Code      []byte
	Constants []int64
}

type activation struct {
	fn       *proto
	ip, base int
}

func (f *activation) readByte() byte { f.ip++; return f.fn.Code[f.ip-1] }

func (f *activation) readShort() int {
	low := f.readByte()
	return int(low) | int(f.readByte())<<8
}

func isFalse(v int64) bool { return v == 0 || v == -1<<63 }

// The running frame is a pointer, and a call names a function.
// static: protos
// call: [[{"Code": [0,0,0,2,1,0,0,1,0,2,2,0,1,1,0,1,0,0,7,9,59,0,1,2,0,1,1,0,10,1,0,3,1,1,0,10,1,0,4,1,1,0,3,2,2,0,1,1,0,0,2,0,3,2,1,0,8,12,0,1,2,0,11], "Constants": [0,0,1]}, {"Code": [1,0,0,1,0,0,5,11], "Constants": [0,0,1]}], 7]
// call: [[{"Code": [1,0,0,10,1,0,11], "Constants": [2,1,2]}, {"Code": [1,0,0,0,0,0,7,9,14,0,1,0,0,11,1,0,0,0,1,0,4,10,1,0,1,0,0,0,2,0,4,10,1,0,3,11], "Constants": [2,1,2]}], 7]
// lacks: switch data scratch
func Pointed(protos []proto, n int64) (int64, error) {
	var stack [256]int64
	var frames [64]activation
	count, sp := 1, 3
	frame := &frames[0]
	frame.fn, stack[0] = &protos[0], n
	//residua:key frame.ip sp
	for {
		switch op := frame.readByte(); op {
		case opConst:
			i := frame.readShort()
			stack[sp] = frame.fn.Constants[i]
			sp++
		case opGet:
			i := frame.readShort()
			stack[sp] = stack[frame.base+i]
			sp++
		case opSet:
			i := frame.readShort()
			sp--
			stack[frame.base+i] = stack[sp]
		case opAdd:
			sp--
			stack[sp-1] += stack[sp]
		case opSub:
			sp--
			stack[sp-1] -= stack[sp]
		case opMul:
			sp--
			stack[sp-1] *= stack[sp]
		case opMod:
			sp--
			stack[sp-1] %= stack[sp]
		case opLess:
			sp--
			v := truth(stack[sp-1] < stack[sp])
			stack[sp-1] = v
		case opJump:
			to := frame.readShort()
			frame.ip = to
		case opUnless:
			to := frame.readShort()
			if sp--; isFalse(stack[sp]) {
				frame.ip = to
			}
		case opCall:
			i := frame.readShort()
			if count == len(frames) {
				return 0, errOverflow
			}
			frame = &frames[count]
			count++
			frame.fn, frame.ip, frame.base = &protos[i], 0, sp-1
		case opReturn:
			if count--; count == 0 {
				return stack[sp-1], nil
			}
			stack[frame.base], sp = stack[sp-1], frame.base+1
			frame = &frames[count-1]
		default:
			return 0, errOpcode
		}
	}
}

// Guest recursion leaves the frames in memory, and still has a version for each instruction.
// static: c
// call: [{"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2]}, 9]
// call: [{"Code": [1,0,0,10,7,0,11,1,0,0,0,0,0,7,9,21,0,1,0,0,11,1,0,0,0,1,0,4,10,7,0,1,0,0,0,2,0,4,10,7,0,3,11], "Constants": [2,1,2]}, 99]
// report: versions: 17
func DeepFrames(c chunk, n int64) (int64, error) { return FramedLocal(c, n) }

// static: protos
// call: [[{"Code": [1,0,0,10,1,0,11], "Constants": [2,1,2]}, {"Code": [1,0,0,0,0,0,7,9,14,0,1,0,0,11,1,0,0,0,1,0,4,10,1,0,1,0,0,0,2,0,4,10,1,0,3,11], "Constants": [2,1,2]}], 9]
// report: versions: 17
func DeepPointed(protos []proto, n int64) (int64, error) { return Pointed(protos, n) }

// Frames in a slice that the caller lends are not followed, and the report says so.
// static: code
// call: [[0, 1, 2, 3], [{"PC": 0}, {"PC": 1}], 1]
// report: still an interpreter
func LentFrames(code []byte, frames []struct{ PC int }, depth int) (x int) {
	for {
		op := code[frames[depth].PC]
		frames[depth].PC++
		switch op {
		case 0:
			x++
		case 1:
			x += 7
		case 2:
			x *= 3
		default:
			return x
		}
	}
}
