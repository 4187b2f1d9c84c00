package main

// What every random function may use.

import (
	"math"
	"math/bits"
)

type pair struct {
	a int32
	b float64
}

type record struct {
	pair
	small [4]uint8
	large [40]int16
	sp    int
	link  *pair
}

var table = [8]uint16{3, 1, 4, 1, 5, 9, 2, 65535}

var (
	grid  [2][3]int
	steps = [2]func(int16) int16{func(n int16) int16 { return n + 1 }, func(n int16) int16 { return n * 3 }}
)

type (
	quad   [4]uint8
	linked struct{ *pair }
)

func (p pair) get() int32 { return p.a }

func bindThenSet[T interface{ get() int32 }](x T, p *pair) int32 {
	get := x.get
	p.a++
	return get()
}

func twice[T ~int | ~int64 | ~int32 | ~int16 | ~int8 | ~uint | ~uint64 | ~uint32 | ~uint16 | ~uint8 | ~float32 | ~float64 | ~complex64 | ~complex128](x T) T {
	return x * T(2)
}

func count[A ~[3]int](rows []A, i uint64) (n int) {
	for range rows[i] {
		n++
	}
	return n
}

func first[T, U any](t T, _ U) T { return t }

func (r *record) pop() int16 {
	r.sp--
	return r.large[r.sp&31]
}

func (r *record) push(v int16) int {
	r.large[r.sp&31] = v
	r.sp++
	return r.sp
}

func (r record) peek() int16 {
	r.sp--
	return r.large[r.sp&31]
}

func (p pair) scaled(k int32) pair { return pair{p.a * k, p.b + 1} }

// swap is the usual side effect. The Go compiler inlines it, and not slowSwap.
func swap[T any](p *T, v T) T {
	old := *p
	*p = v
	return old
}

//go:noinline
func slowSwap[T any](p *T, v T) T { return swap(p, v) }

func both[T, U any](t T, u U) (T, U) { return t, u }

func last[T any](values ...T) T { return values[len(values)-1] }

func mix(h, v uint64) uint64 { return bits.RotateLeft64(h, 7)*31 + v }

func hashBool(b bool) uint64 {
	if b {
		return 1
	}
	return 2
}

func hashFloat(f float64) uint64 {
	if f != f {
		return 3
	}
	return math.Float64bits(f)
}

func hashString(s string) (h uint64) {
	for _, r := range s {
		h = mix(h, uint64(r))
	}
	return h
}

func hashPair(p pair) uint64 { return mix(uint64(p.a), hashFloat(p.b)) }

func hashArray(a [4]uint8) uint64 {
	return uint64(a[0])<<24 | uint64(a[1])<<16 | uint64(a[2])<<8 | uint64(a[3])
}

func hashSlice(s []int64) uint64 { return uint64(len(s)<<8 | cap(s)) }

func hashRecord(r *record) uint64 {
	h := hashPair(r.pair) ^ hashArray(r.small) + uint64(r.sp)
	for _, v := range r.large {
		h = mix(h, uint64(v))
	}
	return h
}
