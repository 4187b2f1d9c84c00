package p

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

func Heap(s []int, text string, b []byte, n int) {
	s = append(s, 1)            // ERROR append
	_ = make([]int, n)          // ERROR make with a size that is not constant
	_ = map[int]int{}           // ERROR a map
	_ = text + "x"              // ERROR string concatenation
	text += "x"                 // ERROR string concatenation
	text = string(b)            // ERROR converting
	_ = string(rune(n))         // ERROR converting
	b = []byte(text)            // ERROR converting
	_ = []rune("abc")           // ERROR converting
	_ = fmt.Sprintf("%d", n)    // ERROR fmt.Sprintf outside a call of panic
	_ = fmt.Errorf("%d", n)     // ERROR fmt.Errorf with a message that is not constant
	fmt.Println(n)              // ERROR fmt.Println is not supported
	_ = strings.Repeat(text, 2) // ERROR strings.Repeat is not supported
	os.Exit(1)                  // ERROR package os is not among those built in
	println(n)                  // ERROR println
}

func Statements(n int) {
	defer Statements(n) // ERROR defer
	go Statements(n)    // ERROR the go statement
	recover()           // ERROR recover
	select {}           // ERROR a channel
}

func Consequences(n int) int {
	m := make(map[int]int) // ERROR a map
	m[1] = 2
	for range m { // ERROR a map
		_ = append([]int{}, n) // ERROR append
	}
	if m[0] > 0 {
		var ch chan int // ERROR a channel
		<-ch
	}
	return m[n]
}

type shape interface{ area() int }

func Param(s shape) int { return s.area() } // ERROR the interface type p.shape

type failure struct{ code int }

func (failure) Error() string { return "failure" }

func Interfaces(err error) error {
	var x any = 1 // ERROR the interface type any
	_ = x
	switch err.(type) { // ERROR a type switch
	}
	_, _ = err.(failure) // ERROR a type assertion
	return failure{1}    // ERROR using failure as an error
}

type holder struct {
	f     func() int
	index map[string]int
	file  *os.File // ERROR package os
}

func Fields(n int) {
	var h holder
	h.f = func() int { return n } // ERROR a closure that captures variables
	_ = h.index["a"]              // ERROR a map
	_ = h.file
	for range func(func() bool) {} { // ERROR ranging over a function
	}
}

const debug = false

func Unreached() {
	if debug {
		_ = append([]int{}, 1)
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
