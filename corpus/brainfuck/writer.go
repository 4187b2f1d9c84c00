package brainfuck

// A writer produces Brainfuck from operations on byte variables, with the
// language's usual idioms. Between operations it knows where the head is.
// Each variable is followed by two zero cells for the conditional, which is
// why a conditional must not contain another on the same variable.

import "strings"

// A variable is a position on the tape.
type variable int

const cellsPerVariable = 3

type writer struct {
	strings.Builder
	head, free variable
}

// alloc returns a variable that holds zero.
func (w *writer) alloc() variable {
	w.free += cellsPerVariable
	return w.free - cellsPerVariable
}

// temporary lends a variable that holds zero. The body must leave it so.
func (w *writer) temporary(body func(t variable)) {
	body(w.alloc())
	w.free -= cellsPerVariable
}

func (w *writer) repeat(n int, up, down string) {
	w.WriteString(strings.Repeat(up, max(n, 0)) + strings.Repeat(down, max(-n, 0)))
}

// at writes commands with the head on v. They must leave it there.
func (w *writer) at(v variable, commands string) {
	w.repeat(int(v-w.head), ">", "<")
	w.head = v
	w.WriteString(commands)
}

func (w *writer) add(v variable, n int) {
	w.at(v, "")
	w.repeat(n, "+", "-")
}

func (w *writer) set(v variable, n int) {
	w.at(v, "[-]")
	w.add(v, n)
}

// drain runs body while counting v down to zero.
func (w *writer) drain(v variable, body func()) {
	w.at(v, "[-")
	body()
	w.at(v, "]")
}

func (w *writer) times(n int, body func()) {
	w.temporary(func(counter variable) {
		w.add(counter, n)
		w.drain(counter, body)
	})
}

// move adds src to dst and clears src.
func (w *writer) move(dst, src variable) { w.drain(src, func() { w.add(dst, 1) }) }

// addScaled adds factor*src to another variable.
func (w *writer) addScaled(dst, src variable, factor int) {
	w.temporary(func(saved variable) {
		w.drain(src, func() {
			w.add(dst, factor)
			w.add(saved, 1)
		})
		w.move(src, saved)
	})
}

func (w *writer) ifElse(v variable, nonzero, zero func()) {
	w.at(v, ">+<[")
	nonzero()
	w.at(v, ">-]>[<")
	zero()
	w.at(v, ">->]<<")
}

func (w *writer) ifZero(v variable, body func()) { w.ifElse(v, func() {}, body) }

// divide replaces n by its remainder modulo divisor, adds the quotient to
// quotient and clears divisor.
func (w *writer) divide(n, divisor, quotient variable) {
	w.temporary(func(remainder variable) {
		w.drain(n, func() {
			w.add(remainder, 1)
			w.add(divisor, -1)
			w.ifZero(divisor, func() {
				w.add(quotient, 1)
				w.move(divisor, remainder)
			})
		})
		w.move(n, remainder)
		w.set(divisor, 0)
	})
}

// printChar prints v+offset and clears v.
func (w *writer) printChar(v variable, offset int) {
	w.times(offset/8, func() { w.add(v, 8) })
	w.add(v, offset%8)
	w.at(v, ".[-]")
}

// printNumber prints v as three decimal digits and a space.
func (w *writer) printNumber(v variable) {
	w.temporary(func(rest variable) {
		w.addScaled(rest, v, 1)
		for _, tens := range []int{10, 1} {
			w.temporary(func(digit variable) {
				w.temporary(func(divisor variable) {
					w.times(tens, func() { w.add(divisor, 10) })
					w.divide(rest, divisor, digit)
				})
				w.printChar(digit, '0')
			})
		}
		w.printChar(rest, '0')
		w.printChar(rest, ' ')
	})
}
