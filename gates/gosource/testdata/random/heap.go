package main

// What the random functions that use the heap may use.

import "errors"

type (
	shape  interface{ plus(int64) int64 }
	meters int16
	step   func(int64) int64
	node   struct {
		value int64
		next  *node
	}
)

var errStop = errors.New("stop")

func (p pair) plus(n int64) int64   { return int64(p.a) + n }
func (m meters) plus(n int64) int64 { return int64(m) - n }

func (l *node) plus(n int64) int64 {
	l.value += n
	return l.value
}

// reverse returns a reversed copy of the first few nodes.
func reverse(l *node) (reversed *node) {
	for i := 0; l != nil && i < 4; i, l = i+1, l.next {
		reversed = &node{l.value, reversed}
	}
	return reversed
}

func triple(n int64) int64 { return 3 * n }

func counter(sum int64) step {
	return func(n int64) int64 {
		sum += n
		return sum
	}
}

// compose gives a function that works for a few calls, so that composing in a loop costs little.
func compose(f, g step) step {
	calls := 0
	return func(n int64) int64 {
		calls++
		if calls > 3 {
			return n
		}
		return f(g(n))
	}
}

func or[T any](v any, otherwise T) T {
	if t, ok := v.(T); ok {
		return t
	}
	return otherwise
}

func clip(s []int64) []int64 { return s[:min(len(s), 12):min(len(s), 12)] }

func short(s string) string { return s[max(len(s)-20, 0):] }

func hashAny(v any) uint64 {
	switch v := v.(type) {
	case nil:
		return 1
	case int64:
		return uint64(v)
	case uint8:
		return uint64(v) + 2
	case float64:
		return hashFloat(v)
	case string:
		return hashString(v)
	case bool:
		return hashBool(v)
	case [4]uint8:
		return hashArray(v)
	case *node:
		return uint64(reverse(v).value)
	case error:
		return hashString(short(v.Error()))
	case shape:
		return uint64(v.plus(1))
	}
	return 3
}
