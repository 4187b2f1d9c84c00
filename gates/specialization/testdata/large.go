package machines

// Programs that each depend on one of the specializer's less obvious heuristics.

type accumulator struct{ X, PC int }

var letterHandlers = [...]func(*accumulator){
	func(m *accumulator) { m.X += 3 },
	func(m *accumulator) { m.X *= 5 },
	func(m *accumulator) { m.X ^= m.X >> 3 },
	func(m *accumulator) { m.X -= m.PC },
}

// A guest that is far longer than its table of handlers.
// static: code
// call: ["abcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadc", 7]
// lacks: switch data loop
func LongTabled(code string, x int) int {
	m := accumulator{X: x}
	for m.PC < len(code) {
		letterHandlers[code[m.PC]-'a'](&m)
		m.PC++
	}
	return m.X
}

// Each flag of an instruction is tested alone, as in microcode.
// static: code
// call: ["abcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadc", 7]
// lacks: data loop
func Flags(code string, x int) int {
	for pc := 0; pc < len(code); pc++ {
		word := code[pc]
		if word&1 != 0 {
			x = x*x + 1
		}
		if word&2 != 0 {
			x ^= x >> 3
		}
		if word&4 != 0 {
			x = x*5 + x>>7
		}
		x = (x*31+x>>11)*(x|3) + x>>5
	}
	return x
}

// The call saves its own address, and the return steps over it.
// static: code
// call: [[1,6, 0,0, 3,0, 0,0, 4,14, 1,6, 0,0, 2,0], 5]
// report: jump table: pc
func ReturnsPastTheCall(code []int, x int) int {
	var saved [64]int
	pc, depth := 0, 0
	for {
		switch code[pc] {
		case 0:
			x, pc = x-1, pc+2
		case 1:
			saved[depth], depth, pc = pc, depth+1, code[pc+1]
		case 2:
			depth--
			pc = saved[depth] + 2
		case 4:
			if x <= 0 {
				pc = code[pc+1]
			} else {
				pc += 2
			}
		default:
			return x
		}
	}
}

// The guest's switch takes its target from a table.
// static: code targets
// call: [[0, 1, 2, 0, 0, 3, 0, 3], [2, 4, 6, 3], 5]
// report: jump table: pc
func TargetTable(code, targets []int, x int) int {
	for pc := 0; ; {
		switch code[pc] {
		case 0:
			x, pc = x*3+1, pc+1
		case 1:
			pc = targets[x&3]
		case 2:
			x, pc = x>>1, pc+1
		default:
			return x
		}
	}
}

// static: tree
// call: [[[0,0,1],[1,37,3],[2,74,5],[3,11,7],[0,48,9],[1,85,11],[2,22,13],[3,59,15],[0,96,17],[1,33,19],[2,70,21],[3,7,23],[0,44,25],[1,81,27],[2,18,29],[3,55,31],[0,92,33],[1,29,35],[2,66,37],[3,3,39],[0,40,41],[1,77,43],[2,14,45],[3,51,47],[0,88,49],[1,25,51],[2,62,53],[3,99,55],[0,36,57],[1,73,59],[2,10,61],[3,47,63],[0,84,65],[1,21,67],[2,58,69],[3,95,71],[0,32,73],[1,69,75],[2,6,77],[3,43,79],[0,80,81],[1,17,83],[2,54,85],[3,91,87],[0,28,89],[1,65,91],[2,2,93],[3,39,95],[0,76,97],[1,13,99],[2,50,101],[3,87,103],[0,24,105],[1,61,107],[2,98,109],[3,35,111],[0,72,113],[1,9,115],[2,46,117],[3,83,119],[0,20,121],[1,57,123],[2,94,125],[3,31,127],[0,68,129],[1,5,131],[2,42,133],[3,79,135],[0,16,137],[1,53,139],[2,90,141],[3,27,143],[0,64,145],[1,1,147],[2,38,149],[3,75,151],[0,12,153],[1,49,155],[2,86,157],[3,23,159],[0,60,161],[1,97,163],[2,34,165],[3,71,167],[0,8,169],[1,45,171],[2,82,173],[3,19,175],[0,56,177],[1,93,179],[2,30,181],[3,67,183],[0,4,185],[1,41,187],[2,78,189],[3,15,191],[0,52,193],[1,89,195],[2,26,197],[3,63,199],[0,0,201],[1,37,203],[2,74,205],[3,11,207],[0,48,209],[1,85,211],[2,22,213],[3,59,215],[0,96,217],[1,33,219],[2,70,221],[3,7,223],[0,44,225],[1,81,227],[2,18,229],[3,55,231],[0,92,233],[1,29,235],[2,66,237],[3,3,239],[0,40,241],[1,77,243],[2,14,245],[3,51,247],[0,88,249],[1,25,251],[2,62,253],[3,99,-1],[0,36,-1],[1,73,-1],[2,10,-1],[3,47,-1],[0,84,-1],[1,21,-1],[2,58,-1],[3,95,-1],[0,32,-1],[1,69,-1],[2,6,-1],[3,43,-1],[0,80,-1],[1,17,-1],[2,54,-1],[3,91,-1],[0,28,-1],[1,65,-1],[2,2,-1],[3,39,-1],[0,76,-1],[1,13,-1],[2,50,-1],[3,87,-1],[0,24,-1],[1,61,-1],[2,98,-1],[3,35,-1],[0,72,-1],[1,9,-1],[2,46,-1],[3,83,-1],[0,20,-1],[1,57,-1],[2,94,-1],[3,31,-1],[0,68,-1],[1,5,-1],[2,42,-1],[3,79,-1],[0,16,-1],[1,53,-1],[2,90,-1],[3,27,-1],[0,64,-1],[1,1,-1],[2,38,-1],[3,75,-1],[0,12,-1],[1,49,-1],[2,86,-1],[3,23,-1],[0,60,-1],[1,97,-1],[2,34,-1],[3,71,-1],[0,8,-1],[1,45,-1],[2,82,-1],[3,19,-1],[0,56,-1],[1,93,-1],[2,30,-1],[3,67,-1],[0,4,-1],[1,41,-1],[2,78,-1],[3,15,-1],[0,52,-1],[1,89,-1],[2,26,-1],[3,63,-1],[0,0,-1],[1,37,-1],[2,74,-1],[3,11,-1],[0,48,-1],[1,85,-1],[2,22,-1],[3,59,-1],[0,96,-1],[1,33,-1],[2,70,-1],[3,7,-1],[0,44,-1],[1,81,-1],[2,18,-1],[3,55,-1],[0,92,-1],[1,29,-1],[2,66,-1],[3,3,-1],[0,40,-1],[1,77,-1],[2,14,-1],[3,51,-1],[0,88,-1],[1,25,-1],[2,62,-1],[3,99,-1],[0,36,-1],[1,73,-1],[2,10,-1],[3,47,-1],[0,84,-1],[1,21,-1],[2,58,-1],[3,95,-1],[0,32,-1],[1,69,-1],[2,6,-1],[3,43,-1],[0,80,-1],[1,17,-1],[2,54,-1],[3,91,-1],[0,28,-1],[1,65,-1],[2,2,-1],[3,39,-1],[0,76,-1],[1,13,-1],[2,50,-1],[3,87,-1],[0,24,-1],[1,61,-1],[2,98,-1]], [10, 50, 90, 30]]
// lacks: data loop
func DeepTree(tree [][3]int, features []int) int {
	at := 0
	for tree[at][2] >= 0 {
		if features[tree[at][0]] < tree[at][1] {
			at = tree[at][2]
		} else {
			at = tree[at][2] + 1
		}
	}
	return tree[at][1]
}

