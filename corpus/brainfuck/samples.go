package brainfuck

import "bytes"

// A Sample is a benchmark: a program with an input that keeps the interpreter
// busy for some milliseconds.
type Sample struct {
	Name    string
	Program *Program
	Input   []byte
}

// Samples returns the benchmarks.
func Samples() []Sample {
	text := bytes.Repeat([]byte("Pack my box with five dozen liquor jugs. "), 20)
	return []Sample{
		{"primes", primes(), []byte{60}},
		{"fibonacci", fibonacci(), []byte{150}},
		{"fletcher", fletcher(), text[:400]},
		{"prefixes", mustCompile(">,[[<]>[.>],] print every prefix of the input"), text},
	}
}

// primes reads a count, and prints the primes among that many numbers from 2
// on, found by trial division.
func primes() *Program {
	w := &writer{}
	count, n, trials, divisor, factors := w.alloc(), w.alloc(), w.alloc(), w.alloc(), w.alloc()
	quotient, rest, scratch := w.alloc(), w.alloc(), w.alloc()
	w.at(count, ",")
	w.add(n, 1)
	w.drain(count, func() {
		w.add(n, 1)
		w.addScaled(trials, n, 1)
		w.add(trials, -2)
		w.set(divisor, 1)
		w.drain(trials, func() {
			w.add(divisor, 1)
			w.addScaled(rest, n, 1)
			w.addScaled(scratch, divisor, 1)
			w.divide(rest, scratch, quotient)
			w.ifElse(rest, func() { w.set(rest, 0) }, func() { w.add(factors, 1) })
			w.set(quotient, 0)
		})
		w.ifZero(factors, func() { w.printNumber(n) })
		w.set(factors, 0)
	})
	return mustCompile(w.String())
}

// fibonacci reads a count, and prints that many Fibonacci numbers modulo 256.
func fibonacci() *Program {
	w := &writer{}
	count, a, b, sum := w.alloc(), w.alloc(), w.alloc(), w.alloc()
	w.at(count, ",")
	w.add(b, 1)
	w.drain(count, func() {
		w.printNumber(a)
		w.move(sum, a)
		w.addScaled(a, b, 1)
		w.move(b, sum)
	})
	return mustCompile(w.String())
}

// fletcher prints the two sums, modulo 256, of Fletcher's checksum of its input.
func fletcher() *Program {
	w := &writer{}
	c, low, high := w.alloc(), w.alloc(), w.alloc()
	w.at(c, ",[")
	w.move(low, c)
	w.addScaled(high, low, 1)
	w.at(c, ",]")
	w.printNumber(low)
	w.printNumber(high)
	return mustCompile(w.String())
}
