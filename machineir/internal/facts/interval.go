// Package facts holds what the optimizer can know of integers: intervals, the
// interval of each op's result, and relations between values.
package facts

import (
	"math"
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// An Interval bounds an integer, read as signed. Both bounds are included.
type Interval struct{ Low, High int64 }

// Between returns the interval from low to high.
func Between(low, high int64) Interval { return Interval{low, high} }

// Point returns the interval that holds only x.
func Point(x int64) Interval { return Interval{x, x} }

// Full returns the interval of every value of a type.
func Full(t mir.Type) Interval {
	if t == mir.I32 {
		return Interval{math.MinInt32, math.MaxInt32}
	}
	return Interval{math.MinInt64, math.MaxInt64}
}

// Union returns the least interval that holds both.
func (r Interval) Union(q Interval) Interval { return Interval{min(r.Low, q.Low), max(r.High, q.High)} }

// Intersect returns what both hold, which may be empty.
func (r Interval) Intersect(q Interval) Interval {
	return Interval{max(r.Low, q.Low), min(r.High, q.High)}
}

// Within reports whether q holds all of r.
func (r Interval) Within(q Interval) bool { return q.Low <= r.Low && r.High <= q.High }

// Mirror returns the interval of the complements, whose order is the reverse.
func (r Interval) Mirror() Interval { return Interval{^r.High, ^r.Low} }

// Bits returns the bits that the largest value takes, apart from its sign.
func (r Interval) Bits() int { return bits.Len64(uint64(max(r.High, ^r.Low, 0))) }

// Covering returns the interval from zero to the least mask that holds a non-negative r.
func (r Interval) Covering() Interval { return Interval{0, 1<<bits.Len64(uint64(r.High)) - 1} }

// Plus returns the interval of sums, and whether they all fit type t. If not, it is that type's full interval.
func (r Interval) Plus(q Interval, t mir.Type) (Interval, bool) {
	low, lowFits := AddExact(r.Low, q.Low)
	high, highFits := AddExact(r.High, q.High)
	if sum := (Interval{low, high}); lowFits && highFits && sum.Within(Full(t)) {
		return sum, true
	}
	return Full(t), false
}

// Minus is like Plus, for differences.
func (r Interval) Minus(q Interval, t mir.Type) (Interval, bool) {
	difference, fits := r.Mirror().Plus(q, t) // x - y is ^(^x + y)
	return difference.Mirror(), fits
}

// Times returns the interval of products in type t.
func (r Interval) Times(q Interval, t mir.Type) Interval {
	product := Interval{math.MaxInt64, math.MinInt64}
	for _, x := range [2]int64{r.Low, r.High} {
		for _, y := range [2]int64{q.Low, q.High} {
			if bits.Len64(Magnitude(x))+bits.Len64(Magnitude(y)) > 63 {
				return Full(t)
			}
			product = product.Union(Point(x * y))
		}
	}
	return product.OrFull(t)
}

// OrFull returns r if it fits type t, and otherwise that type's full interval, since the values wrap.
func (r Interval) OrFull(t mir.Type) Interval {
	if r.Within(Full(t)) {
		return r
	}
	return Full(t)
}

// AddExact returns x+y, and whether that is free of overflow.
func AddExact(x, y int64) (int64, bool) { return x + y, (x+y > x) == (y > 0) }

// Magnitude returns the absolute value of x.
func Magnitude(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}
