package brainfuck

import "math/rand/v2"

// Random returns a small program from [Generate].
func Random(r *rand.Rand) *Program { return Generate(r, 20+r.IntN(1500)) }

// Generate returns a program of exactly size instructions that resembles a
// compiler's output: arithmetic, conditionals, nested counted loops and I/O on
// a few variables. On any input it ends, stays on the tape and prints at most
// 16 bytes an instruction.
func Generate(r *rand.Rand, size int) *Program {
	const variables = 6
	program := &writer{}
	for range variables {
		program.alloc()
	}
	for program.Len() < size {
		// A statement is written aside, and dropped if it is too long.
		g := generator{&writer{head: program.head, free: program.free}, r}
		g.statement(r.Perm(variables), 2)
		if program.Len()+g.Len() <= size {
			program.WriteString(g.String())
			program.head = g.head
		} else if size-program.Len() < 8 {
			program.WriteByte('.')
		}
	}
	return mustCompile(program.String())
}

type generator struct {
	*writer
	r *rand.Rand
}

// statement uses the given variables, in which depth more levels may nest.
func (g generator) statement(variables []int, depth int) {
	g.r.Shuffle(len(variables), func(i, j int) { variables[i], variables[j] = variables[j], variables[i] })
	pick := func(i int) variable { return variable(variables[i] * cellsPerVariable) }
	a, b := pick(0), pick(1)
	block := func() {
		for range 1 + g.r.IntN(3) {
			g.statement(variables[1:], depth-1)
		}
	}
	switch kind := g.r.IntN(24); {
	case kind < 3 && depth > 0:
		g.times(1+g.r.IntN(4), block)
	case kind < 6 && depth > 0:
		g.ifElse(a, block, block)
	case kind < 9:
		g.addScaled(a, b, g.r.IntN(7)-3)
	case kind < 11:
		g.move(a, b)
	case kind < 13:
		g.set(a, g.r.IntN(10))
	case kind < 15:
		g.at(a, ",")
	case kind < 18:
		g.at(a, ".")
	case kind < 19:
		g.temporary(func(divisor variable) {
			g.add(divisor, 2+g.r.IntN(9))
			g.divide(a, divisor, b)
		})
	case kind < 20:
		// Past the variables, read three cells and echo them up to the first
		// zero; scanning back brings the head to a known place again.
		g.at(g.free, ">,>,>,<<[.>]<[<]>[-]>[-]>[-]<<<")
	default:
		g.add(a, g.r.IntN(17)-6)
	}
}
