package vm

// Run applies each instruction of code to the accumulator.
func Run(code []int64, mem []int64, acc int64) int64 {
	for pc := 0; pc < len(code); pc++ {
		switch code[pc] {
		case 0:
			acc += mem[0]
		case 1:
			acc *= mem[1]
		case 2:
			mem[0] = acc
		}
	}
	return acc
}
