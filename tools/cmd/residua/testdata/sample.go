package sample

import (
	"errors"
	"math"
	"strings"
)

var ErrEmpty = errors.New("nothing to average")

func Fib(n int) int {
	if n < 2 {
		return n
	}
	return Fib(n-1) + Fib(n-2)
}

func Mean(xs []float64) (float64, error) {
	if len(xs) == 0 {
		return math.NaN(), ErrEmpty
	}
	sum := 0.0
	for _, x := range xs {
		sum += x
	}
	return sum / float64(len(xs)), nil
}

func Scale(xs []int32, by int32) {
	for i := range xs {
		xs[i] *= by
	}
}

func at(xs []int, i int) int { return xs[i] }

func Pick(xs []int, i int) int { return at(xs, i) + 1 }

type Event struct {
	Name string
	tags []string
}

func Match(e *Event, prefix string) (bool, string) {
	for _, tag := range e.tags {
		if strings.HasPrefix(tag, prefix) {
			return true, tag
		}
	}
	return false, e.Name
}

func Run(code []uint8, x int) int {
	for pc := 0; pc < len(code); pc++ {
		switch code[pc] {
		case '+':
			x++
		case '*':
			x *= x
		}
	}
	return x
}

func Spin() {
	for {
	}
}
