package p

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
)

func Calls(text string, n int) {
	_ = map[int]int{}           // ERROR a map
	_ = fmt.Sprintf("%5d", n)   // ERROR this format
	_ = fmt.Sprintf(text, n)    // ERROR a format that is not constant
	_ = fmt.Errorf("%v", 1.5)   // ERROR formatting float64 with %v
	_ = fmt.Sprint(n)           // ERROR fmt.Sprint outside a call of panic
	fmt.Println(n)              // ERROR fmt.Println is not supported
	_ = strings.Repeat(text, 2) // ERROR strings.Repeat is not supported
	os.Exit(1)                  // ERROR package os is not among those built in
	println(n)                  // ERROR println
}

func Statements(n int, ch chan int) {
	defer Statements(n, ch) // ERROR defer
	go Statements(n, ch)    // ERROR the go statement
	recover()               // ERROR recover
	ch <- 1                 // ERROR a channel
	<-ch                    // ERROR a channel
	select {}               // ERROR a channel
}

func Consequences(n int) int {
	m := make(map[int]int) // ERROR a map
	m[1] = 2
	for range m { // ERROR a map
		print(n) // ERROR print
	}
	return m[n]
}

type holder struct {
	index map[string]int
	file  *os.File // ERROR package os
}

func Fields(n int) {
	var h holder
	_ = h.index["a"] // ERROR a map
	_ = h.file
	for range func(func() bool) {} { // ERROR ranging over a function
	}
}

var (
	boxes    = [...]any{1}                          // ERROR an interface value or a closure within a package-level variable
	computed = func() [1]any { return [1]any{1} }() // ERROR an interface value or a closure within a package-level variable
	table    = map[int]int{1: 2}                    // ERROR a map
	hits     int64
)

func Variables() {
	_ = boxes[0]
	_ = computed[0]
	_ = table == nil
	atomic.AddInt64(&hits, 1) // ERROR the package-level variable hits
}

const debug = false

func Unreached() {
	if debug {
		println()
	}
}

func Random() int { return rand.IntN(3) } // ERROR package math/rand/v2 is not among those built in

func Ambiguous(s []int, k int) (q int) {
	func() { k++ }()
	s[0], q = 1, 100/k // ERROR Go leaves open what has been written
	return q
}

func Mistakes() int {
	return "text" // ERROR cannot use "text"
}

type counted struct{ n int }

func (c *counted) String() string {
	for range 2 {
		c.n++
	}
	return "counted"
}

func FormatsPointer(c *counted) string {
	return fmt.Sprintf("%v", c) // ERROR may or may not panic for nil
}

type (
	adder interface{ add(int) int }
	base  int
)

func (b base) add(n int) int { return int(b) + n }

func SwapsReceiver(n int) int {
	var i adder = base(n)
	swap := func() int {
		i = base(100)
		return 1
	}
	n = i.add(n) + swap()
	n += adder(i).add(swap()) // ERROR whether the variable is read first
	return i.add(swap())      // ERROR whether the variable is read first
}
