// Entries: Small Large Sum[uint8]
package p

import "net/http"

type point struct{ x, y int }

var steps = [...]point{{0, 1}, {1, 0}}

// Small stays out of memory.
func Small(p point, i int) point {
	p.x += steps[i].x
	return p
}

// Large is passed by value only at the boundary.
func Large(a [40]byte) byte { return last(a) }

func last(a [40]byte) byte { return a[39] }

func Sum[T uint8 | int](a, b T) T { return a + b }

func unreached() { http.ListenAndServe(missing) }
