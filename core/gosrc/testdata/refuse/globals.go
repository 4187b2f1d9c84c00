package p

import (
	"bytes"
	"fmt"
	"os"
	"sort"
)

type machine struct {
	code, memory []byte
	pc           int
}

type counter struct{ n int }

func (c *counter) add()     { c.n++ }
func (c *counter) get() int { return c.n }

type config struct{ weights []int }

var (
	assigned, incremented, pointed, ranged, closed int

	inInit, sliced, copied, cleared         [4]int
	aliased, passed, sorted, returned       = []int{1}, []int{1}, []int{1}, []int{1}
	stored, boxed, dynamic, nested, grown   = []byte{1}, []int{1}, []int{1}, []int{1}, make([]int, 1, 2)
	viaPointer, toHost, variadic, inGeneric = []int{1}, []int{1}, []int{1}, []int{1}
	byMethod                                counter
	inCopy                                  = config{[]int{1}}

	printed, summed, program = []int{1}, [2]int{1, 2}, []byte{1}
	onlyRead                 counter
)

func init()   { fill() }
func fill()   { inInit[0] = 1 } // ERROR written
func Refill() { fill() }

func set(s []int)         { s[0] = 2 }
func setAll(s ...[]int)   { s[0][0] = 2 }
func setAny[T any](s []T) { clear(s) }
func get() []int          { return returned } // ERROR written
func host(s []int)

func sum(s []int) (n int) {
	for _, v := range s {
		n += v
	}
	return n
}

func elsewhere[T any](m *machine) {
	assigned = 1
	incremented++
	p := &pointed
	*p = 1
	for ranged = range 3 {
	}
	_ = func() { closed = 1 }
	sliced[1:][0] = 1
	copy(copied[:], summed[:])
	clear(cleared[:])
	alias := aliased
	alias[0] = 1
	set(passed)
	sort.Ints(sorted)
	get()[0] = 1
	m.memory = stored
	m.memory[0] = 1
	var box any = boxed
	box.([]int)[0] = 1
	f := set
	f(dynamic)
	[][]int{nested}[0][0] = 1
	_ = append(grown, 1)
	var slot []int
	q := &slot
	*q = viaPointer
	slot[0] = 1
	host(toHost)
	setAll(variadic)
	setAny(inGeneric)
	byMethod.add()
	c := inCopy
	(&c).weights[0] = 1

	fmt.Fprintln(os.Stderr, printed)
	own := append([]int(nil), printed...)
	own[0] = sum(summed[:]) + sum(own) + onlyRead.get()
	m.code = program
	m.pc = bytes.IndexByte(m.code, 1)
}

func Constant() int { return printed[0] + summed[0] + int(program[0]) + onlyRead.n }

func Written() {
	_ = assigned    // ERROR assigned, which may be written at globals.go:54
	_ = incremented // ERROR written
	_ = pointed     // ERROR written
	_ = ranged      // ERROR written
	_ = closed      // ERROR written
	_ = inInit      // ERROR written
	_ = sliced      // ERROR written
	_ = copied      // ERROR written
	_ = cleared     // ERROR written
	_ = aliased     // ERROR written
	_ = passed      // ERROR written
	_ = sorted      // ERROR may get hold of
	_ = returned    // ERROR written
	_ = stored      // ERROR written
	_ = boxed       // ERROR may get hold of
	_ = dynamic     // ERROR written
	_ = nested      // ERROR written
	_ = grown       // ERROR written
	_ = viaPointer  // ERROR written
	_ = toHost      // ERROR may get hold of
	_ = variadic    // ERROR written
	_ = inGeneric   // ERROR written
	_ = byMethod    // ERROR written
	_ = inCopy      // ERROR written
}

func now() int

var started = now() // ERROR calling the host function now to initialize started

var zero, broken = 0, 1 / sum(nil) // ERROR initializing broken

//go:embed table.bin
var embedded string

func Initializers() {
	_ = started
	_ = zero
	_ = broken
	_ = embedded // ERROR the embedded file
}

type item struct {
	name    string
	weights []int
}

var items = []item{{"a", []int{1}}}

func SameFieldName(own []int) int {
	c := config{own}
	c.weights[0] = 1
	p := &items[0]
	return p.weights[0]
}
