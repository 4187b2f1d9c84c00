package brainfuck

// Run interprets code on a tape, starting at its first cell, and returns the
// number of bytes written to output. For a bracket at pc, jumps[pc] is the
// position of its partner. Cells wrap, and reading past the end of the input
// gives zero. Run panics if the program uses a cell outside the tape or
// overfills the output.
func Run(code []byte, jumps []int32, tape, input, output []byte) int {
	head, read, written := 0, 0, 0
	//residua:key pc
	for pc := 0; pc < len(code); pc++ {
		switch code[pc] {
		case '>':
			head++
		case '<':
			head--
		case '+':
			tape[head]++
		case '-':
			tape[head]--
		case '.':
			output[written] = tape[head]
			written++
		case ',':
			if read < len(input) {
				tape[head] = input[read]
				read++
			} else {
				tape[head] = 0
			}
		case '[':
			if tape[head] == 0 {
				pc = int(jumps[pc])
			}
		case ']':
			if tape[head] != 0 {
				pc = int(jumps[pc])
			}
		}
	}
	return written
}