// No static test ends the loop, so it is not unrolled.
// static: weights
// call: [[3, 1, 4, 1], [5, 9, 2, 6, 5]]
// keeps: loop
func Unbounded(weights, xs []int) (sum int) {
	for i, k := 0, 0; i < len(xs); i, k = i+1, k+1 {
		sum += xs[i] * weights[k&3]
	}
	return sum
}

// The guest is copied into the machine's own memory, and runs from there.
// static: rom
// call: ["abcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadcabcdbadc", 7]
// lacks: switch loop
func Loaded(rom string, x int) int {
	var memory [4096]byte
	copy(memory[:], rom)
	//residua:key pc
	for pc := 0; ; pc++ {
		switch memory[pc] {
		case 'a':
			x += 3
		case 'b':
			x *= 5
		case 'c', 'd':
			x ^= x >> 3
		default:
			return x
		}
	}
}

func arithmetic(op, x, y int) int {
	switch op {
	case 0:
		return x + y
	case 1:
		return x - y
	case 2:
		return x * y
	case 3:
		return x / (y | 1)
	case 4:
		return x % (y | 1)
	case 5:
		return x<<(y&63) | x>>(-y&63)
	case 6:
		return min(x, y) + max(x, -y)
	case 7:
		return (x&y)*3 + (x|y)*5 + (x^y)*7
	case 8:
		return (x+y)*(x-y) + (x+1)*(y+1) + (x-2)*(y-2)
	case 9:
		return x*x*x + y*y*y + 3*x*y + x>>1 + y>>1
	}
	return 0
}

// A helper of middling size is unfolded for its static operator.
// static: code
// call: [[0, 2, 1, 5, 7], 3, 4]
// lacks: switch data call
func Alu(code []int, x, y int) int {
	for _, op := range code {
		x, y = y, arithmetic(op, x, y)
	}
	return y
}

// Each test masks the instruction anew, as emulators do.
// static: code
// call: ["ASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUeASgCUe ", 9]
// lacks: data loop
func Masked(code string, x int) int {
	for pc := 0; ; pc++ {
		word := int(code[pc])
		if word&0xF0 == 0x40 {
			x += (x>>3^x<<2)*(word&0xF) + x>>9
		} else if word&0xF0 == 0x50 {
			x *= (x>>5^x<<1)*(word&0xF) | 1
		} else if word&0xF0 == 0x60 {
			x ^= (x>>7+x<<3)*(word&0xF) + 1
		} else {
			return x
		}
	}
}

// A guest's jump has a dozen targets, and the handlers share a tail that holds a loop.
// static: code
// call: [[1,13,14,15,16,17,18,19,20,21,22,23,24, 0,2,0,2,0,2,0,2,0,2,0,2, 3], 7]
// lacks: data
func ManyTargets(code []int, x int) int {
	m := accumulator{X: x}
	for {
		switch code[m.PC] {
		case 0:
			m.X, m.PC = m.X*3, m.PC+1
		case 1:
			m.jumpAmong(code)
		case 2:
			m.X, m.PC = m.X+m.PC, m.PC+1
		default:
			return m.X
		}
		for m.X > 1000 {
			m.X /= 7
		}
	}
}

func (m *accumulator) jumpAmong(code []int) {
	for k := range 11 {
		if m.X == k {
			m.PC = code[m.PC+1+k]
			return
		}
	}
	m.PC = code[m.PC+12]
}
