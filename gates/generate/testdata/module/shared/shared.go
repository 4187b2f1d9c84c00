// Package shared is beside the generated package.
package shared

const Bonus = 1000

func Twice(x int) int { return 2 * x }

// Wipe empties a map.
func Wipe(m map[int]int) { clear(m) }

// A Sizer has a method that no other package can name.
type Sizer interface{ onlySize() int }

// A Box is a Sizer.
type Box struct{ N int }

func (x *Box) onlySize() int { return x.N }

// Direct calls that method in a way that Go's compiler makes direct.
func Direct(n int) int {
	var x Sizer = &Box{n}
	return x.onlySize()
}
