package calls

type instr struct{ Op, Arg int }

const (
	constant = iota
	argument
	add
	less
	jumpIfZero
	call
	ret
)

type frame struct {
	fn     *function
	pc, bp int
}

type function struct{ Code []instr }

type vm struct {
	funcs  []function
	stack  [64]int
	frames [16]frame
	sp, fp int
}

func (m *vm) push(x int) { m.stack[m.sp] = x; m.sp++ }
func (m *vm) pop() int   { m.sp--; return m.stack[m.sp] }

// The program counter lives in an array of frames.
// static: funcs
// call: [[{"Code": [{"Op":1},{"Op":5,"Arg":1},{"Op":1},{"Op":5,"Arg":1},{"Op":2},{"Op":6}]}, {"Code": [{"Op":1},{"Op":0,"Arg":5},{"Op":3},{"Op":4,"Arg":6},{"Op":1},{"Op":6},{"Op":0,"Arg":5},{"Op":6}]}], 3]
// call: [[{"Code": [{"Op":1},{"Op":0,"Arg":2},{"Op":3},{"Op":4,"Arg":6},{"Op":1},{"Op":6},{"Op":1},{"Op":0,"Arg":-1},{"Op":2},{"Op":5},{"Op":1},{"Op":0,"Arg":-2},{"Op":2},{"Op":5},{"Op":2},{"Op":6}]}], 10]
// call: [[{"Code": [{"Op":1},{"Op":5}]}], 10]
// lacks: switch data scratch
func FrameArray(funcs []function, n int) int {
	m := vm{funcs: funcs}
	m.frames[0].fn = &funcs[0]
	m.push(n)
	for {
		f := &m.frames[m.fp]
		in := f.fn.Code[f.pc]
		f.pc++
		switch in.Op {
		case constant:
			m.push(in.Arg)
		case argument:
			m.push(m.stack[f.bp])
		case add:
			m.push(m.pop() + m.pop())
		case less:
			y, x := m.pop(), m.pop()
			if m.push(0); x < y {
				m.stack[m.sp-1] = 1
			}
		case jumpIfZero:
			if m.pop() == 0 {
				f.pc = in.Arg
			}
		case call:
			m.fp++
			m.frames[m.fp] = frame{&m.funcs[in.Arg], 0, m.sp - 1}
		case ret:
			result := m.pop()
			if m.fp == 0 {
				return result
			}
			m.sp = f.bp
			m.push(result)
			m.fp--
		}
	}
}

// The machine is shared by a recursion of the host.
// static: funcs
// call: [[{"Code": [{"Op":1},{"Op":0,"Arg":2},{"Op":3},{"Op":4,"Arg":6},{"Op":1},{"Op":6},{"Op":1},{"Op":0,"Arg":-1},{"Op":2},{"Op":5},{"Op":1},{"Op":0,"Arg":-2},{"Op":2},{"Op":5},{"Op":2},{"Op":6}]}], 10]
// call: [[{"Code": [{"Op":1},{"Op":5}]}], 10]
// lacks: switch
func SharedMachine(funcs []function, n int) int {
	m := vm{funcs: funcs}
	m.push(n)
	m.run(0)
	return m.pop()
}

func (m *vm) run(fn int) {
	base := m.sp - 1
	//residua:key pc
	for pc := 0; ; pc++ {
		switch in := m.funcs[fn].Code[pc]; in.Op {
		case constant:
			m.push(in.Arg)
		case argument:
			m.push(m.stack[base])
		case add:
			m.push(m.pop() + m.pop())
		case less:
			y, x := m.pop(), m.pop()
			if m.push(0); x < y {
				m.stack[m.sp-1] = 1
			}
		case jumpIfZero:
			if m.pop() == 0 {
				pc = in.Arg - 1
			}
		case call:
			m.run(in.Arg)
		case ret:
			m.stack[base] = m.pop()
			m.sp = base + 1
			return
		}
	}
}

// The caller picks the function.
// static: funcs
// call: [[{"Code": [{"Op":1},{"Op":6}]}, {"Code": [{"Op":1},{"Op":0,"Arg":2},{"Op":2},{"Op":6}]}], 1, 10]
// call: [[{"Code": [{"Op":1},{"Op":6}]}, {"Code": [{"Op":1},{"Op":0,"Arg":2},{"Op":2},{"Op":6}]}], 2, 10]
// lacks: data loop
func Chosen(funcs []function, fn, n int) int {
	var stack [4]int
	sp := 0
	for _, in := range funcs[fn].Code {
		switch in.Op {
		case constant:
			stack[sp], sp = in.Arg, sp+1
		case argument:
			stack[sp], sp = n, sp+1
		case add:
			stack[sp-2], sp = stack[sp-2]+stack[sp-1], sp-1
		}
	}
	return stack[0]
}

