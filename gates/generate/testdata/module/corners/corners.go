// Package corners imports a package that has entries of its own, and hides some names.
package corners

import (
	"cmp"
	"sync"

	"example.com/m/shared"
	"example.com/m/vm"
)

// clear hides the built-in function that package shared calls.
func clear(m map[int]int) { m[0]++ }

// Hides has a result with its own name.
func Hides(n int) (Hides int) {
	m := map[int]int{1: n}
	clear(m)
	shared.Wipe(m)
	var matches any = n > 0
	switch {
	case matches:
		Hides++
	}
	return Hides + len(m) + vm.CountsJIT("abc")
}

type (
	namer interface{ onlyCall() int }
	named struct{ n int }
)

func (x *named) onlyCall() int { return x.n }

// Direct calls methods that Go's compiler calls directly, so that no Go needs them in a table of methods.
func Direct(n int) int {
	var x namer = &named{n}
	return x.onlyCall() + shared.Direct(n)
}

var buffer [2]int

// Constants has some that depend on local variables.
func Constants(code string) (sum float64) {
	var buffer [5]int
	const size, third, letter, turn = len(buffer), 1.0 / 3, 'a', 1 + 0.5i
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		var pair [2]int
		const two = len(pair)
		for range map[int]int{1: 1} {
			sum += float64(size*two) + third + imag(turn)
		}
		if _, ok := any(letter).(rune); ok {
			sum += float64(len(`
//line generated:1
`))
		}
	}
	return sum
}

// Faults is the number of faults that Fault can commit.
const Faults = 20

// Fault commits a fault for some values of n.
func Fault(which, n int) int {
	array, text, slice := [3]int{}, "abcd", make([]int, 2, 5)
	switch which {
	case 0:
		return slice[n]
	case 1:
		return slice[uint64(n)]
	case 2:
		return len(text[:n])
	case 3:
		return len(slice[:n])
	case 4:
		return len(slice[n:])
	case 5:
		return len(array[:1:n])
	case 6:
		return len(slice[:1:n])
	case 7:
		return len(slice[:n:3])
	case 8:
		return len(slice[n:1:3])
	case 9:
		return [4]int(slice[:n&3])[0]
	case 10:
		return len(make([]int, n))
	case 11:
		return len(make([]int, 2, n))
	case 12:
		return len(make([]struct{}, n, 7))
	case 13:
		return len(make([]int32, uint64(n)))
	case 14:
		return len(append(make([]struct{}, max(n, 0)), make([]struct{}, max(n, 0))...))
	case 15:
		var f func() int
		return f()
	case 16:
		var m map[int]int
		m[n]++
	case 17:
		if any(slice) == any(slice[:n&1]) {
			return 1
		}
	case 18:
		return any(n).(namer).onlyCall()
	case 19:
		return cap(make(chan int, n))
	}
	return 0
}

// Closes makes closures in its loop, which outlive the run.
func Closes(code string, base int) (made []func() int) {
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		made = append(made, func() int { return base + len(code) })
	}
	return made
}

// Rereads has an inner loop whose test looks like a countdown, and leaves with a value from before the test.
func Rereads(code string, depth int) (sum int) {
	//residua:key code pc
	for pc := 0; pc < len(code); pc++ {
		depth += int(code[pc] % 3)
		for {
			before := depth
			depth = before - 1
			if depth > 0 {
				continue
			}
			sum = 3*sum + before
			break
		}
	}
	return sum
}

// Backtracks jumps by starting its loop again, from inside it and from the statements after it.
func Backtracks(code string, turns int) (trail []int) {
	pc, choices := 0, []int(nil)
loop:
	//residua:key code pc
	for ; pc < len(code); pc++ {
		trail = append(trail, pc)
		switch code[pc] {
		case 'c':
			choices = append(choices, pc+2)
		case 'b':
			break loop
		case 'j':
			if turns--; turns > 0 {
				pc = 0
				goto loop
			}
		}
		if code[pc] == 'x' && turns%3 == 0 {
			break
		}
	}
	trail = append(trail, -1)
	if n := len(choices); n > 0 {
		pc, choices = choices[n-1], choices[:n-1]
		goto loop
	}
	last := -pc
	return append(trail, last)
}

type stackOfFrames struct{ stack, frame []int }

