package kernels

import (
	"encoding/binary"
	"strings"
)

// static: n
// call: [1.5, 13]
// call: [2, 0]
// lacks: loop branch
func Power(x float64, n int) float64 {
	r := 1.0
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			r *= x
		}
		x *= x
	}
	return r
}

// static: n
// call: [3, 9]
// lacks: loop branch call
func RecursivePower(x, n int) int {
	if n == 0 {
		return 1
	}
	return x * RecursivePower(x, n-1)
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

// A helper with static arguments runs once for each of their values.
// static: n
// call: [1, 27]
// lacks: call branch
func Memoized(x, n int) int { return x + fib(n) }

func ackermann(m, n int) int {
	if m == 0 {
		return n + 1
	} else if n == 0 {
		return ackermann(m-1, 1)
	}
	return ackermann(m-1, ackermann(m, n-1))
}

// static: m
// call: [2, 3]
// keeps: call
func Ackermann(m, n int) int { return ackermann(m, n) }

// static: taps
// call: [[1, -2, 0.5], [1, 2, 3, 4, 5], [0, 0, 0]]
// call: [[1, -2, 0.5], [1, 2, 3, 4], [0, 0, 0]]
// lacks: data
// keeps: loop
// report: loop with inferred keys j; versions: 4
func Filter(taps, x, y []float64) {
	for i := range y {
		sum := 0.0
		for j := 0; j < len(taps); j++ {
			sum += taps[j] * x[i+j]
		}
		y[i] = sum
	}
}

// A long loop with a static count stays one loop.
// static: n
// call: [12, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]]
// call: [100000, [1, 2, 3]]
// report: loop with no keys; versions: 1
func Double(n int, x []int32) {
	for i := 0; i < n; i++ {
		x[i] *= 2
	}
}

// static: table
// call: [[1, 3, 5, 7, 9, 11, 13], 9]
// call: [[1, 3, 5, 7, 9, 11, 13], 4]
// call: [[], 4]
func Search(table []int, x int) int {
	lo, hi := 0, len(table)
	for lo < hi {
		if mid := (lo + hi) / 2; table[mid] < x {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// A state that a table lookup makes dynamic stays a lookup.
// static: next
// call: [[[1, 0], [2, 0], [2, 1]], "abbaab"]
// lacks: switch
// report: dynamic index
func Automaton(next [][2]uint8, text string) (state uint8) {
	for i := range len(text) {
		state = next[state][text[i]&1]
	}
	return state
}

// static: pattern
// call: ["aba", "cababac"]
// call: ["", "c"]
// lacks: data
func Occurrences(pattern, text string) (count int) {
search:
	for i := 0; i+len(pattern) <= len(text); i++ {
		for j := range len(pattern) {
			if text[i+j] != pattern[j] {
				continue search
			}
		}
		count++
	}
	return count
}

// A static array that is written is fresh on each call.
// static: seed
// call: [[1, 2, 3], 1]
// call: [[1, 2, 3], 3]
func Written(seed []int, i int) int {
	seed[0] += 10
	seed[i] += 100
	return seed[0] + seed[1] + seed[2]
}

// The write reaches the static array only through a view that has lost its place.
// static: a
// call: [[1, 2], [3, 4], true]
// call: [[1, 2], [3, 4], false]
func WrittenAfterMerge(a, b []int, first bool) int {
	target := b
	if first {
		target = a
	}
	target[1]++
	return a[1]*100 + b[1]
}

// static: rows
// call: [[[1, 2], [3]], 1, 0]
// call: [[[1, 2], [3]], 0, 1]
func WrittenWithin(rows [][]int, i, j int) int {
	rows[i][j] += 5
	return rows[0][1] + rows[1][0]
}

// static: n
// call: [3, 1]
// call: [3, 9]
// keeps: scratch
func ScratchAtDynamicIndex(n, i int) int {
	var a [8]int
	for k := range n {
		a[k] = k + 1
	}
	p, q := &a[1], &a[2]
	if i > 0 {
		p = q
	}
	*p += 10
	a[i]++
	return a[0] + a[1]*100 + a[2]*10000
}

// static: header
// call: ["GET \u0001\u0002", 1]
// call: ["GET", 1]
// lacks: data branch
func Bytes(header string, x int) int {
	var buffer [4]byte
	copy(buffer[:], header[4:])
	if strings.HasPrefix(header, "GET") && header != "GET" {
		x += int(binary.BigEndian.Uint16(buffer[:]))
	}
	return x
}

// Long computations on static data are left for run time.
// static: seed
// call: ["glider"]
// keeps: loop
// report: takes too many values
func Life(seed string) (alive int) {
	var grid, next [32][32]bool
	for i := range 32 * 32 {
		grid[i/32][i%32] = seed[i%len(seed)]&1 == 0
	}
	for range 3 {
		for y := range grid {
			for x := range grid[y] {
				around := 0
				for k := range 9 {
					if k != 4 && grid[(y+k/3+31)%32][(x+k%3+31)%32] {
						around++
					}
				}
				if next[y][x] = around == 3 || around == 2 && grid[y][x]; next[y][x] {
					alive++
				}
			}
		}
		grid = next
	}
	return alive
}

// The inner loop leaves no code on the first round, when all is static, but would on later ones.
// static: seed
// call: [1, 5]
// report: no longer a key: i takes too many values
func Limbs(seed uint64, rounds int) uint64 {
	limbs := [200]uint64{seed}
	for range rounds {
		for i := 1; i < len(limbs); i++ {
			limbs[i] += limbs[i-1] >> 1
		}
		limbs[0] *= 1 << 20
		limbs[0] += uint64(rounds)
	}
	return limbs[3]
}

type tree struct {
	Leaf        bool
	Feature     int
	Limit       float64
	Left, Right int
}

// static: nodes
// call: [[{"Feature": 1, "Limit": 2, "Left": 1, "Right": 2}, {"Leaf": true, "Limit": 7}, {"Limit": 0, "Left": 1, "Right": 3}, {"Leaf": true, "Limit": 9}], [1, 3]]
// lacks: data loop
func Decide(nodes []tree, x []float64) float64 {
	n := &nodes[0]
	for !n.Leaf {
		if x[n.Feature] < n.Limit {
			n = &nodes[n.Left]
		} else {
			n = &nodes[n.Right]
		}
	}
	return n.Limit
}
