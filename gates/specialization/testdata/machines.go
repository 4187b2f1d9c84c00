package machines

func host(x int) int

// Every machine here runs this language. Most calls run the sum of 1 to n.
const (
	push = iota // the next word
	load        // the variable that the next word names
	store
	add
	jumpIfZero // to the next word
	jump
	jumpTo // the top of the stack
	ask    // the host
	patch  // the code at the next word, from the stack
	halt
)

type program struct {
	Name string
	Code []int
}

type machine struct {
	Code   []int
	Prog   *program
	PC, SP int
	Stack  [8]int
	Vars   [4]int
}

func (m *machine) next() int {
	m.PC++
	return m.Code[m.PC-1]
}

func (m *machine) pop() int {
	m.SP--
	return m.Stack[m.SP]
}

func (m *machine) push(x int) {
	m.Stack[m.SP] = x
	m.SP++
}

func (m *machine) step() (running bool) {
	switch m.next() {
	case push:
		m.push(m.next())
	case load:
		m.push(m.Vars[m.next()])
	case store:
		v := m.next()
		m.Vars[v] = m.pop()
	case add:
		m.push(m.pop() + m.pop())
	case jumpIfZero:
		if target := m.next(); m.pop() == 0 {
			m.PC = target
		}
	case jump:
		m.PC = m.next()
	case jumpTo:
		m.PC = m.pop()
	case ask:
		m.push(host(m.pop()))
	case halt:
		return false
	default:
		panic("bad opcode")
	}
	return true
}

// static: code
// call: [[1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], 10]
// call: [[0,1, 3, 9], 1]
// call: [[0,1, 77], 1]
// call: [[5,-1], 1]
// lacks: switch data scratch call
func Methods(code []int, n int) int {
	m := &machine{Code: code}
	m.Vars[0] = n
	//residua:key m.PC m.SP
	for m.step() {
	}
	return m.pop()
}

// static: m.Code
// call: [{"Code": [1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], "Vars": [10, 0, 0, 0]}]
// lacks: switch data scratch
func ByValue(m struct {
	Code []int
	Vars [4]int
}) int {
	local := machine{Code: m.Code, Vars: m.Vars}
	for local.step() {
	}
	return local.pop()
}

// static: m.Code
// call: [{"Code": [1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], "PC": 5, "Vars": [10, 0, 0, 0]}]
// lacks: switch data
func Borrowed(m *machine) int {
	m.PC, m.SP = 0, 0
	//residua:key m.PC m.SP
	for m.step() {
	}
	return m.pop()
}

// The machine may be resumed anywhere.
// static: m.Code
// call: [{"Code": [1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], "Vars": [10, 0, 0, 0]}]
// call: [{"Code": [1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], "PC": 6, "SP": 1, "Vars": [10, 0, 0, 0]}]
// call: [{"Code": [1,0, 9], "PC": 3}]
// report: jump table: m.PC
func Resumed(m *machine) int {
	//residua:key m.PC m.SP
	for m.step() {
	}
	return m.pop()
}

// static: m.Code m.PC m.SP
// call: [{"Code": [9, 0,4, 7, 1,0, 3, 7, 9], "PC": 1, "Vars": [10, 0, 0, 0]}]
func StaticRegisters(m *machine) int {
	for m.step() {
	}
	return m.pop()
}

// static: m
// call: [{"Code": [1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9]}, 10]
// lacks: switch data scratch
func WhollyStatic(m *machine, n int) int {
	for m.Vars[0] = n; m.step(); {
	}
	return m.pop()
}

// static: m.Prog.Code
// call: [{"Prog": {"Code": [1,0, 1,0, 3, 9]}, "Vars": [21, 0, 0, 0]}]
// lacks: switch data loop
func Nested(m *machine) int {
	local := machine{Code: m.Prog.Code, Vars: m.Vars}
	for local.step() {
	}
	return local.pop()
}

// static: code
// call: [[1,0, 6, 0,7, 9, 0,8, 9], 3]
// call: [[1,0, 6, 0,7, 9, 0,8, 9], 6]
// call: [[1,0, 6, 0,7, 9, 0,8, 9], 4]
// call: [[1,0, 6, 0,7, 9, 0,8, 9], 99]
// report: jump table: m.PC depends on the parameter n
func ComputedJump(code []int, n int) int { return Methods(code, n) }