// Frames reaches one array through the whole of it and through a part that moves.
func Frames(code string, turns int) []int {
	s, base := &stackOfFrames{stack: make([]int, 12)}, 3
	s.frame = s.stack[base:][:4]
	//residua:key code pc
	for pc := 0; turns > 0; pc = (pc + 1) % len(code) {
		turns--
		switch code[pc] {
		case 'f':
			s.frame[1] += s.stack[4] + 1
		case 's':
			s.stack[base+1] += s.frame[2] ^ turns
			s.stack[5] = s.frame[1] >> 1
		case 'm':
			if turns < 300 {
				base = turns % 8
				s.frame = s.stack[base:][:4]
			}
		}
	}
	return s.stack
}

func wrap[T int8 | uint8 | int16](x, y int) int { return int(T(x + y)) }

var instances = [...]func(x, y int) int{wrap[int8], wrap[uint8], (wrap[int16]), cmp.Compare[int]}

// Instances calls instances of generic functions as values. Three of them have one symbol and one signature.
func Instances(code string, turns int) (sum int) {
	//residua:key code pc
	for pc := 0; turns > 0; pc = (pc + 1) % len(code) {
		turns--
		sum += instances[code[pc]-'0'](sum, 37*turns)
	}
	return sum
}

// Tail makes closures in the statements after its loop, which outlive the run.
func Tail(code string, base int) (made []func() int) {
	pc := 0
loop:
	//residua:key code pc
	for ; pc < len(code); pc++ {
		if code[pc] == 'b' {
			break
		}
	}
	if pc < len(code) {
		made, pc = append(made, func() int { return base }), pc+1
		goto loop
	}
	return made
}

// Calls makes a closure of one pointer in its loop, and calls it. The loop's copies have the literal on the same line, with other captures.
func Calls(code string, step *int, turns int) (sum int) {
	var f func(int) int
	//residua:key code pc
	for pc := 0; turns > 0; pc = (pc + 1) % len(code) {
		turns--
		if f == nil {
			f = func(x int) int { return x + *step }
		}
		sum = f(sum)
	}
	return sum
}

// Namesakes calls two closures that Go places alike.
func Namesakes(code string, turns int) (sum int) {
	//residua:key code pc
	for pc := 0; turns > 0; pc = (pc + 1) % len(code) {
		turns--
		sum = namesakes[code[pc]-'0'](sum)
	}
	return sum
}

// Shrinks stores to an element of a frame that is sometimes too short to have it, though its array does.
func Shrinks(code string, turns int) []int {
	s := &stackOfFrames{stack: make([]int, 16)}
	s.frame = s.stack[2:10]
	//residua:key code pc
	for pc := 0; turns > 0; pc = (pc + 1) % len(code) {
		turns--
		switch {
		case code[pc] == 'm':
			s.frame = s.stack[2 : 4+turns%7]
		case len(s.frame) > 5:
			s.frame[5] = turns
		default:
			s.stack[2] = turns
			s.frame[0] += 3
		}
	}
	return s.stack
}

// A Locked has a key that is there only while its lock is held.
type Locked struct {
	mu      sync.Mutex
	program *struct{ code string }
}

// Sum may be called by several goroutines at once.
func (l *Locked) Sum(code string) (sum int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.program = &struct{ code string }{code}
	//residua:key l.program.code pc
	for pc := 0; pc < len(l.program.code); pc++ {
		sum += int(l.program.code[pc])
	}
	l.program = nil
	return sum
}

// EmptyKey comes to its loop "egj" through a long prefix, in which the recording starts. That sees the lookup only with "a",
// but in the loop's region the key is the constant "". The lookup comes again once "a" has left its slot free, with the key "" too.
func EmptyKey(code string, turns int) (found int) {
	m, key, wanted := map[string]int{"a": 1, "b": 2}, "a", true
	//residua:key code pc
	for pc := 3; turns > 0; pc++ {
		turns--
		switch code[pc] {
		case 'e':
			if key != "" {
				delete(m, key)
			}
			key, wanted = "", turns < 100
		case 'g':
			if wanted {
				if _, ok := m[key]; ok {
					found++
				}
			}
		case 'j':
			pc = -1
		case 'k':
			pc = 0
		}
	}
	return found
}