// One run of code holds every function, and a stack of its own holds return addresses.
// static: code
// call: [[{"Op":1},{"Op":5,"Arg":6},{"Op":5,"Arg":6},{"Op":1},{"Op":2},{"Op":6}, {"Op":0,"Arg":5},{"Op":2},{"Op":6}], 3]
// lacks: data scratch
func ReturnStack(code []instr, n int) int {
	var stack, returns [16]int
	sp, depth := 0, 0
	//residua:key pc sp depth
	for pc := 0; ; pc++ {
		switch in := code[pc]; in.Op {
		case constant:
			stack[sp] = in.Arg
			sp++
		case argument:
			stack[sp] = n
			sp++
		case add:
			sp--
			stack[sp-1] += stack[sp]
		case call:
			returns[depth], pc = pc, in.Arg-1
			depth++
		case ret:
			if depth == 0 {
				return stack[sp-1]
			}
			depth--
			pc = returns[depth]
		}
	}
}

func spill(args, out []int, n int) int {
	if n == 0 {
		out[0] += 7
		return args[0]
	}
	next := [2]int{args[1], args[0] + n}
	return spill(next[:], out, n-1) + args[0]
}

// A slice of a local array is passed by value, though the callee writes to other memory.
// static: k
// call: [2, [1], 3]
// lacks: scratch
func ByValueArguments(k int, out []int, n int) int {
	args := [2]int{k, n}
	return spill(args[:], out, n)
}

// But not if that may be the same memory.
// static: k
// call: [2, 0]
// call: [2, 1]
// keeps: scratch
func AliasedArguments(k, n int) int {
	args := [2]int{k, n}
	return spill(args[:], args[:], n)
}

type expr struct {
	Op          string
	Left, Right int
	Text        string
}

type event struct {
	Country string
	Amount  int
}

// A tree of rules, with indexes for children and strings for operators.
// static: rules
// call: [[{"Op":"or","Left":1,"Right":2},{"Op":"from","Text":"NZ"},{"Op":"and","Left":3,"Right":4},{"Op":"over","Left":100},{"Op":"not","Left":5},{"Op":"from","Text":"AU"}], {"Country":"FR","Amount":150}]
// call: [[{"Op":"not","Left":1},{"Op":"xor"}], {"Country":"FR","Amount":150}]
// lacks: call loop
func Rules(rules []expr, e *event) bool { return holds(rules, 0, e) }

func holds(rules []expr, i int, e *event) bool {
	switch r := rules[i]; r.Op {
	case "or":
		return holds(rules, r.Left, e) || holds(rules, r.Right, e)
	case "and":
		return holds(rules, r.Left, e) && holds(rules, r.Right, e)
	case "not":
		return !holds(rules, r.Left, e)
	case "from":
		return e.Country == r.Text
	case "over":
		return e.Amount > r.Left
	}
	panic("unknown rule")
}

type parser struct {
	text string
	at   int
}

// Recursive descent over static text, with the position in a shared struct.
// static: text
// call: ["(x+2)*(x+x*3)+1", 5]
// call: ["(x+2", 5]
// lacks: call loop data scratch branch
func Descent(text string, x int) int { return (&parser{text: text}).sum(x) }

func (p *parser) eats(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

func (p *parser) sum(x int) int {
	total := p.product(x)
	for p.eats('+') {
		total += p.product(x)
	}
	return total
}

func (p *parser) product(x int) int {
	total := p.factor(x)
	for p.eats('*') {
		total *= p.factor(x)
	}
	return total
}

func (p *parser) factor(x int) int {
	if p.eats('(') {
		inner := p.sum(x)
		if !p.eats(')') {
			panic("unbalanced")
		}
		return inner
	} else if p.eats('x') {
		return x
	}
	p.at++
	return int(p.text[p.at-1] - '0')
}

// Wildcards, as a recursion on slices of the pattern.
// static: pattern
// call: ["a*b?c*", "axxbbyczz"]
// call: ["a*b?c*", "axxbbyd"]
// lacks: data
func Glob(pattern, text string) bool {
	for len(pattern) > 0 {
		switch pattern[0] {
		case '*':
			for i := 0; i <= len(text); i++ {
				if Glob(pattern[1:], text[i:]) {
					return true
				}
			}
			return false
		case '?':
			if text == "" {
				return false
			}
		default:
			if text == "" || text[0] != pattern[0] {
				return false
			}
		}
		pattern, text = pattern[1:], text[1:]
	}
	return text == ""
}