// The stack grows for as long as the input says.
// static: code
// call: [[1,0, 4,15, 0,1, 1,0, 0,-1, 3, 2,0, 5,0, 9], 3]
// call: [[1,0, 4,15, 0,1, 1,0, 0,-1, 3, 2,0, 5,0, 9], 30]
func Growing(code []int, n int) int { return Methods(code, n) }

// static: code
// call: [[1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], [0, 0, 0], [10, 0], 1000]
// call: [[1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], [0], [10, 0], 1000]
// call: [[5,0], [0], [0], 1000]
// lacks: switch data
func Closures(code, stack, vars []int, limit int) int {
	pc, sp, steps := 0, 0, 0
	next := func() int { pc++; return code[pc-1] }
	pop := func() int { sp--; return stack[sp] }
	put := func(x int) { stack[sp] = x; sp++ }
	//residua:key pc sp
	for ; steps < limit; steps++ {
		if op := next(); op == push {
			put(next())
		} else if op == load {
			put(vars[next()])
		} else if op == store {
			v := next()
			vars[v] = pop()
		} else if op == add {
			put(pop() + pop())
		} else if op == jump {
			pc = next()
		} else if op != jumpIfZero {
			return pop()
		} else if target := next(); pop() == 0 {
			pc = target
		}
	}
	return -1
}

// The code and the stack are slices that shrink and grow.
// static: code
// call: [[1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], 10]
// lacks: switch data scratch
func Slices(code []int, n int) int {
	var room [8]int
	vars, stack, rest := [4]int{n}, room[:0], code
	for {
		top := len(stack) - 1
		switch rest[0] {
		case push, load:
			x := rest[1]
			if rest[0] == load {
				x = vars[x]
			}
			stack, rest = stack[:top+2], rest[2:]
			stack[top+1] = x
		case store:
			vars[rest[1]], stack, rest = stack[top], stack[:top], rest[2:]
		case add:
			stack[top-1] += stack[top]
			stack, rest = stack[:top], rest[1:]
		case jumpIfZero:
			if stack = stack[:top]; stack[:top+1][top] == 0 {
				rest = code[rest[1]:]
			} else {
				rest = rest[2:]
			}
		case jump:
			rest = code[rest[1]:]
		default:
			return stack[top]
		}
	}
}

// static: code
// call: [[1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], 10]
// lacks: switch data scratch
func Goto(code []int, n int) int {
	var stack [8]int
	vars, pc, sp := [4]int{n}, 0, 0
dispatch:
	switch code[pc] {
	case push:
		stack[sp] = code[pc+1]
		goto pushed
	case load:
		stack[sp] = vars[code[pc+1]]
		goto pushed
	case store:
		sp--
		vars[code[pc+1]] = stack[sp]
		goto skip
	case add:
		sp, pc = sp-1, pc+1
		stack[sp-1] += stack[sp]
		goto dispatch
	case jumpIfZero:
		if sp--; stack[sp] != 0 {
			goto skip
		}
		fallthrough
	case jump:
		pc = code[pc+1]
		goto dispatch
	}
	return stack[sp-1]
pushed:
	sp++
skip:
	pc += 2
	goto dispatch
}

var handlers = [...]func(*machine){
	push:  func(m *machine) { m.push(m.next()) },
	load:  func(m *machine) { m.push(m.Vars[m.next()]) },
	store: func(m *machine) { v := m.next(); m.Vars[v] = m.pop() },
	add:   func(m *machine) { m.push(m.pop() + m.pop()) },
	jumpIfZero: func(m *machine) {
		if target := m.next(); m.pop() == 0 {
			m.PC = target
		}
	},
	jump: func(m *machine) { m.PC = m.next() },
}

// static: code
// call: [[1,0, 4,20, 1,1, 1,0, 3, 2,1, 1,0, 0,-1, 3, 2,0, 5,0, 1,1, 9], 10]
// lacks: switch data scratch call
func HandlerTable(code []int, n int) int {
	m := machine{Code: code, Vars: [4]int{n}}
	for op := m.next(); op != halt; op = m.next() {
		handlers[op](&m)
	}
	return m.pop()
}

