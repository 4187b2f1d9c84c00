package styles

// The register machine's opcodes. A word is the opcode, the registers a, b and c, and a 32-bit operand k.
const (
	rConst = iota // a = k
	rMove         // a = b
	rAdd          // a = b + c, and likewise
	rSub
	rMul
	rDiv
	rRem
	rLess
	rEqual
	rJump     // to k
	rJumpZero // to k, if a is 0
	rSelect   // to one of the c targets from k on
	rLink     // a = the next address; jump to k
	rReturn   // to a
	rPush
	rPop
	rHalt // with a
)

// A RegisterMachine is the whole state of a run, which lives in its caller's memory.
type RegisterMachine struct {
	Code    []uint64
	Targets []int32
	Stack   []int64
	PC, Top int
	Regs    [32]int64
}

// RunRegisters runs the machine from its program counter until it halts.
func RunRegisters(vm *RegisterMachine) int64 {
	//residua:key vm.PC
	for {
		word := vm.Code[vm.PC]
		vm.PC++
		a, b, c, k := word>>8&31, word>>16&31, word>>24&31, int64(word)>>32
		r := &vm.Regs
		switch uint8(word) {
		case rConst:
			r[a] = k
		case rMove:
			r[a] = r[b]
		case rAdd:
			r[a] = r[b] + r[c]
		case rSub:
			r[a] = r[b] - r[c]
		case rMul:
			r[a] = r[b] * r[c]
		case rDiv:
			r[a] = r[b] / r[c]
		case rRem:
			r[a] = r[b] % r[c]
		case rLess, rEqual:
			holds := r[b] == r[c]
			if uint8(word) == rLess {
				holds = r[b] < r[c]
			}
			r[a] = 0
			if holds {
				r[a] = 1
			}
		case rJump:
			vm.PC = int(k)
		case rJumpZero:
			if r[a] == 0 {
				vm.PC = int(k)
			}
		case rSelect:
			vm.PC = int(vm.Targets[k : k+int64(c)][uint64(r[a])%c])
		case rLink:
			r[a], vm.PC = int64(vm.PC), int(k)
		case rReturn:
			vm.PC = int(r[a])
		case rPush:
			vm.Stack[vm.Top] = r[a]
			vm.Top++
		case rPop:
			vm.Top--
			r[a] = vm.Stack[vm.Top]
		case rHalt:
			return r[a]
		}
	}
}