type registers struct{ pc, acc int }

func (r registers) next(code []int, n int) registers {
	switch code[r.pc] {
	case push:
		return registers{r.pc + 2, code[r.pc+1]}
	case add:
		return registers{r.pc + 1, r.acc + n}
	case jumpTo:
		return registers{r.acc, r.acc}
	}
	return registers{-1, r.acc}
}

// The state is a value that each step replaces.
// static: code
// call: [[0,3, 3, 6, 3, 3, 9], 1]
// call: [[0,3, 3, 6, 3, 3, 9], 2]
// report: jump table: r.pc
func Functional(code []int, n int) int {
	var r registers
	//residua:key r.pc
	for r.pc >= 0 {
		r = r.next(code, n)
	}
	return r.acc
}

type session struct {
	Inner *machine
	Spare machine
}

// Static fields that are written are first given their values in the caller's memory.
// static: s.Inner.Vars s.Spare.SP
// call: [{"Inner": {"Vars": [1, 2, 3, 4]}, "Spare": {"SP": 2}}, 1]
// call: [{"Inner": {"Vars": [1, 2, 3, 4]}, "Spare": {"SP": 2}}, 4]
func Assigned(s *session, i int) int {
	s.Inner.Vars[i] += s.Spare.SP
	s.Spare.push(s.Inner.Vars[1])
	return s.Spare.SP + s.Inner.Vars[0]
}

// The program rewrites its own first constant, and runs again.
// static: code
// call: [[0,5, 1,0, 4,17, 0,0, 2,0, 0,1, 3, 8,1, 5,0, 9], 1]
// call: [[0,5, 1,0, 4,17, 0,0, 2,0, 0,1, 3, 8,1, 5,0, 9], 0]
func SelfModifying(code []int, n int) int {
	m := machine{Code: code, Vars: [4]int{n}}
	for {
		if code[m.PC] == patch {
			code[code[m.PC+1]] = m.pop()
			m.PC += 2
		} else if !m.step() {
			return m.pop()
		}
	}
}

// The guest's memory and its code are one array.
// static: image
// call: [[1,10, 1,10, 3, 2,10, 1,10, 9, 0, 0], 21]
// lacks: switch loop
func OneMemory(image [12]int, n int) int {
	image[10] = n
	a, b := 0, 0
	//residua:key pc
	for pc := 0; ; {
		switch image[pc] {
		case load:
			a, b, pc = image[image[pc+1]], a, pc+2
		case store:
			image[image[pc+1]], pc = a, pc+2
		case add:
			a, pc = a+b, pc+1
		default:
			return a
		}
	}
}

// The accumulator indexes a static table, and counts, but is no program counter.
// static: code table
// call: [[0, 3, 1, 4, 9], [5, 6, 7], 500]
// lacks: switch
func Accumulator(code, table []int, n int) (sum int) {
	acc := 0
	for pc := 0; ; pc++ {
		switch code[pc] {
		case push:
			acc = 0
		case add:
			acc++
		case load:
			sum += table[acc%len(table)]
		case jumpIfZero:
			if acc != n {
				pc = 0
			}
		default:
			return sum
		}
	}
}

// The head indexes scratch, but moves as the data says.
// static: code
// call: ["+>+>+<<[>]+", 0]
// lacks: switch
// report: no longer a key: head
func Tape(code string, x byte) (head int) {
	var tape [300]byte
	tape[200] = x
	tape[x+100]++
	for pc := 0; pc < len(code); pc++ {
		switch code[pc] {
		case '>':
			head++
		case '<':
			head--
		case '+':
			tape[head] += x + 1
		case '[':
			for depth := 1; tape[head] == 0 && depth > 0; {
				if pc++; code[pc] == '[' {
					depth++
				} else if code[pc] == ']' {
					depth--
				}
			}
		case ']':
			for depth := 1; tape[head] != 0 && depth > 0; {
				if pc--; code[pc] == ']' {
					depth++
				} else if code[pc] == '[' {
					depth--
				}
			}
		}
	}
	return head
}
